//! Whose turn it is. Each tester works this out for itself, from the tickets of all.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use treant_process::cores::Slot;

/// Work of up to this many seconds goes ahead of any that is twice as long.
const SHORT: f64 = 30.0;
/// Longer work goes ahead only of what is this many times as long.
const DWARFED: f64 = 10.0;

/// What one tester asks of the machine, and what it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    /// Its file's name, which starts with the time at which it joined.
    pub name: String,
    pub process: u32,
    /// Its project's folder.
    pub folder: String,
    /// Those that it can use.
    pub slots: BTreeSet<Slot>,
    pub holds: BTreeSet<Slot>,
    /// How many it could keep busy now.
    pub wants: usize,
    /// How many of those it gets before any tester's other work.
    pub urgent: usize,
    /// How long all its cases would take alone, with those that are done.
    pub seconds: f64,
}

impl Ticket {
    pub fn is_lacking(&self) -> bool {
        self.wants > self.holds.len()
    }

    fn overtakes(&self, earlier: &Self) -> bool {
        let factor = if self.seconds <= SHORT { 2.0 } else { DWARFED };
        factor * self.seconds < earlier.seconds
    }

    /// Whether a case of another's in `slot` would take from a core that this one has.
    fn is_crowded_by(&self, slot: Slot) -> bool {
        let first = Slot { depth: 0, ..slot };
        self.holds.contains(&slot) || self.holds.contains(&first) && !self.slots.contains(&slot)
    }
}

/// The queue, as one tester sees it.
pub struct Allotment<'a> {
    /// From the first in line, with the slots that each is due.
    line: Vec<(&'a Ticket, BTreeSet<Slot>)>,
    own: &'a Ticket,
}

impl<'a> Allotment<'a> {
    /// Shares out the slots that are free or `own`. What another has is that one's to give up.
    pub fn new(own: &'a Ticket, others: &'a [Ticket]) -> Self {
        let mut line = Vec::from_iter(in_line(own, others).map(|it| (it, BTreeSet::new())));
        let holders = Vec::from_iter(others.iter().filter(|it| !it.holds.is_empty()));
        let mut given = BTreeSet::new();
        for is_urgent in [true, false] {
            for (ticket, due) in &mut line {
                let count = if is_urgent { ticket.urgent } else { ticket.wants };
                let is_open = |slot: &&Slot| {
                    !holders.iter().any(|it| it.name != ticket.name && it.is_crowded_by(**slot))
                };
                let free = ticket.slots.difference(&own.holds);
                let ours = ticket.slots.intersection(&own.holds);
                let mut choices = ticket.holds.iter().chain(free).chain(ours).filter(is_open);
                while due.len() < count
                    && let Some(&slot) = choices.next()
                {
                    due.extend(given.insert(slot).then_some(slot));
                }
            }
        }
        Self { line, own }
    }

    /// The slots that this tester may use.
    pub fn due(&self) -> BTreeSet<Slot> {
        self.line[self.place()].1.clone()
    }

    /// The others for which a slot is free now.
    pub fn called(&self) -> impl Iterator<Item = &'a Ticket> {
        let has_new = |ticket: &Ticket, due: &BTreeSet<Slot>| {
            due.difference(&ticket.holds).any(|slot| !self.own.holds.contains(slot))
        };
        self.others().filter(move |(ticket, due)| has_new(ticket, due)).map(|it| it.0)
    }

    /// How many slots the others have, or are about to take.
    pub fn used_by_others(&self) -> usize {
        let used = self.others().flat_map(|(ticket, due)| ticket.holds.union(due));
        BTreeSet::from_iter(used.filter(|slot| !self.own.holds.contains(slot))).len()
    }

    /// The others that need some of this tester's slots: those that have one, the fullest first,
    /// and then those that wait ahead of it.
    pub fn in_the_way(&self) -> Vec<&'a Ticket> {
        let has_one = |it: &Ticket| self.own.slots.iter().any(|&slot| it.is_crowded_by(slot));
        let is_ahead = |place: usize, it: &Ticket| {
            place < self.place() && it.wants > 0 && !it.slots.is_disjoint(&self.own.slots)
        };
        let mut tickets = Vec::new();
        for (place, &(ticket, _)) in self.line.iter().enumerate() {
            if ticket.name != self.own.name && (has_one(ticket) || is_ahead(place, ticket)) {
                tickets.push(ticket);
            }
        }
        tickets.sort_by_key(|ticket| std::cmp::Reverse(ticket.holds.len()));
        tickets
    }

    fn place(&self) -> usize {
        self.line.iter().position(|(ticket, _)| ticket.name == self.own.name).unwrap_or_default()
    }

    fn others(&self) -> impl Iterator<Item = &(&'a Ticket, BTreeSet<Slot>)> {
        self.line.iter().filter(|(ticket, _)| ticket.name != self.own.name)
    }
}

/// In the order of their coming, but that each stands ahead of the first that is much longer.
fn in_line<'a>(own: &'a Ticket, others: &'a [Ticket]) -> impl Iterator<Item = &'a Ticket> {
    let mut arrivals = Vec::from_iter(others.iter().chain([own]));
    arrivals.sort_by_key(|ticket| &ticket.name);
    let mut line = Vec::<&Ticket>::new();
    for ticket in arrivals {
        let place = line.iter().position(|earlier| ticket.overtakes(earlier));
        line.insert(place.unwrap_or(line.len()), ticket);
    }
    line.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cores(numbers: &[usize]) -> BTreeSet<Slot> {
        numbers.iter().map(|&core| Slot { depth: 0, core }).collect()
    }

    /// One that wants all of four cores.
    fn ticket(name: &str, seconds: f64, holds: &[usize]) -> Ticket {
        let (slots, holds) = (cores(&[0, 1, 2, 3]), cores(holds));
        Ticket { name: name.into(), slots, holds, wants: 4, seconds, ..Ticket::default() }
    }

    fn due(own: &Ticket, other: &Ticket) -> BTreeSet<Slot> {
        Allotment::new(own, std::slice::from_ref(other)).due()
    }

    #[test]
    fn long_runs_keep_their_order_and_short_ones_go_first() {
        let seconds =
            [("a", 600.0), ("b", 100.0), ("c", 20.0), ("d", 15.0), ("e", 2.0), ("f", 90.0)];
        let tickets = seconds.map(|(name, seconds)| ticket(name, seconds, &[]));
        let names = String::from_iter(in_line(&tickets[0], &tickets[1..]).map(|it| &*it.name));
        assert_eq!(names, "ecdabf");
    }

    #[test]
    fn a_holder_gives_up_only_what_those_ahead_cannot_find_free() {
        let long = ticket("a", 600.0, &[0, 1, 2]);
        assert_eq!(due(&long, &ticket("b", 600.0, &[])), cores(&[0, 1, 2, 3]));
        let short = Ticket { wants: 2, ..ticket("b", 1.0, &[]) };
        assert_eq!(due(&long, &short), cores(&[1, 2]));
        assert_eq!(due(&short, &long), cores(&[3]));
        let first_case = Ticket { urgent: 1, ..ticket("b", 600.0, &[]) };
        assert_eq!(due(&long, &first_case), cores(&[0, 1, 2]));
    }

    #[test]
    fn a_free_slot_is_left_for_the_one_ahead_if_that_can_use_it() {
        let last = ticket("b", 600.0, &[]);
        let first = [ticket("a", 600.0, &[0])];
        let allotment = Allotment::new(&last, &first);
        assert!(allotment.due().is_empty());
        assert_eq!((allotment.called().count(), allotment.used_by_others()), (1, 4));
        let narrow = Ticket { slots: cores(&[0, 1]), ..ticket("a", 600.0, &[0]) };
        assert_eq!(due(&last, &narrow), cores(&[2, 3]));
    }

    #[test]
    fn no_second_case_joins_a_core_whose_holder_has_it_for_one() {
        let mut wide = Ticket { wants: 8, ..ticket("b", 600.0, &[]) };
        wide.slots.extend((0..4).map(|core| Slot { depth: 1, core }));
        let usual = Ticket { wants: 3, ..ticket("a", 600.0, &[0, 1, 2]) };
        assert!(due(&wide, &usual).iter().map(|slot| slot.core).eq([3, 3]));
    }
}

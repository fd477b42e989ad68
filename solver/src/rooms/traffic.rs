//! How many trips pass each cell. A cell beside a busy route is seen before it is ever drawn.

use treant_tools::Cell;

use super::routes::{RANKS, Routes};
use super::situation::Situation;

/// The route to one cell, and what lies beyond it.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    /// The unseen cells whose routes go on from here. He never stands on a destination.
    pub cells: f32,
    /// The chance that the destination is one of them, or that the way out passes here.
    pub chance: f32,
    /// The chance that the cell itself is the destination.
    own_chance: f32,
    /// The share of the unseen cells that lie beyond, summed over the steps of the route. It is
    /// how much of the route a trip from another of them leaves out.
    pub shared: f32,
    /// The length of the route.
    pub distance: u16,
    /// The unseen cells on it.
    pub depth: u16,
    /// The rank of the last stop before the first of those.
    pub gate: u16,
    /// The rank of the stop before this one.
    previous: u16,
}

/// The passages of all routes from one cell.
#[derive(Clone)]
pub struct Traffic {
    /// The routes, which must be searched before [`Traffic::count`].
    pub routes: Routes,
    passages: [Passage; RANKS],
}

impl Default for Traffic {
    fn default() -> Traffic {
        Traffic { routes: Routes::default(), passages: [Passage::default(); RANKS] }
    }
}

impl Traffic {
    /// Sends every possible destination down its route.
    pub fn count(&mut self, situation: &Situation) {
        let (stops, passages) = (self.routes.stops(), &mut self.passages);
        passages[1] = Passage { gate: 1, ..Passage::default() };
        for (rank, stop) in stops.iter().enumerate().skip(2) {
            let before = passages[usize::from(stop.previous) % RANKS];
            let unseen = u16::from(situation.unseen.contains(stop.cell));
            let depth = before.depth + unseen;
            passages[rank] = Passage {
                cells: 0.0,
                chance: 0.0,
                own_chance: 0.0,
                shared: 0.0,
                distance: before.distance + 1,
                depth,
                gate: if depth == 0 { rank as u16 } else { before.gate },
                previous: stop.previous,
            };
        }
        for guess in &situation.guesses {
            passages[self.routes.rank(guess.cell)].own_chance = guess.chance;
        }
        passages[self.routes.rank(situation.door)].chance = situation.leaving;
        for rank in (2..stops.len()).rev() {
            let beyond = passages[rank];
            let before = &mut passages[usize::from(beyond.previous) % RANKS];
            before.cells += beyond.cells + f32::from(beyond.depth - before.depth);
            before.chance += beyond.chance + beyond.own_chance;
        }
    }

    /// Fills in [`Passage::shared`], after [`Traffic::count`].
    pub fn share(&mut self, unseen: usize) {
        let each = 1.0 / unseen.max(1) as f32;
        for rank in 2..self.routes.stops().len() {
            let before = self.ranked(self.passages[rank].previous).shared;
            self.passages[rank].shared = before + each * self.passages[rank].cells;
        }
    }

    /// The passage through `cell`; all zeros for a wall.
    #[inline]
    pub fn at(&self, cell: Cell) -> &Passage {
        &self.passages[self.routes.rank(cell)]
    }

    /// The passage two steps nearer the start.
    #[inline]
    pub fn two_before(&self, passage: &Passage) -> &Passage {
        self.ranked(self.ranked(passage.previous).previous)
    }

    /// The passage that a [`Passage::gate`] names.
    #[inline]
    pub fn ranked(&self, rank: u16) -> &Passage {
        &self.passages[usize::from(rank) % RANKS]
    }
}

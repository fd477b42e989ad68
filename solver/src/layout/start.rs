//! Choosing the corridors that annealing starts from, and with them the dead end.

use super::corridor::{Corridor, Site};
use super::risk;
use super::sketch::{Stem, through};
use crate::budget::Budget;
use crate::dead_end::{DeadEnd, Search};
use crate::rng::Rng;

/// In each round: the most dead ends kept, and the most corridors tried.
const DEAD_ENDS: usize = 300;
const TRIES: usize = 3000;
/// The starts found for each one that is kept.
const SURPLUS: usize = 5;
/// A tolerance of lures, the most dead ends to try, and the share of the search's time by which
/// they must be found.
type Round = (usize, usize, f64);
const SAFE_ROUND: Round = (0, 6000, 0.25);
/// They are few, because each failure is slow and the last must get its turn.
const RISKY_ROUNDS: [Round; 4] =
    [(0, 3000, 0.3), (1, 3000, 0.35), (2, 3000, 0.4), (WIDEST, 3000, 0.55)];
/// This tolerance stands for many, so it makes every attempt and keeps those with fewest lures.
const WIDEST: usize = 16;
/// The further share that trying corridors through those dead ends may take.
const TRYING_SHARE: f64 = 0.1;
/// A start with less risk than this ends the search. One lure that nothing guards costs 0.2.
const LOW_RISK: f64 = 0.1;

/// The most promising starts: safe ones, or else those of the lowest tolerance that gives any, with
/// spurs and without.
pub fn starts<'a>(site: &'a Site<'a>, budget: &mut Budget, rng: &mut Rng) -> Vec<Corridor<'a>> {
    let (plain, spurred) = (Search::new(site.forest), Search::with_spurs(site.forest));
    let mut found = sketches(site, &plain, SAFE_ROUND, budget, rng);
    for (search, rounds) in [(&spurred, &RISKY_ROUNDS[..]), (&plain, &RISKY_ROUNDS[1..])] {
        if found.iter().any(|corridor| corridor.risk < LOW_RISK) {
            break;
        }
        budget.prolong_search();
        let mut rounds = rounds.iter().map(|&round| sketches(site, search, round, budget, rng));
        let mut risky = rounds.find(|risky| !risky.is_empty()).unwrap_or_default();
        risk::sift(&mut risky, budget, rng);
        found.extend(risky);
    }
    Corridor::keep_most_promising(&mut found, site.tuning.starts);
    found
}

/// Short corridors through the dead ends that one round finds.
fn sketches<'a>(
    site: &'a Site<'a>,
    search: &Search<'_>,
    (tolerance, attempts, share): Round,
    budget: &Budget,
    rng: &mut Rng,
) -> Vec<Corridor<'a>> {
    let up_to = |most, share| (0..most).take_while(move |_| budget.search_time_used() < share);
    let attempts = up_to(attempts, share).filter_map(|_| search.attempt(tolerance, rng));
    let wanted = if tolerance == WIDEST { usize::MAX } else { DEAD_ENDS };
    let mut dead_ends: Vec<DeadEnd> = attempts.take(wanted).collect();
    dead_ends.sort_by_key(|dead_end| dead_end.lures);
    dead_ends.truncate(DEAD_ENDS);
    for stem in [Stem::forking_first, Stem::forking_last] {
        let tries = up_to(TRIES, share + TRYING_SHARE).zip(dead_ends.iter().cycle());
        let corridors = tries
            .filter_map(|(_, dead_end)| through(site, dead_end, stem(site, dead_end, rng)?, rng));
        let found: Vec<_> = corridors.take(SURPLUS * site.tuning.starts).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

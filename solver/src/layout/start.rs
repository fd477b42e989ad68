//! Choosing the corridors that annealing starts from, and with them the dead end.

use super::corridor::{Corridor, Site};
use super::sketch::{Stem, through};
use crate::budget::Budget;
use crate::dead_end::{DeadEnd, Search};
use crate::rng::Rng;

/// At each tolerance: the most dead ends tried, the most kept, and the most corridors tried.
const ATTEMPTS: usize = 6000;
const DEAD_ENDS: usize = 300;
const TRIES: usize = 3000;
/// The starts found for each one that is kept.
const SURPLUS: usize = 5;
/// What a start's promise loses for each open cell that is not on the corridor.
const IDLE_PENALTY: f64 = 0.005;
/// Each tolerance of lures, and the share of the search's time by which its dead ends must be
/// found. They are few, because each failure is slow and the last must always get its turn.
const ROUNDS: [(usize, f64); 4] = [(0, 0.25), (1, 0.3), (2, 0.35), (WIDEST, 0.6)];
/// This tolerance stands for many, so it makes every attempt and keeps those with fewest lures.
const WIDEST: usize = 16;
/// The further share that trying corridors through those dead ends may take.
const TRYING_SHARE: f64 = 0.1;

/// The most promising starts, at the lowest tolerance of lures that gives any.
pub fn starts<'a>(site: &'a Site<'a>, budget: &Budget, rng: &mut Rng) -> Vec<Corridor<'a>> {
    let search = Search::new(site.forest);
    let up_to = |most, share| (0..most).take_while(move |_| budget.search_time_used() < share);
    for (tolerance, share) in ROUNDS {
        let attempts = up_to(ATTEMPTS, share).filter_map(|_| search.attempt(tolerance, rng));
        let wanted = if tolerance == WIDEST { ATTEMPTS } else { DEAD_ENDS };
        let mut dead_ends: Vec<DeadEnd> = attempts.take(wanted).collect();
        dead_ends.sort_by_key(|dead_end| dead_end.lures);
        dead_ends.truncate(DEAD_ENDS);
        for stem in [Stem::forking_first, Stem::forking_last] {
            let tries = up_to(TRIES, share + TRYING_SHARE).zip(dead_ends.iter().cycle());
            let corridors = tries.filter_map(|(_, dead_end)| {
                through(site, dead_end, stem(site, dead_end, rng)?, rng)
            });
            let mut found: Vec<_> = corridors.take(SURPLUS * site.tuning.starts).collect();
            if !found.is_empty() {
                found.sort_by(|first, second| promise(second).total_cmp(&promise(first)));
                found.truncate(site.tuning.starts);
                return found;
            }
        }
    }
    Vec::new()
}

/// Annealing soon makes any corridor long, but rooms only shrink, and branches stay.
fn promise(corridor: &Corridor<'_>) -> f64 {
    let idle = (corridor.open[0] | corridor.open[1]).len() - corridor.length();
    corridor.figures().trips().ln() - IDLE_PENALTY * idle as f64 - corridor.risk
}

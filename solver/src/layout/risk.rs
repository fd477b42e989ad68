//! What a corridor loses to an unsafe flower, measured on queues of the solver's own making.
//!
//! Counting lures is too rough for this: a spur may make its wall harmless or a short cut, by which
//! of the two ways there is the shorter.

use treant_tools::{Case, Game};

use super::corridor::Corridor;
use super::finish::Layout;
use crate::budget::Budget;
use crate::rng::Rng;
use crate::trial::random_case;

/// The games that each corridor plays in each round. Half of the corridors go on to the next.
const GAMES: [usize; 5] = [2, 4, 8, 16, 32];
/// The corridors that are never dropped.
const FINALISTS: usize = 6;
/// No round starts after this share of the search's time.
const LAST_START: f64 = 0.7;
/// A flower seen before this share of the queue counts as seen then, so that no one game decides.
const LEAST_SHARE: f64 = 0.02;

/// Measures the risk of `starts`, and keeps the few that then promise most.
pub fn sift(starts: &mut Vec<Corridor<'_>>, budget: &Budget, rng: &mut Rng) {
    let mut played = 0;
    for &games in GAMES.iter().take_while(|_| budget.search_time_used() < LAST_START) {
        measure(starts, played, games, rng);
        played += games;
        Corridor::keep_most_promising(starts, FINALISTS.max(starts.len() / 2));
    }
}

/// Plays `games` more on each of `corridors`, whose risk so far counts for `played` games.
pub fn measure(corridors: &mut [Corridor<'_>], played: usize, games: usize, rng: &mut Rng) {
    let Some(forest) = corridors.first().map(|corridor| corridor.site.forest) else { return };
    // All play the same queues, so they differ by their shapes alone.
    let mut cases: Vec<Case> = (0..games).map(|_| random_case(forest, 1.0, rng)).collect();
    for corridor in corridors {
        let trees = forest.trees | Layout::of(corridor).walls;
        cases.iter_mut().for_each(|case| case.forest.trees = trees);
        let total = corridor.risk * played as f64 + cases.iter().map(loss).sum::<f64>();
        corridor.risk = total / (played + games) as f64;
    }
}

/// What the logarithm of the score loses in `case`, whose flower is last in the queue, on average
/// over the places that the flower could have had. The score is taken to grow with the queue used.
fn loss(case: &Case) -> f64 {
    let mut game = Game::new(case);
    while !game.adventurer().revealed().contains(case.forest.flower) && game.advance().is_ok() {}
    let share = (game.adventurer().queue_taken() as f64 / case.queue.len() as f64).max(LEAST_SHARE);
    share - 1.0 - share.ln()
}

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

/// How corridors are weeded out by playing them.
struct Rounds {
    /// The games that each corridor plays in each round.
    games: [usize; 5],
    /// No corridor starts its games after this share of the search's time.
    deadline: f64,
}
/// Before annealing, half of the starts go on to each next round.
const FIRST: Rounds = Rounds { games: [2, 4, 8, 16, 32], deadline: 0.6 };
/// Once they have grown, two thirds do.
const SECOND: Rounds = Rounds { games: [16, 12, 16, 24, 32], deadline: 0.75 };
/// The most starts that are played, and the fewest that are left to anneal.
const ENTRANTS: usize = 100;
const FINALISTS: usize = 6;
/// The unseen cells that a destination uses up.
const CELLS_PER_DESTINATION: i32 = 6;
/// The share of a whole game's score that even the shortest game has.
const LAST_TRIP: f64 = 0.03;

/// Measures the risk of `starts`, and keeps the few that then promise most.
pub fn sift(starts: &mut Vec<Corridor<'_>>, budget: &Budget, rng: &mut Rng) {
    Corridor::keep_most_promising(starts, ENTRANTS);
    FIRST.play(starts, budget, rng, |starts| {
        Corridor::keep_most_promising(starts, FINALISTS.max(starts.len() / 2));
    });
}

/// Measures the risk of `corridors` afresh, and drops the worst.
pub fn measure_again(corridors: &mut Vec<Corridor<'_>>, budget: &Budget, rng: &mut Rng) {
    SECOND.play(corridors, budget, rng, |corridors| {
        Corridor::keep_best(corridors, (2 * corridors.len()).div_ceil(3));
    });
}

impl Rounds {
    /// Sets the risk of `corridors`, which come best first, and lets `weed` end each round.
    fn play<'a>(
        &self,
        corridors: &mut Vec<Corridor<'a>>,
        budget: &Budget,
        rng: &mut Rng,
        weed: impl Fn(&mut Vec<Corridor<'a>>),
    ) {
        let Some(forest) = corridors.first().map(|corridor| corridor.site.forest) else { return };
        let mut played = 0;
        for &games in &self.games {
            // All play the same queues, so they differ by their shapes alone.
            let mut cases: Vec<Case> = (0..games).map(|_| random_case(forest, 1.0, rng)).collect();
            for (place, corridor) in corridors.iter_mut().enumerate() {
                if budget.search_time_used() >= self.deadline {
                    // A guess at the risk is not to be set against a measure of it.
                    if played == 0 && place > 0 {
                        corridors.truncate(place);
                    }
                    return;
                }
                let trees = forest.trees | Layout::of(corridor).walls;
                cases.iter_mut().for_each(|case| case.forest.trees = trees);
                let total = corridor.risk * played as f64 + cases.iter().map(loss).sum::<f64>();
                corridor.risk = total / (played + games) as f64;
            }
            played += games;
            weed(corridors);
        }
    }
}

/// What the logarithm of the score loses in `case`, whose flower is last in the queue.
fn loss(case: &Case) -> f64 {
    let mut game = Game::new(case);
    while !game.adventurer().revealed().contains(case.forest.flower) && game.advance().is_ok() {}
    loss_if_seen_at(game.adventurer().queue_taken() as f64 / case.queue.len() as f64)
}

/// The loss if the flower is seen after `share` of the queue, on average over the later places that
/// it could have had. The unseen cells dwindle, so the first part of the queue makes most trips.
fn loss_if_seen_at(share: f64) -> f64 {
    const PLACES: u32 = 32;
    let score = |share: f64| 1.0 + LAST_TRIP - (1.0 - share).powi(CELLS_PER_DESTINATION);
    let later = |place| share + (1.0 - share) * (f64::from(place) + 0.5) / f64::from(PLACES);
    let losses = (0..PLACES).map(|place| (score(later(place)) / score(share)).ln());
    (1.0 - share) * losses.sum::<f64>() / f64::from(PLACES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flower_seen_in_the_second_half_of_the_queue_costs_almost_nothing() {
        let [early, middle, last] = [0.02, 0.5, 1.0].map(loss_if_seen_at);
        assert!(early > 1.5 && (0.001..0.01).contains(&middle) && last == 0.0, "{early} {middle}");
    }
}

//! Settling close calls by looking at the adventurer's next move, and the best answer to it.

use super::network::Network;
use super::routes::Routes;
use super::situation::{Planting, Situation};
use super::value::{Appraiser, reward};

/// The most plantings that are looked into.
const FINALISTS: usize = 3;
/// How far a finalist's worth may fall short of the best.
const MARGIN: f32 = 0.15;
/// Moves less likely than this are taken to change nothing.
const RARE: f32 = 0.05;
/// The weight of the deeper estimate. The two have errors of their own, so a blend beats either.
const TRUST: f32 = 0.8;

/// The planting that the network finds best.
pub fn planting(appraiser: &mut Appraiser, network: &Network, situation: &Situation) -> Planting {
    if !situation.offers_a_choice() {
        return [None; 4];
    }
    let mut finalists = appraiser.ranking(network, situation);
    let least_worth = finalists[0].1 - MARGIN;
    finalists.truncate(FINALISTS);
    finalists.retain(|&(_, worth)| worth >= least_worth);
    if finalists.len() > 1 {
        let mut routes = Routes::default();
        for (planting, worth) in &mut finalists {
            let mut after = situation.clone();
            let ended = after.look(planting, &mut routes);
            let value = *worth - reward(ended, &after, &routes);
            for (chance, next) in after.sequels(&routes).iter().filter(|sequel| sequel.0 >= RARE) {
                *worth += TRUST * chance * (appraiser.ranking(network, next)[0].1 - value);
            }
        }
        finalists.sort_by(|one, other| other.1.total_cmp(&one.1));
    }
    finalists[0].0
}

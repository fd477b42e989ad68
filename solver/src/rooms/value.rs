//! What a planting is worth: its reward now, and the network's value of the room that it leaves.

use treant_tools::with_best_vectors;

use super::features::{Features, Survey};
use super::network::Network;
use super::routes::Routes;
use super::search::ranked_plantings;
use super::situation::{Planting, Situation};

/// What a destination gains for each step of its distance from the door, the corridor being 1.
const WORTH_OF_A_STEP: f32 = 0.008;
/// The number of unseen cells at which a destination on the door is worth 1.
const USUAL_UNSEEN: f32 = 64.0;

/// The reward for a look that ended the destination with chance `ended`, and left `after`.
///
/// It falls as the eighth root of the unseen cells: the flower may be drawn first, and a geometric
/// mean gives the short games in which it is more weight.
pub fn reward(ended: f32, after: &Situation, routes: &Routes) -> f32 {
    let earliness = (after.guesses.len() as f32 / USUAL_UNSEEN).sqrt().sqrt().sqrt();
    ended * earliness * (1.0 + WORTH_OF_A_STEP * routes.distance(after.door) as f32)
}

/// Working space for valuing plantings.
#[derive(Clone, Default)]
pub struct Appraiser {
    survey: Survey,
    features: Vec<Features>,
}

impl Appraiser {
    /// The reward that the room is expected to give from `planting` on.
    pub fn worth(&mut self, network: &Network, situation: &Situation, planting: &Planting) -> f32 {
        let mut after = situation.clone();
        let ended = after.look(planting, &mut self.survey.trip.routes);
        let mut worth = reward(ended, &after, &self.survey.trip.routes);
        with_best_vectors(
            #[inline(always)]
            || {
                self.features.clear();
                self.survey.describe(&after, &mut self.features);
                for features in &self.features {
                    worth += network.run(features).value();
                }
            },
        );
        worth
    }

    /// The plantings worth trying in `situation`, with their worths, the best first.
    pub fn ranking(&mut self, network: &Network, situation: &Situation) -> Vec<(Planting, f32)> {
        ranked_plantings(situation, |planting| self.worth(network, situation, planting))
    }
}

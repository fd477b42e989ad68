//! What a planting is worth: its gain now, and the network's value of the room that it leaves.

use treant_tools::with_best_vectors;

use super::features::{Features, Survey};
use super::network::{Activity, Network};
use super::search::ranked_plantings;
use super::situation::{Planting, Situation};
use super::stakes::survival;

/// What is known of a look's worth without the network.
#[derive(Clone, Copy, Default)]
pub struct Gain {
    /// The chance that the look brings a new destination in the room before the flower.
    pub drawn: f32,
    /// The weight left to all that follows.
    pub discount: f32,
    /// The worth of the steps that the trip under way has still to take, if nothing blocks it.
    pub walk: f32,
    /// The worth of the way out, which he walks if the flower is drawn.
    exit: f32,
}

impl Gain {
    /// The gain of a look that ended the destination with chance `ended`, and left `after`, which
    /// `survey` has described.
    pub fn of(ended: f32, after: &Situation, survey: &Survey) -> Gain {
        let drawn = ended * survival(after.guesses.len());
        let (walk, exit) = survey.steps_ahead(after);
        let step = after.stakes.step;
        Gain { drawn, discount: 1.0 - ended + drawn, walk: step * walk, exit: step * exit }
    }

    /// The look's worth, if `ahead` is that of all the steps and destinations after it.
    pub fn worth(&self, ahead: f32) -> f32 {
        self.drawn + self.discount * ahead + (1.0 - self.discount) * self.exit
    }
}

/// The work of valuing a room with so many `unseen` and `passable` cells, in annealing moves.
pub fn cost(unseen: usize, passable: usize) -> f64 {
    2.0 + 0.28 * unseen as f64 + 0.05 * passable as f64
}

/// Working space for valuing plantings.
#[derive(Clone, Default)]
pub struct Appraiser {
    /// The searches for the last planting that was tried.
    pub survey: Survey,
    features: Vec<Features>,
    /// The network's work on the last room that was valued.
    pub activity: Activity,
    work: f64,
}

impl Appraiser {
    /// Makes `planting` and the look that follows it, and returns the gain.
    pub fn look(&mut self, situation: &mut Situation, planting: &Planting) -> Gain {
        let ended = situation.look(planting, &mut self.survey.trip.routes);
        self.survey.take(situation);
        Gain::of(ended, situation, &self.survey)
    }

    /// What the room is expected to give from `planting` on.
    pub fn worth(&mut self, network: &Network, situation: &Situation, planting: &Planting) -> f32 {
        let mut after = situation.clone();
        let gain = self.look(&mut after, planting);
        gain.worth(gain.walk + self.value(network, &after))
    }

    /// The network's value of the room `after` the last look.
    pub fn value(&mut self, network: &Network, after: &Situation) -> f32 {
        self.work += cost(after.guesses.len(), self.survey.trip.routes.stops().len());
        with_best_vectors(
            #[inline(always)]
            || self.survey.describe(after, &mut self.features),
        );
        network.run(&self.features, &mut self.activity)
    }

    /// The work of the rooms valued since the last call.
    pub fn take_work(&mut self) -> f64 {
        std::mem::take(&mut self.work)
    }

    /// What [`Appraiser::take_work`] would return.
    pub fn work(&self) -> f64 {
        self.work
    }

    /// The plantings worth trying in `situation`, with their worths, the best first.
    pub fn ranking(&mut self, network: &Network, situation: &Situation) -> Vec<(Planting, f32)> {
        ranked_plantings(situation, |planting| self.worth(network, situation, planting))
    }
}

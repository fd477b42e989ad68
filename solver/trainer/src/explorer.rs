//! The player of training episodes.

use treant_solver::rng::Rng;
use treant_solver::rooms::features::Survey;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::routes::Routes;
use treant_solver::rooms::situation::{Planting, Situation};
use treant_solver::rooms::value::{Appraiser, reward};
use treant_tools::Cell;

use crate::episode::Player;
use crate::replay::Look;

/// Plays by the network, with noise so that near ties go either way, and records its looks.
///
/// It also values the moves that the adventurer might have made and did not. Taking the luck of
/// his actual move out of the returns removes nearly all of their variance, and adds no bias.
pub struct Explorer<'a> {
    /// The looks that took cells out of play, or that followed a fork.
    pub looks: Vec<Look>,
    network: &'a Network,
    noise: f32,
    rng: Rng,
    appraiser: Appraiser,
    survey: Survey,
    /// For each cell that he may move to: the answer, and the luck of that move and that answer.
    plans: Vec<(Cell, Planting, f32)>,
    /// The luck since the last recorded look.
    luck: f32,
}

/// A planting chosen with noise.
struct Answer {
    planting: Planting,
    worth: f32,
    /// The worth of the planting that would be chosen without noise.
    best_worth: f32,
}

impl<'a> Explorer<'a> {
    /// A player for one episode, which adds up to `noise` to each worth, or takes as much off.
    pub fn new(network: &'a Network, noise: f32, rng: Rng) -> Self {
        let (appraiser, survey) = Default::default();
        let (looks, plans) = Default::default();
        Explorer { looks, network, noise, rng, appraiser, survey, plans, luck: 0.0 }
    }

    fn answer(&mut self, situation: &Situation) -> Answer {
        let ranked = self.appraiser.ranking(self.network, situation);
        let mut noise = || self.noise * (self.rng.unit() - self.rng.unit()) as f32;
        let noisy = ranked.iter().map(|&entry| (entry, entry.1 + noise()));
        let (planting, worth) = noisy
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map_or(ranked[0], |(entry, _)| entry);
        Answer { planting, worth, best_worth: ranked[0].1 }
    }
}

impl Player for Explorer<'_> {
    fn choose(&mut self, situation: &Situation) -> Planting {
        match self.plans.iter().find(|plan| plan.0 == situation.adventurer) {
            Some(&(_, planting, luck)) => {
                self.luck += luck;
                planting
            }
            None if situation.offers_a_choice() => self.answer(situation).planting,
            None => [None; 4],
        }
    }

    fn observe(&mut self, after: &Situation, routes: &Routes, ended: f32) {
        // A move that might have gone another way changes the guesses, so it makes a lesson too.
        if self.plans.len() > 1
            || self.looks.last().is_none_or(|look| look.cells.len() > after.guesses.len())
        {
            let mut features = Vec::with_capacity(after.guesses.len());
            self.survey.trip.routes.clone_from(routes);
            self.survey.describe(after, &mut features);
            self.looks.push(Look {
                reward: reward(ended, after, routes),
                luck: std::mem::take(&mut self.luck),
                cells: after.guesses.iter().map(|guess| guess.cell).collect(),
                features,
            });
        }

        let sequels = after.sequels(routes);
        let mut expected = 0.0;
        self.plans.clear();
        for (chance, next) in
            sequels.iter().filter(|(_, next)| sequels.len() > 1 || next.offers_a_choice())
        {
            let answer = self.answer(next);
            expected += chance * answer.best_worth;
            self.plans.push((next.adventurer, answer.planting, answer.worth));
        }
        self.plans.iter_mut().for_each(|plan| plan.2 -= expected);
    }
}

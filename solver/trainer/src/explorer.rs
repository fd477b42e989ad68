//! The player of training episodes.

use treant_solver::rng::Rng;
use treant_solver::rooms::features::Survey;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::routes::Routes;
use treant_solver::rooms::situation::{Guess, Planting, Situation};
use treant_solver::rooms::value::{Appraiser, Gain};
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
    /// One for each move that he may make.
    plans: Vec<Plan>,
    /// The luck since the last recorded look.
    luck: f32,
    /// Where he stood at the last look, and the worth of his steps since the last recorded one.
    walked: (Option<Cell>, f32),
}

/// A move that the adventurer may make, and the answer to it.
struct Plan {
    to: Cell,
    planting: Planting,
    /// How far this move and this answer beat the room's expectation.
    luck: f32,
    /// The same for each unseen cell's chance of being drawn. Empty if he has no other move.
    cell_luck: Vec<f32>,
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
        Explorer {
            looks,
            network,
            noise,
            rng,
            appraiser,
            survey,
            plans,
            luck: 0.0,
            walked: (None, 0.0),
        }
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

    /// Plans the answer to each move from `after`.
    fn prepare(&mut self, after: &Situation, routes: &Routes) {
        let sequels = after.sequels(routes);
        let is_fork = sequels.len() > 1;
        let (mut expected, mut expected_draws) = (0.0, vec![0.0; after.guesses.len()]);
        self.plans.clear();
        for (chance, next) in sequels.iter().filter(|(_, next)| is_fork || next.offers_a_choice()) {
            let Answer { planting, worth, best_worth } = self.answer(next);
            let draws = if is_fork { self.draws(next, &planting) } else { Vec::new() };
            expected += chance * best_worth;
            expected_draws.iter_mut().zip(&draws).for_each(|(sum, draw)| *sum += chance * draw);
            self.plans.push(Plan { to: next.adventurer, planting, luck: worth, cell_luck: draws });
        }
        for plan in &mut self.plans {
            plan.luck -= expected;
            plan.cell_luck.iter_mut().zip(&expected_draws).for_each(|(luck, mean)| *luck -= mean);
        }
    }

    /// The chance that each unseen cell is drawn, from `planting` on.
    fn draws(&mut self, situation: &Situation, planting: &Planting) -> Vec<f32> {
        let mut after = situation.clone();
        let gain = self.appraiser.look(&mut after, planting);
        self.appraiser.value(self.network, &after);
        let share = gain.drawn / after.guesses.len() as f32;
        let mut outputs = self.appraiser.activity.outputs.iter();
        let draw = |guess: &Guess| {
            let output = after.unseen.contains(guess.cell).then(|| outputs.next()).flatten();
            output.map_or(0.0, |output| share + gain.discount * output.root * output.root)
        };
        situation.guesses.iter().map(draw).collect()
    }
}

impl Player for Explorer<'_> {
    fn choose(&mut self, situation: &Situation) -> Planting {
        match self.plans.iter().find(|plan| plan.to == situation.adventurer) {
            Some(plan) => {
                self.luck += plan.luck;
                if let Some(look) = self.looks.last_mut() {
                    look.cell_luck.clone_from(&plan.cell_luck);
                }
                plan.planting
            }
            None if situation.offers_a_choice() => self.answer(situation).planting,
            None => [None; 4],
        }
    }

    fn observe(&mut self, after: &Situation, routes: &Routes, ended: f32) {
        if self.walked.0.replace(after.adventurer).is_some_and(|last| last != after.adventurer) {
            self.walked.1 += after.stakes.step;
        }
        // A move that might have gone another way changes the guesses, so it makes a lesson too.
        if self.plans.len() > 1
            || self.looks.last().is_none_or(|look| look.cells.len() > after.guesses.len())
        {
            let mut features = Vec::with_capacity(after.guesses.len());
            self.survey.trip.routes.clone_from(routes);
            self.survey.take(after);
            self.survey.describe(after, &mut features);
            self.looks.push(Look {
                gain: Gain::of(ended, after, &self.survey),
                walked: std::mem::take(&mut self.walked.1),
                luck: std::mem::take(&mut self.luck),
                cells: after.guesses.iter().map(|guess| guess.cell).collect(),
                features,
                cell_luck: Vec::new(),
            });
        }
        if !after.guesses.is_empty() {
            self.prepare(after, routes);
        }
    }
}

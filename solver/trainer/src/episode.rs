//! A model of one room's life, which leaves out the corridor and the rest of the forest.

use treant_solver::rng::Rng;
use treant_solver::rooms::routes::Routes;
use treant_solver::rooms::situation::{CHANCE_OF_LEAVING, Planting, Situation};

use crate::shapes::Shape;

/// What a room gave.
#[derive(Clone, Copy, Default)]
pub struct Harvest {
    /// The destinations drawn in it.
    pub destinations: f64,
    /// The same, each times the chance that a flower in its queue would not have come first.
    pub before_flower: f64,
    /// The adventurer's steps inside it.
    pub steps: f64,
}

/// Chooses the plantings of an episode, and may watch what comes of them.
pub trait Player {
    /// This turn's planting.
    fn choose(&mut self, situation: &Situation) -> Planting;

    /// Called after each look but the last, with what the look returned.
    fn observe(&mut self, _after: &Situation, _routes: &Routes, _ended: f32) {}
}

impl<F: FnMut(&Situation) -> Planting> Player for F {
    fn choose(&mut self, situation: &Situation) -> Planting {
        self(situation)
    }
}

/// Plays until nothing in the room is left to see. When he leaves, he comes straight back.
pub fn play(shape: &Shape, player: &mut impl Player, rng: &mut Rng) -> Harvest {
    let mut situation = Situation::new(shape.door, &shape.area, &shape.trees);
    let mut routes = Routes::default();
    let mut harvest = Harvest::default();
    let mut no_flower_yet = 1.0;
    let mut draw = |situation: &Situation, harvest: &mut Harvest, rng: &mut Rng| {
        let unseen = situation.guesses.len();
        no_flower_yet *= unseen as f64 / (unseen + 1) as f64;
        harvest.destinations += 1.0;
        harvest.before_flower += no_flower_yet;
        situation.guesses[rng.below(unseen)].cell
    };
    let mut goal = draw(&situation, &mut harvest, rng);
    loop {
        let planting = player.choose(&situation);
        let ended = situation.look(&planting, &mut routes);
        if situation.guesses.is_empty() {
            return harvest;
        }
        player.observe(&situation, &routes, ended);
        if goal != shape.door && !situation.unseen.contains(goal) {
            let leaves = rng.unit() < CHANCE_OF_LEAVING.into();
            goal = if leaves { shape.door } else { draw(&situation, &mut harvest, rng) };
        }
        if let Some(dir) = routes.first_steps()[routes.rank(goal)] {
            situation.step(dir, &routes);
            harvest.steps += 1.0;
        } else {
            situation.enter();
            goal = draw(&situation, &mut harvest, rng);
        }
    }
}

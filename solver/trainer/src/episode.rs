//! A model of one room's life, which leaves out the corridor and the rest of the forest.

use treant_solver::rng::Rng;
use treant_solver::rooms::routes::Routes;
use treant_solver::rooms::situation::{Planting, Situation};
use treant_solver::rooms::stakes::survival;
use treant_tools::Cell;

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
    /// Destinations and steps together, weighed as training weighs them.
    pub worth: f64,
}

/// Chooses the plantings of an episode, and may watch what comes of them.
pub trait Player {
    /// This turn's planting.
    fn choose(&mut self, situation: &Situation) -> Planting;

    /// Called after each look, with what the look returned.
    fn observe(&mut self, _after: &Situation, _routes: &Routes, _ended: f32) {}
}

impl<F: FnMut(&Situation) -> Planting> Player for F {
    fn choose(&mut self, situation: &Situation) -> Planting {
        self(situation)
    }
}

/// Plays until nothing in the room is left to see. When he leaves, he comes straight back.
pub fn play(shape: &Shape, player: &mut impl Player, rng: &mut Rng) -> Harvest {
    let mut situation = Situation::new(shape.door, &shape.area, &shape.trees, shape.stakes);
    let mut routes = Routes::default();
    let mut tally = Tally { harvest: Harvest::default(), no_flower_yet: 1.0, weight: 1.0 };
    let mut goal = tally.draw(&situation, rng);
    loop {
        let planting = player.choose(&situation);
        let ended = situation.look(&planting, &mut routes);
        player.observe(&situation, &routes, ended);
        if situation.guesses.is_empty() {
            return tally.harvest;
        }
        if goal != shape.door && !situation.unseen.contains(goal) {
            let leaves = rng.unit() < shape.stakes.elsewhere.into();
            goal = if leaves { shape.door } else { tally.draw(&situation, rng) };
        }
        if let Some(dir) = routes.first_steps()[routes.rank(goal)] {
            situation.step(dir, &routes);
            tally.harvest.steps += 1.0;
            tally.harvest.worth += tally.weight * f64::from(shape.stakes.step);
        } else {
            situation.enter();
            goal = tally.draw(&situation, rng);
        }
    }
}

/// A harvest so far, and the weights of what comes next.
struct Tally {
    harvest: Harvest,
    no_flower_yet: f64,
    weight: f64,
}

impl Tally {
    /// Draws a destination in the room.
    fn draw(&mut self, situation: &Situation, rng: &mut Rng) -> Cell {
        let unseen = situation.guesses.len();
        self.no_flower_yet *= unseen as f64 / (unseen + 1) as f64;
        self.weight *= f64::from(survival(unseen));
        self.harvest.destinations += 1.0;
        self.harvest.before_flower += self.no_flower_yet;
        self.harvest.worth += self.weight;
        situation.guesses[rng.below(unseen)].cell
    }
}

//! A strategy, made ready for one forest.

use treant_tools::{Board, Case, Cell, Fault, Forest};

use crate::blocking::Blocker;
use crate::budget::Budget;
use crate::dead_end::is_safe;
use crate::estimate;
use crate::layout::Layout;
use crate::params::{Params, Strategy};
use crate::rng::Rng;
use crate::rooms::{Policy, Room};
use crate::trial::{Outcome, best_of, simulate};

/// What to plant on the first turn, and what decides the later ones. A clone plays a new game.
#[derive(Clone)]
pub struct Plan {
    layout: Layout,
    has_begun: bool,
    /// The rooms that still hide something.
    rooms: Vec<Room>,
    /// The dead-end strategy, which plays the whole forest in place of rooms.
    blocker: Option<Blocker>,
}

impl Plan {
    /// Searches for a plan. Where no corridor fits, it falls back on the dead-end strategy.
    pub fn new(forest: &Forest, params: &Params) -> Plan {
        Plan::within(forest, params, &params.budget())
    }

    pub(crate) fn within(forest: &Forest, params: &Params, budget: &Budget) -> Plan {
        let mut rng = Rng::new(params.seed);
        let layout = match params.strategy {
            Strategy::Corridor => Layout::search(forest, &params.tuning, budget, &mut rng),
            Strategy::DeadEnd => None,
        };
        let Some(layout) = layout else {
            let candidates = Blocker::candidates(forest, budget, &mut rng);
            let mut plans: Vec<Plan> = candidates.into_iter().map(Plan::blocking).collect();
            let score = |plan: &Plan, case: &Case| {
                plan.clone().simulate(case).map_or(0, |outcome| outcome.score)
            };
            return best_of(forest, plans.remove(0), plans, score, budget, &mut rng);
        };
        let room =
            |(door, area): &(Cell, Board)| Room::new(*door, area, &forest.trees, params.rooms);
        let rooms = layout.rooms.iter().map(room).collect();
        Plan { layout, has_begun: false, rooms, blocker: None }
    }

    fn blocking(blocker: Blocker) -> Plan {
        let layout = Layout { walls: *blocker.walls(), rooms: Vec::new() };
        Plan { layout, has_begun: false, rooms: Vec::new(), blocker: Some(blocker) }
    }

    /// The treants that are planned in advance, all for the first turn.
    pub fn walls(&self) -> Board {
        self.layout.walls
    }

    /// The door and the cells of each room: the two at the corridor's ends, then the
    /// pockets. The dead-end strategy has none.
    pub fn rooms(&self) -> &[(Cell, Board)] {
        &self.layout.rooms
    }

    /// Whether the walls keep the flower unseen until it is the destination.
    pub fn is_safe(&self, forest: &Forest) -> bool {
        is_safe(forest, &(forest.floor() - self.walls()))
    }

    /// Sets `plant` to this turn's treants.
    pub(crate) fn turn(&mut self, adventurer: Cell, revealed: &Board, plant: &mut Vec<Cell>) {
        plant.clear();
        if !self.has_begun {
            self.has_begun = true;
            plant.extend(self.layout.walls.cells());
        }
        if let Some(blocker) = &mut self.blocker {
            blocker.turn(adventurer, revealed, plant);
        }
        self.rooms.retain_mut(|room| {
            room.turn(adventurer, revealed, plant);
            !room.is_spent()
        });
    }

    /// Whether the first turn has been played.
    pub(crate) fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Whether no later turn will plant anything.
    pub(crate) fn is_spent(&self) -> bool {
        self.has_begun
            && self.rooms.is_empty()
            && self.blocker.as_ref().is_none_or(Blocker::is_spent)
    }

    /// Gives up the learned policy for the rule, which takes almost no time.
    pub(crate) fn hurry(&mut self) {
        let learned = self.rooms.iter_mut().filter(|room| room.policy == Policy::Learned);
        learned.for_each(|room| room.policy = Policy::Rule);
    }

    /// An estimate of the mean logarithm of the score, from one game on a queue drawn from `rng`.
    /// It has a small part of the noise of one game's score.
    pub fn estimate(&self, forest: &Forest, rng: &mut Rng) -> Result<f64, Fault> {
        estimate::log_score(self.clone(), forest, rng)
    }

    /// Plays a whole game of `case`, showing the plan only what the protocol would.
    pub fn simulate(mut self, case: &Case) -> Result<Outcome, Fault> {
        simulate(case, |adventurer, revealed, plant| self.turn(adventurer, revealed, plant))
    }
}

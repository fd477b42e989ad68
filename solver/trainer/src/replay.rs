//! Recent looks with the values that they turned out to have, to be learned from in random order.

use std::collections::VecDeque;

use treant_solver::rng::Rng;
use treant_solver::rooms::features::Features;
use treant_solver::rooms::network::{Activity, Network};
use treant_tools::{Cell, CellMap, with_best_vectors};

use crate::gradient::Gradient;

/// The lessons kept: those of about a hundred episodes.
const CAPACITY: usize = 10_000;
/// λ for a cell's own returns, which keep their luck and so must be cut short.
const CELL_TRACE: f32 = 0.5;
/// λ for the returns of the whole room.
const ROOM_TRACE: f32 = 0.85;
/// The weight of the whole room's squared error beside each cell's, divided by this many more
/// than the room's cells: a large room's error is larger, and reaches more cells.
const ROOM_WEIGHT: (f32, f32) = (64.0, 32.0);

/// One look of an episode.
pub struct Look {
    /// What it earned.
    pub reward: f32,
    /// How far the moves and the exploration since the look before beat their expectation.
    pub luck: f32,
    /// The cells that it left unseen.
    pub cells: Vec<Cell>,
    /// Their features.
    pub features: Vec<Features>,
}

/// A room after a look, and the λ-returns that the network should give for it.
struct Lesson {
    features: Vec<Features>,
    cell_returns: Vec<f32>,
    room_return: f32,
}

/// The latest lessons.
#[derive(Default)]
pub struct Replay {
    lessons: VecDeque<Lesson>,
}

impl Replay {
    /// Turns the looks of an episode into lessons.
    ///
    /// A new destination is any unseen cell with equal chance, so each earns an equal share of a
    /// reward. That gives every cell a return of its own, besides the one for the whole room.
    pub fn remember(&mut self, looks: Vec<Look>, network: &Network) {
        let mut returns = CellMap::filled(0.0);
        let mut room_return = 0.0;
        let mut activities = Vec::new();
        for Look { reward, luck, cells, features } in looks.into_iter().rev() {
            let value = run_all(network, &features, &mut activities);
            let cell_returns = cells.iter().map(|&cell| returns[cell]).collect();
            if self.lessons.len() == CAPACITY {
                self.lessons.pop_front();
            }
            self.lessons.push_back(Lesson { features, cell_returns, room_return });
            room_return = reward - luck + value + ROOM_TRACE * (room_return - value);
            let share = reward / cells.len() as f32;
            for (&cell, activity) in cells.iter().zip(&activities) {
                let own = activity.root * activity.root;
                returns[cell] = share + own + CELL_TRACE * (returns[cell] - own);
            }
        }
    }

    /// The direction that lessens the squared errors of `count` random lessons.
    pub fn gradient(&self, network: &Network, count: usize, rng: &mut Rng) -> Gradient {
        let mut gradient = Gradient::new(network);
        let mut activities = Vec::new();
        for _ in 0..count {
            let lesson = &self.lessons[rng.below(self.lessons.len())];
            let room_error =
                lesson.room_return - run_all(network, &lesson.features, &mut activities);
            let room_pull = room_error * ROOM_WEIGHT.0 / (ROOM_WEIGHT.1 + activities.len() as f32);
            let cells = lesson.features.iter().zip(&activities).zip(&lesson.cell_returns);
            with_best_vectors(
                #[inline(always)]
                || {
                    for ((features, activity), target) in cells {
                        let error = target - activity.root * activity.root;
                        gradient.add(network, features, activity, error + room_pull, room_pull);
                    }
                },
            );
        }
        gradient
    }
}

/// Runs the network on each cell of a room, and returns the room's value.
fn run_all(network: &Network, cells: &[Features], activities: &mut Vec<Activity>) -> f32 {
    activities.clear();
    with_best_vectors(
        #[inline(always)]
        || {
            for features in cells {
                activities.push(network.run(features));
            }
        },
    );
    activities.iter().map(Activity::value).sum()
}

//! Recent looks with the values that they turned out to have, to be learned from in random order.

use std::collections::VecDeque;

use treant_solver::rng::Rng;
use treant_solver::rooms::features::Features;
use treant_solver::rooms::network::{Activity, Network};
use treant_solver::rooms::value::Gain;
use treant_tools::{Cell, CellMap};

use crate::gradient::{Gradient, Pull};

/// The lessons kept: those of about 250 episodes.
const CAPACITY: usize = 25_000;
/// λ for a cell's own returns.
const CELL_TRACE: f32 = 0.85;
/// λ for the returns of the whole room.
const ROOM_TRACE: f32 = 0.9;
/// The weight of the whole room's squared error beside each cell's, divided by this many more
/// than the room's cells: a large room's error is larger, and reaches more cells.
const ROOM_WEIGHT: (f32, f32) = (40.0, 32.0);

/// One look of an episode.
pub struct Look {
    /// What it earned.
    pub gain: Gain,
    /// The worth of the steps since the look before.
    pub walked: f32,
    /// How far the moves and the exploration since the look before beat their expectation.
    pub luck: f32,
    /// The cells that it left unseen.
    pub cells: Vec<Cell>,
    /// Their features.
    pub features: Vec<Features>,
    /// How far the next fork beat each one's expectation. Empty if the next look follows none.
    pub cell_luck: Vec<f32>,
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
    /// A new destination is any unseen cell with equal chance, so each has an equal share of a
    /// draw. That gives every cell a return of its own, besides the one for the whole room.
    pub fn remember(&mut self, looks: Vec<Look>, network: &Network) {
        let mut returns = CellMap::filled(0.0);
        // What follows a look, with the walk of the trip under way.
        let mut ahead = None;
        let mut activity = Activity::default();
        for Look { gain, walked, luck, cells, features, cell_luck } in looks.into_iter().rev() {
            let value = network.run(&features, &mut activity);
            let room_return = ahead.map_or(0.0, |ahead| ahead - gain.walk);
            let traced = value + ROOM_TRACE * (room_return - value);
            ahead = Some(walked + gain.worth(gain.walk + traced) - luck);
            if cells.is_empty() {
                continue;
            }
            cells.iter().zip(cell_luck).for_each(|(&cell, luck)| returns[cell] -= luck);
            let cell_returns = cells.iter().map(|&cell| returns[cell]).collect();
            if self.lessons.len() == CAPACITY {
                self.lessons.pop_front();
            }
            self.lessons.push_back(Lesson { features, cell_returns, room_return });
            let share = gain.drawn / cells.len() as f32;
            for (&cell, output) in cells.iter().zip(&activity.outputs) {
                let own = output.root * output.root;
                returns[cell] = share + gain.discount * (own + CELL_TRACE * (returns[cell] - own));
            }
        }
    }

    /// The direction that lessens the squared errors of `count` random lessons.
    pub fn gradient(&self, network: &Network, count: usize, rng: &mut Rng) -> Gradient {
        let mut gradient = Gradient::new(network);
        let (mut activity, mut pulls) = (Activity::default(), Vec::new());
        for _ in 0..count {
            let Lesson { features, cell_returns, room_return } =
                &self.lessons[rng.below(self.lessons.len())];
            let room_error = room_return - network.run(features, &mut activity);
            let room_pull = room_error * ROOM_WEIGHT.0 / (ROOM_WEIGHT.1 + features.len() as f32);
            pulls.clear();
            for ((cell, output), target) in features.iter().zip(&activity.outputs).zip(cell_returns)
            {
                let side = room_pull * cell.prize;
                pulls.push(Pull { own: target - output.root * output.root + side, side });
            }
            gradient.add(network, features, &activity, &pulls);
        }
        gradient
    }
}

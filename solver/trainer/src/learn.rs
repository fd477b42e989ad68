//! Temporal-difference learning of the value of a room just after a look.
//!
//! Every schedule depends on the episodes played so far and not on those to come, so a long run
//! passes through the weights of each shorter one.

use treant_solver::rng::Rng;
use treant_solver::rooms::network::{
    MEASURE_ROWS, Network, ROOT_ROW, SECOND_ROWS, SIDE_EFFECT_ROW,
};

use crate::episode::play;
use crate::explorer::Explorer;
use crate::optimiser::Optimiser;
use crate::replay::Replay;
use crate::shapes::Shape;

/// The lessons in one step of the optimiser.
const BATCH: usize = 96;
/// The new lessons that pay for one step.
const LESSONS_PER_STEP: usize = 64;
/// The result is a mean of recent weights, which reaches back over this share of the run.
const AVERAGED_SHARE: f32 = 0.08;

/// A network with small random weights.
pub fn untrained(rng: &mut Rng) -> Network {
    let mut network = Network::blank();
    network.update(|rows| {
        for (index, row) in rows.iter_mut().enumerate() {
            let (centre, spread) = match index {
                ..MEASURE_ROWS => (0.0, 0.1),
                MEASURE_ROWS..SECOND_ROWS => (0.0, 0.35),
                SECOND_ROWS..ROOT_ROW => (0.0, 0.2),
                ROOT_ROW => (0.015, 0.03),
                SIDE_EFFECT_ROW.. => (0.0, 0.0),
            };
            row.0.fill_with(|| centre + spread * (2.0 * rng.unit() as f32 - 1.0));
        }
    });
    network
}

/// A training run.
pub struct Learner {
    network: Network,
    /// The running mean of the network's weights, which is free of the last steps' noise.
    average: Network,
    optimiser: Optimiser,
    replay: Replay,
    /// The rooms have a stream of their own, so that runs with other settings meet the same ones.
    rooms: Rng,
    rng: Rng,
    played: usize,
    unpaid_lessons: usize,
}

impl Learner {
    /// A run that has played nothing.
    pub fn new(seed: u64) -> Learner {
        let mut rng = Rng::new(seed);
        Learner {
            network: untrained(&mut rng),
            average: Network::blank(),
            optimiser: Optimiser::default(),
            replay: Replay::default(),
            rooms: Rng::new(rng.bits().into()),
            rng,
            played: 0,
            unpaid_lessons: 0,
        }
    }

    /// The trained network so far.
    pub fn result(&self) -> &Network {
        &self.average
    }

    /// Plays one room and learns from it. Returns the worth that it gave, and its cells.
    pub fn episode(&mut self) -> (f64, usize) {
        self.played += 1;
        let played = self.played as f32;
        // Small rooms teach most things, and the cost of a room grows as the square of its size.
        let largest = if self.played.is_multiple_of(6) { 350 } else { 160 };
        let shape = Shape::random(&(10..=largest), &mut self.rooms);
        let noise = 0.04 + 0.1 / (1.0 + played / 5_000.0);
        let mut explorer = Explorer::new(&self.network, noise, Rng::new(self.rng.bits().into()));
        let harvest = play(&shape, &mut explorer, &mut self.rng);

        self.unpaid_lessons += explorer.looks.len();
        self.replay.remember(explorer.looks, &self.network);
        let slowing = ((1.0 + played / 1500.0) * (1.0 + played / 20_000.0).sqrt()).sqrt();
        let rate = 0.003 * (played / 200.0).min(1.0) / slowing;
        while self.unpaid_lessons >= LESSONS_PER_STEP {
            self.unpaid_lessons -= LESSONS_PER_STEP;
            let gradient = self.replay.gradient(&self.network, BATCH, &mut self.rng);
            self.optimiser.step(&mut self.network, &gradient, rate);
        }

        let share = (1.0 / (AVERAGED_SHARE * played)).min(1.0);
        self.average.update(|means| {
            for (mean, row) in means.iter_mut().zip(self.network.weights()) {
                mean.move_towards(row, share);
            }
        });
        (harvest.worth, shape.area.len())
    }
}

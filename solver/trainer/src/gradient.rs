//! Backpropagation through the solver's network, and the optimiser.

use treant_solver::rooms::features::Features;
use treant_solver::rooms::lanes::{Lanes, WIDTH};
use treant_solver::rooms::network::{
    Activity, BIAS_ROW, MEASURE_ROWS, Network, ROOT_ROW, SECOND_ROWS, SIDE_EFFECT_ROW, WEIGHT_ROWS,
    window_row,
};
use treant_solver::rooms::window::WINDOW;

/// A sum of derivatives by the weights of one network.
pub struct Gradient {
    rows: Box<[Lanes; WEIGHT_ROWS]>,
    /// The second layer's weights, transposed, so that the way back is a product like any other.
    backward: [Lanes; WIDTH],
}

impl Gradient {
    /// An empty sum for `network`.
    pub fn new(network: &Network) -> Gradient {
        let second = &network.weights()[SECOND_ROWS..BIAS_ROW];
        Gradient {
            rows: Box::new([Lanes::ZERO; WEIGHT_ROWS]),
            backward: std::array::from_fn(|to| {
                Lanes(std::array::from_fn(|from| second[from].0[to]))
            }),
        }
    }

    /// Adds the derivative of `own * root² + side * side_effect` for one cell.
    #[inline(always)]
    pub fn add(
        &mut self,
        network: &Network,
        features: &Features,
        activity: &Activity,
        own: f32,
        side: f32,
    ) {
        let mut at_second = Lanes::ZERO;
        for (row, scale) in [(ROOT_ROW, 2.0 * activity.root * own), (SIDE_EFFECT_ROW, side)] {
            self.rows[row].add_scaled(scale, &activity.second);
            at_second.add_scaled(scale, &network.weights()[row]);
        }
        let at_second = at_second.gated(&activity.second);
        self.rows[BIAS_ROW].add_scaled(1.0, &at_second);
        for (row, &input) in self.rows[SECOND_ROWS..BIAS_ROW].iter_mut().zip(&activity.first.0) {
            row.add_scaled(input, &at_second);
        }

        let mut at_first = Lanes::ZERO;
        at_first.add_product(&at_second.0, &self.backward);
        let at_first = at_first.gated(&activity.first);
        for (row, &input) in self.rows[MEASURE_ROWS..].iter_mut().zip(&features.measures) {
            row.add_scaled(input, &at_first);
        }
        for (row, &pattern) in features.rows.iter().enumerate() {
            for col in 0..WINDOW {
                self.rows[window_row(row, col, pattern.into())].add_scaled(1.0, &at_first);
            }
        }
    }
}

/// Adam (Kingma and Ba, 2015), climbing the gradient.
pub struct Adam {
    /// The running mean and mean square of each weight's derivative.
    moments: Vec<(f32, f32)>,
    /// What the same two averages would be for a constant 1.
    warmth: (f32, f32),
}

impl Default for Adam {
    fn default() -> Adam {
        Adam { moments: vec![(0.0, 0.0); WEIGHT_ROWS * WIDTH], warmth: (0.0, 0.0) }
    }
}

impl Adam {
    const MEAN_RATE: f32 = 0.1;
    const SQUARE_RATE: f32 = 0.002;
    const EPSILON: f32 = 1e-6;

    /// Moves each weight by about `rate` at most.
    pub fn step(&mut self, network: &mut Network, gradient: &Gradient, rate: f32) {
        let average = |(mean, square): &mut (f32, f32), slope: f32| {
            *mean += Self::MEAN_RATE * (slope - *mean);
            *square += Self::SQUARE_RATE * (slope * slope - *square);
        };
        average(&mut self.warmth, 1.0);
        network.update(|rows| {
            let weights = rows.iter_mut().flat_map(|row| &mut row.0);
            let slopes = gradient.rows.iter().flat_map(|row| row.0);
            for ((weight, slope), moments) in weights.zip(slopes).zip(&mut self.moments) {
                average(moments, slope);
                let spread = (moments.1 / self.warmth.1).sqrt() + Self::EPSILON;
                *weight += rate * moments.0 / self.warmth.0 / spread;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use treant_solver::rng::Rng;

    use super::*;
    use crate::learn::untrained;

    #[test]
    fn the_gradient_matches_finite_differences() {
        const NUDGE: f32 = 1e-3;
        let (own, side) = (0.7, -1.3);
        let mut rng = Rng::new(1);
        let mut network = untrained(&mut rng);
        network.update(|rows| rows[SIDE_EFFECT_ROW].0.fill_with(|| rng.unit() as f32 - 0.5));
        let features = Features {
            rows: std::array::from_fn(|_| rng.below(1024) as u16),
            measures: std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0),
        };
        let mut gradient = Gradient::new(&network);
        gradient.add(&network, &features, &network.run(&features), own, side);

        let mut steep = 0;
        for row in 0..WEIGHT_ROWS {
            for unit in [row % WIDTH, rng.below(WIDTH)] {
                let mut nudged = |by: f32| {
                    network.update(|rows| rows[row].0[unit] += by);
                    let activity = network.run(&features);
                    own * activity.root * activity.root + side * activity.side_effect
                };
                let (above, below, middle) = (nudged(NUDGE), nudged(-2.0 * NUDGE), nudged(NUDGE));
                // A rectifier may switch on one side, which leaves the other side's slope right.
                let slopes = [(above - middle) / NUDGE, (middle - below) / NUDGE];
                let claimed = gradient.rows[row].0[unit];
                assert!(
                    slopes.iter().any(|slope| (slope - claimed).abs() < 0.005),
                    "row {row}, unit {unit}: {claimed} against {slopes:?}"
                );
                steep += usize::from(claimed.abs() > 0.05);
            }
        }
        assert!(steep > 40, "only {steep} slopes were steep enough to tell");
    }
}

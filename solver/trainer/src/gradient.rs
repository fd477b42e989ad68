//! Backpropagation through the solver's network.

use treant_solver::rooms::features::Features;
use treant_solver::rooms::lanes::{Lanes, WIDTH};
use treant_solver::rooms::network::{
    Activity, HEARD_ROWS, MEASURE_ROWS, MESSAGE, Network, POOLED, ROOT_ROW, SECOND_BIAS_ROW,
    SECOND_ROWS, SIDE_EFFECT_ROW, THIRD_BIAS_ROW, THIRD_ROWS, WEIGHT_ROWS, window_row,
};
use treant_solver::rooms::window::WINDOW;
use treant_tools::with_best_vectors;

/// How hard to raise one cell's `root²` and its `side_effect`.
#[derive(Clone, Copy)]
pub struct Pull {
    /// For `root²`.
    pub own: f32,
    /// For `side_effect`.
    pub side: f32,
}

/// A sum of derivatives by the weights of one network.
pub struct Gradient {
    /// One for each row of weights.
    pub rows: Box<[Lanes; WEIGHT_ROWS]>,
    /// The square blocks of weights from [`SECOND_ROWS`] on, each transposed, so that the way back
    /// is a product like any other.
    backward: Vec<Lanes>,
    /// The derivatives by each cell's second layer, and by each patch's pooled units.
    at_second: Vec<Lanes>,
    at_patches: Vec<[f32; WIDTH - POOLED]>,
}

impl Gradient {
    /// An empty sum for `network`.
    pub fn new(network: &Network) -> Gradient {
        let blocks = network.weights()[SECOND_ROWS..SECOND_BIAS_ROW].chunks_exact(WIDTH);
        let column = |block: &[Lanes], to| Lanes(std::array::from_fn(|from| block[from].0[to]));
        Gradient {
            rows: Box::new([Lanes::ZERO; WEIGHT_ROWS]),
            backward: blocks
                .flat_map(|block| (0..WIDTH).map(move |to| column(block, to)))
                .collect(),
            at_second: Vec::new(),
            at_patches: Vec::new(),
        }
    }

    /// Adds the derivative of `own * root² + side * side_effect` for each cell of a room.
    pub fn add(
        &mut self,
        network: &Network,
        cells: &[Features],
        activity: &Activity,
        pulls: &[Pull],
    ) {
        self.at_second.clear();
        self.at_second.resize(cells.len() + 1, Lanes::ZERO);
        self.at_patches.clear();
        self.at_patches.resize(cells.len(), Default::default());
        with_best_vectors(
            #[inline(always)]
            || {
                for (place, (cell, &pull)) in cells.iter().zip(pulls).enumerate() {
                    self.add_from_outputs(network, place, cell, activity, pull);
                }
                for (place, cell) in cells.iter().enumerate() {
                    self.add_from_second(place, cell, activity);
                }
            },
        );
    }

    /// The way back from one cell's outputs to the second layer of every cell that it heard.
    #[inline(always)]
    fn add_from_outputs(
        &mut self,
        network: &Network,
        place: usize,
        cell: &Features,
        activity: &Activity,
        pull: Pull,
    ) {
        let (third, root) = (&activity.third[place], activity.outputs[place].root);
        let mut at_third = Lanes::ZERO;
        for (row, scale) in [(ROOT_ROW, 2.0 * root * pull.own), (SIDE_EFFECT_ROW, pull.side)] {
            self.rows[row].add_scaled(scale, third);
            at_third.add_scaled(scale, &network.weights()[row]);
        }
        let at_third = at_third.gated(third);
        self.rows[THIRD_BIAS_ROW].add_scaled(1.0, &at_third);
        let at_second = self.through(THIRD_ROWS, &activity.second[place], &at_third);
        self.at_second[place].add_scaled(1.0, &at_second);
        let at_heard = self.through(HEARD_ROWS, &activity.heard[place], &at_third);
        for (message, &from) in at_heard.0.chunks_exact(MESSAGE).zip(&cell.neighbours) {
            add(&mut self.at_second[usize::from(from)].0, 1.0, message);
        }
        let patch = usize::from(cell.patch);
        add(&mut self.at_patches[patch], 1.0 / activity.patches[patch].0, &at_heard.0[POOLED..]);
    }

    /// The way back from one cell's second layer to its features.
    #[inline(always)]
    fn add_from_second(&mut self, place: usize, cell: &Features, activity: &Activity) {
        let mut at_second = self.at_second[place];
        add(&mut at_second.0[POOLED..], 1.0, &self.at_patches[usize::from(cell.patch)]);
        let at_second = at_second.gated(&activity.second[place]);
        self.rows[SECOND_BIAS_ROW].add_scaled(1.0, &at_second);
        let first = &activity.first[place];
        let at_first = self.through(SECOND_ROWS, first, &at_second).gated(first);
        for (row, &input) in self.rows[MEASURE_ROWS..].iter_mut().zip(&cell.measures) {
            row.add_scaled(input, &at_first);
        }
        for (row, &pattern) in cell.rows.iter().enumerate() {
            for col in 0..WINDOW {
                self.rows[window_row(row, col, pattern.into())].add_scaled(1.0, &at_first);
            }
        }
    }

    /// Adds the derivative by the square block at `start`, and returns that by its `inputs`.
    #[inline(always)]
    fn through(&mut self, start: usize, inputs: &Lanes, at_outputs: &Lanes) -> Lanes {
        for unit in inputs.active() {
            self.rows[start + unit].add_scaled(inputs.0[unit], at_outputs);
        }
        let mut at_inputs = Lanes::ZERO;
        at_inputs.add_sparse_product(at_outputs, &self.backward[start - SECOND_ROWS..]);
        at_inputs
    }
}

#[inline(always)]
fn add(sums: &mut [f32], scale: f32, terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

#[cfg(test)]
mod tests {
    use treant_solver::rng::Rng;

    use super::*;
    use crate::learn::untrained;

    #[test]
    fn the_gradient_matches_finite_differences() {
        const NUDGE: f32 = 1e-3;
        let mut rng = Rng::new(1);
        let mut network = untrained(&mut rng);
        network.update(|rows| rows[SIDE_EFFECT_ROW].0.fill_with(|| rng.unit() as f32 - 0.5));
        let cells: [Features; 3] = std::array::from_fn(|place| Features {
            rows: std::array::from_fn(|_| rng.below(1024) as u16),
            measures: std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0),
            neighbours: std::array::from_fn(|_| rng.below(4) as u16),
            patch: place as u16 / 2,
            prize: 1.0,
        });
        let pulls = [(0.7, -1.3), (-0.4, 0.5), (0.2, 0.9)].map(|(own, side)| Pull { own, side });
        let (mut gradient, mut activity) = (Gradient::new(&network), Activity::default());
        network.run(&cells, &mut activity);
        gradient.add(&network, &cells, &activity, &pulls);

        let mut steep = 0;
        for row in 0..WEIGHT_ROWS {
            for unit in [row % WIDTH, rng.below(WIDTH)] {
                let mut nudged = |by: f32| {
                    network.update(|rows| rows[row].0[unit] += by);
                    network.run(&cells, &mut activity);
                    let pulled = activity.outputs.iter().zip(pulls).map(|(output, pull)| {
                        pull.own * output.root * output.root + pull.side * output.side_effect
                    });
                    pulled.sum::<f32>()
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

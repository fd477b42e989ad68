//! The network that values a room's unseen cells.

use std::sync::OnceLock;

use treant_tools::with_best_vectors;

use super::features::{Features, MEASURES};
use super::lanes::{Lanes, WIDTH};
use super::weights;
use super::window::{PATTERNS, WINDOW};

/// Wall, unseen tree, seen floor and unseen floor.
const KINDS: usize = 4;

/// Where the first layer's weights for the measures start. Those for the window come before.
pub const MEASURE_ROWS: usize = WINDOW * WINDOW * KINDS;
/// Where the second layer's weights start.
pub const SECOND_ROWS: usize = MEASURE_ROWS + MEASURES;
/// Where the third layer's weights for the second start.
pub const THIRD_ROWS: usize = SECOND_ROWS + WIDTH;
/// Where its weights for [`Activity::heard`] start.
pub const HEARD_ROWS: usize = THIRD_ROWS + WIDTH;
/// The second layer's bias.
pub const SECOND_BIAS_ROW: usize = HEARD_ROWS + WIDTH;
/// The third layer's bias.
pub const THIRD_BIAS_ROW: usize = SECOND_BIAS_ROW + 1;
/// The weights of [`Output::root`].
pub const ROOT_ROW: usize = THIRD_BIAS_ROW + 1;
/// The weights of [`Output::side_effect`].
pub const SIDE_EFFECT_ROW: usize = ROOT_ROW + 1;
/// The rows of weights in all.
pub const WEIGHT_ROWS: usize = SIDE_EFFECT_ROW + 1;

/// A cell tells its neighbours this many units of its second layer, the first ones.
pub const MESSAGE: usize = 12;
/// The units from here on are averaged over each patch.
pub const POOLED: usize = 4 * MESSAGE;

/// The row of weights for one place in the window, given the pattern of its `row`.
#[inline]
pub fn window_row(row: usize, col: usize, pattern: usize) -> usize {
    let kind = (pattern >> col & 1) + 2 * (pattern >> (WINDOW + col) & 1);
    (row * WINDOW + col) * KINDS + kind
}

/// What the network makes of one cell.
#[derive(Clone, Copy)]
pub struct Output {
    /// The square root of the chance that the cell is drawn before the flower. Squaring keeps the
    /// errors on the many cells of little worth small.
    pub root: f32,
    /// What else the cell is worth, as a share of its prize: detours, and what its surroundings do
    /// for cells too far away to see them.
    pub side_effect: f32,
}

/// The network's work on a room. Each list has an entry for each unseen cell.
#[derive(Clone, Default)]
pub struct Activity {
    /// The first hidden layer.
    pub first: Vec<Lanes>,
    /// The second, and then zeros that stand for any neighbour that is not unseen.
    pub second: Vec<Lanes>,
    /// The four neighbours' messages, and the mean over the patch.
    pub heard: Vec<Lanes>,
    /// The third hidden layer.
    pub third: Vec<Lanes>,
    /// The results.
    pub outputs: Vec<Output>,
    /// For each patch: its cells, and the sum of their pooled units.
    pub patches: Vec<(f32, [f32; WIDTH - POOLED])>,
}

impl Activity {
    /// Fills in what each cell hears, from the second layer.
    #[inline(always)]
    fn pass_messages(&mut self, cells: &[Features]) {
        self.patches.clear();
        self.patches.resize(cells.len(), Default::default());
        for (cell, second) in cells.iter().zip(&self.second) {
            let (count, sums) = &mut self.patches[usize::from(cell.patch)];
            *count += 1.0;
            sums.iter_mut().zip(&second.0[POOLED..]).for_each(|(sum, unit)| *sum += unit);
        }
        for (cell, heard) in cells.iter().zip(&mut self.heard) {
            for (message, &from) in heard.0.chunks_exact_mut(MESSAGE).zip(&cell.neighbours) {
                message.copy_from_slice(&self.second[usize::from(from)].0[..MESSAGE]);
            }
            let (count, sums) = &self.patches[usize::from(cell.patch)];
            heard.0[POOLED..].iter_mut().zip(sums).for_each(|(mean, sum)| *mean = sum / count);
        }
    }
}

/// Three hidden layers of rectified units. Before the third, cells share what they have found.
pub struct Network {
    weights: Box<[Lanes; WEIGHT_ROWS]>,
    /// The window's weights summed for each pattern of each row: five look-ups replace 25.
    pattern_sums: Vec<Lanes>,
}

impl Network {
    /// The network whose weights are all zero.
    pub fn blank() -> Network {
        Network {
            weights: Box::new([Lanes::ZERO; WEIGHT_ROWS]),
            pattern_sums: vec![Lanes::ZERO; WINDOW * PATTERNS],
        }
    }

    /// The network that ships with the solver.
    pub fn trained() -> &'static Network {
        static TRAINED: OnceLock<Network> = OnceLock::new();
        TRAINED.get_or_init(|| {
            Network::parse(include_str!("weights.txt")).expect("the trainer wrote these weights")
        })
    }

    /// Reads what [`Network::text`] writes. An error names the line and the cause.
    pub fn parse(text: &str) -> Result<Network, String> {
        let rows = weights::parse(text)?;
        if rows.len() != WEIGHT_ROWS {
            return Err(format!("expected {} rows of weights, found {}", WEIGHT_ROWS, rows.len()));
        }
        let mut network = Network::blank();
        network.update(|weights| weights.copy_from_slice(&rows));
        Ok(network)
    }

    /// The weights as text.
    pub fn text(&self) -> String {
        weights::text(&self.weights[..])
    }

    /// The weights, row by row.
    pub fn weights(&self) -> &[Lanes; WEIGHT_ROWS] {
        &self.weights
    }

    /// Changes the weights.
    pub fn update(&mut self, change: impl FnOnce(&mut [Lanes; WEIGHT_ROWS])) {
        change(&mut self.weights);
        with_best_vectors(
            #[inline(always)]
            || {
                for (index, slot) in self.pattern_sums.iter_mut().enumerate() {
                    let (row, pattern) = (index / PATTERNS, index % PATTERNS);
                    let mut sum = Lanes::ZERO;
                    for col in 0..WINDOW {
                        sum.add_scaled(1.0, &self.weights[window_row(row, col, pattern)]);
                    }
                    *slot = sum;
                }
            },
        );
    }

    /// The value of a room with these unseen `cells`, less the walk of the trip under way.
    pub fn run(&self, cells: &[Features], activity: &mut Activity) -> f32 {
        with_best_vectors(
            #[inline(always)]
            || self.run_portably(cells, activity),
        )
    }

    /// It goes layer by layer, because one layer's weights fit the fastest cache.
    #[inline(always)]
    fn run_portably(&self, cells: &[Features], activity: &mut Activity) -> f32 {
        let weights = self.weights();
        let Activity { first, second, heard, third, .. } = activity;
        for layer in [&mut *first, &mut *second, heard, third] {
            layer.resize(cells.len(), Lanes::ZERO);
        }
        for (cell, first) in cells.iter().zip(&mut *first) {
            let mut sum = Lanes::ZERO;
            for (row, &pattern) in cell.rows.iter().enumerate() {
                sum.add_scaled(1.0, &self.pattern_sums[row * PATTERNS + usize::from(pattern)]);
            }
            sum.add_product(&cell.measures, &weights[MEASURE_ROWS..SECOND_ROWS]);
            *first = sum.gated(&sum);
        }
        for (first, second) in first.iter().zip(&mut *second) {
            let mut sum = weights[SECOND_BIAS_ROW];
            sum.add_sparse_product(first, &weights[SECOND_ROWS..]);
            *second = sum.gated(&sum);
        }
        second.push(Lanes::ZERO);
        activity.pass_messages(cells);

        let Activity { second, heard, third, outputs, .. } = activity;
        outputs.clear();
        let mut value = 0.0;
        for (place, cell) in cells.iter().enumerate() {
            let mut sum = weights[THIRD_BIAS_ROW];
            sum.add_sparse_product(&second[place], &weights[THIRD_ROWS..]);
            sum.add_sparse_product(&heard[place], &weights[HEARD_ROWS..]);
            let units = sum.gated(&sum);
            let (root, side_effect) =
                (units.dot(&weights[ROOT_ROW]), units.dot(&weights[SIDE_EFFECT_ROW]));
            value += cell.prize * (root * root + side_effect);
            third[place] = units;
            outputs.push(Output { root, side_effect });
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_vectors_give_the_same_bits_as_plain_code() {
        let (mut rng, network) = (crate::rng::Rng::new(1), Network::trained());
        let mut activity = Activity::default();
        for _ in 0..100 {
            let cells: [Features; 10] = std::array::from_fn(|_| Features {
                rows: std::array::from_fn(|_| rng.below(PATTERNS) as u16),
                measures: std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0),
                neighbours: std::array::from_fn(|_| rng.below(11) as u16),
                patch: rng.below(3) as u16,
                prize: 1.0 + rng.unit() as f32,
            });
            let wide = network.run(&cells, &mut activity);
            assert_eq!(wide.to_bits(), network.run_portably(&cells, &mut activity).to_bits());
        }
    }

    #[test]
    fn the_committed_weights_survive_a_round_trip() {
        let text = Network::trained().text();
        assert!(text.lines().eq(include_str!("weights.txt").lines()));
        let as_windows_saves_it = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let again = Network::parse(&as_windows_saves_it).unwrap();
        assert_eq!(again.weights(), Network::trained().weights());
    }

    #[test]
    fn damaged_weights_are_refused_with_the_cause() {
        let text = Network::blank().text();
        let error = |text: &str| Network::parse(text).err().unwrap();
        assert_eq!(error(&text.replacen("\n0", "\nx", 1)), "line 2: `x` is not a whole number");
        assert!(error(&text[2..]).starts_with("line 1: expected"));
        assert!(error("").ends_with("rows of weights, found 0"));
    }
}

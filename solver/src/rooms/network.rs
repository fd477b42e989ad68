//! The network that values one unseen cell, and its weights as text.

use std::fmt;
use std::sync::OnceLock;

use super::features::{Features, MEASURES};
use super::lanes::{Lanes, WIDTH};
use super::window::{PATTERNS, WINDOW};

/// Wall, unseen tree, seen floor and unseen floor.
const KINDS: usize = 4;

/// Where the first layer's weights for the measures start. Those for the window come before.
pub const MEASURE_ROWS: usize = WINDOW * WINDOW * KINDS;
/// Where the second layer's weights start.
pub const SECOND_ROWS: usize = MEASURE_ROWS + MEASURES;
/// The second layer's bias.
pub const BIAS_ROW: usize = SECOND_ROWS + WIDTH;
/// The weights of [`Activity::root`].
pub const ROOT_ROW: usize = BIAS_ROW + 1;
/// The weights of [`Activity::side_effect`].
pub const SIDE_EFFECT_ROW: usize = ROOT_ROW + 1;
/// The rows of weights in all.
pub const WEIGHT_ROWS: usize = SIDE_EFFECT_ROW + 1;

/// The text holds each weight as a whole number of these.
const QUANTUM: f32 = 1.0 / 16384.0;

/// The row of weights for one place in the window, given the pattern of its `row`.
#[inline]
pub fn window_row(row: usize, col: usize, pattern: usize) -> usize {
    let kind = (pattern >> col & 1) + 2 * (pattern >> (WINDOW + col) & 1);
    (row * WINDOW + col) * KINDS + kind
}

/// The network's work on one cell.
pub struct Activity {
    /// The first hidden layer.
    pub first: Lanes,
    /// The second hidden layer.
    pub second: Lanes,
    /// The square root of the reward that the cell itself will earn. Squaring keeps the errors
    /// on the many cells of little worth small.
    pub root: f32,
    /// What the cell's surroundings do for cells too far away to see them.
    pub side_effect: f32,
}

impl Activity {
    /// The cell's part of the room's value.
    #[inline(always)]
    pub fn value(&self) -> f32 {
        self.root * self.root + self.side_effect
    }
}

/// Two hidden layers of rectified units.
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

    /// Reads what `Display` writes. An error names the line and the cause.
    pub fn parse(text: &str) -> Result<Network, String> {
        let mut rows = Vec::new();
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            if !line.trim().is_empty() {
                rows.push(parse_row(line).map_err(|why| format!("line {}: {}", index + 1, why))?);
            }
        }
        if rows.len() != WEIGHT_ROWS {
            return Err(format!("expected {} rows of weights, found {}", WEIGHT_ROWS, rows.len()));
        }
        let mut network = Network::blank();
        network.update(|weights| weights.copy_from_slice(&rows));
        Ok(network)
    }

    /// The weights, row by row.
    pub fn weights(&self) -> &[Lanes; WEIGHT_ROWS] {
        &self.weights
    }

    /// Changes the weights.
    pub fn update(&mut self, change: impl FnOnce(&mut [Lanes; WEIGHT_ROWS])) {
        change(&mut self.weights);
        for (index, slot) in self.pattern_sums.iter_mut().enumerate() {
            let (row, pattern) = (index / PATTERNS, index % PATTERNS);
            let mut sum = Lanes::ZERO;
            for col in 0..WINDOW {
                sum.add_scaled(1.0, &self.weights[window_row(row, col, pattern)]);
            }
            *slot = sum;
        }
    }

    /// Runs the network on one cell.
    #[inline(always)]
    pub fn run(&self, features: &Features) -> Activity {
        let weights = self.weights();
        let mut first = Lanes::ZERO;
        for (row, &pattern) in features.rows.iter().enumerate() {
            first.add_scaled(1.0, &self.pattern_sums[row * PATTERNS + usize::from(pattern)]);
        }
        first.add_product(&features.measures, &weights[MEASURE_ROWS..SECOND_ROWS]);
        let first = first.gated(&first);
        let mut second = weights[BIAS_ROW];
        second.add_product(&first.0, &weights[SECOND_ROWS..BIAS_ROW]);
        let second = second.gated(&second);
        let (root, side_effect) =
            (second.dot(&weights[ROOT_ROW]), second.dot(&weights[SIDE_EFFECT_ROW]));
        Activity { first, second, root, side_effect }
    }
}

fn parse_row(line: &str) -> Result<Lanes, String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    if words.len() != WIDTH {
        return Err(format!("expected {} weights, found {}", WIDTH, words.len()));
    }
    let mut row = Lanes::ZERO;
    for (weight, word) in row.0.iter_mut().zip(words) {
        let quanta: i32 = word.parse().map_err(|_| format!("`{}` is not a whole number", word))?;
        *weight = quanta as f32 * QUANTUM;
    }
    Ok(row)
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self.weights.iter() {
            let words = row.0.map(|weight| ((weight / QUANTUM).round() as i32).to_string());
            writeln!(f, "{}", words.join(" "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use treant_tools::with_best_vectors;

    use super::*;

    #[test]
    fn avx2_gives_the_same_bits_as_plain_code() {
        let (mut rng, network) = (crate::rng::Rng::new(1), Network::trained());
        for _ in 0..1000 {
            let features = Features {
                rows: std::array::from_fn(|_| rng.below(PATTERNS) as u16),
                measures: std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0),
            };
            let wide = with_best_vectors(
                #[inline(always)]
                || network.run(std::hint::black_box(&features)).value(),
            );
            assert_eq!(wide.to_bits(), network.run(&features).value().to_bits());
        }
    }

    #[test]
    fn the_committed_weights_survive_a_round_trip() {
        let text = Network::trained().to_string();
        assert!(text.lines().eq(include_str!("weights.txt").lines()));
        let as_windows_saves_it = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let again = Network::parse(&as_windows_saves_it).unwrap();
        assert_eq!(again.weights(), Network::trained().weights());
    }

    #[test]
    fn damaged_weights_are_refused_with_the_cause() {
        let text = Network::blank().to_string();
        let error = |text: &str| Network::parse(text).err().unwrap();
        assert_eq!(error(&text.replacen("\n0", "\nx", 1)), "line 2: `x` is not a whole number");
        assert!(error(&text[2..]).starts_with("line 1: expected"));
        assert!(error("").ends_with("rows of weights, found 0"));
    }
}

//! Climbing the gradient: by Muon (Jordan and others, 2024) for each layer's matrix, and by Adam
//! (Kingma and Ba, 2015) for the biases and the outputs.
//!
//! The features go up and down together, so a few directions swamp the gradient. Muon takes as long
//! a step in every direction, which also teaches the fine differences between two plantings.

use std::ops::Range;

use treant_solver::rooms::lanes::{Lanes, WIDTH};
use treant_solver::rooms::network::{
    MEASURE_ROWS, Network, SECOND_BIAS_ROW, SECOND_ROWS, THIRD_ROWS, WEIGHT_ROWS,
};
use treant_tools::with_best_vectors;

use crate::gradient::Gradient;

/// The rows of each matrix.
const MATRICES: [Range<usize>; 4] = [
    0..MEASURE_ROWS,
    MEASURE_ROWS..SECOND_ROWS,
    SECOND_ROWS..THIRD_ROWS,
    THIRD_ROWS..SECOND_BIAS_ROW,
];
/// The length of each method's step, and how far the matrices shrink, as multiples of the rate.
const MUON_RATE: f32 = 2.0;
const ADAM_RATE: f32 = 0.3;
const DECAY: f32 = 0.02;
const MEAN_RATE: f32 = 0.1;
const SQUARE_RATE: f32 = 0.002;
const EPSILON: f32 = 1e-6;

/// What the optimiser remembers of past gradients.
pub struct Optimiser {
    /// The running mean of each weight's derivative.
    means: Vec<Lanes>,
    /// The running mean square, for the rows that Adam moves.
    squares: Vec<Lanes>,
    /// What that would be for a constant 1.
    warmth: f32,
}

impl Default for Optimiser {
    fn default() -> Optimiser {
        let rows = vec![Lanes::ZERO; WEIGHT_ROWS];
        Optimiser { means: rows.clone(), squares: rows, warmth: 0.0 }
    }
}

impl Optimiser {
    /// Takes one step, whose length goes with `rate`.
    pub fn step(&mut self, network: &mut Network, gradient: &Gradient, rate: f32) {
        for (mean, slope) in self.means.iter_mut().zip(gradient.rows.iter()) {
            mean.move_towards(slope, MEAN_RATE);
        }
        self.warmth += SQUARE_RATE * (1.0 - self.warmth);
        network.update(|rows| {
            for matrix in MATRICES {
                let step = with_best_vectors(
                    #[inline(always)]
                    || orthogonalised(&self.means[matrix.clone()]),
                );
                for (row, step) in rows[matrix].iter_mut().zip(&step) {
                    row.move_towards(&Lanes::ZERO, DECAY * rate);
                    row.add_scaled(MUON_RATE * rate, step);
                }
            }
            for (row, weights) in rows.iter_mut().enumerate().skip(SECOND_BIAS_ROW) {
                let square = Lanes(gradient.rows[row].0.map(|slope| slope * slope));
                self.squares[row].move_towards(&square, SQUARE_RATE);
                for unit in 0..WIDTH {
                    let spread = (self.squares[row].0[unit] / self.warmth).sqrt() + EPSILON;
                    weights.0[unit] += ADAM_RATE * rate * self.means[row].0[unit] / spread;
                }
            }
        });
    }
}

/// `matrix` with each singular value brought near 1, by Newton-Schulz steps.
#[inline(always)]
fn orthogonalised(matrix: &[Lanes]) -> Vec<Lanes> {
    const STEPS: usize = 5;
    const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
    let norm = matrix.iter().map(|row| row.dot(row)).sum::<f32>().sqrt() + EPSILON;
    let mut rows: Vec<Lanes> = matrix.iter().map(|row| Lanes(row.0.map(|x| x / norm))).collect();
    for _ in 0..STEPS {
        let mut gram = [Lanes::ZERO; WIDTH];
        for (unit, slot) in gram.iter_mut().enumerate() {
            let mut sum = Lanes::ZERO;
            for row in &rows {
                sum.add_scaled(row.0[unit], row);
            }
            *slot = sum;
        }
        let mut factor = gram;
        for (unit, slot) in factor.iter_mut().enumerate() {
            let mut sum = Lanes(slot.0.map(|x| POLYNOMIAL[1] * x));
            sum.add_product(&slot.0.map(|x| POLYNOMIAL[2] * x), &gram);
            *slot = sum;
            slot.0[unit] += POLYNOMIAL[0];
        }
        for row in &mut rows {
            let mut product = Lanes::ZERO;
            product.add_product(&row.0, &factor);
            *row = product;
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weak_direction_gets_as_long_a_step_as_a_strong_one() {
        let mut matrix = [Lanes::ZERO; 2];
        matrix[0].0[..2].copy_from_slice(&[30.0, 40.0]);
        matrix[1].0[..2].copy_from_slice(&[-0.8, 0.6]);
        for (row, before) in orthogonalised(&matrix).iter().zip(&matrix) {
            let along = row.dot(before) / before.dot(before).sqrt();
            assert!((0.6..1.3).contains(&along), "{along}");
        }
    }
}

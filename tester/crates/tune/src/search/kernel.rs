//! How alike the model takes two settings to be. `friedrich` fits these numbers to the trials.
//!
//! The kernel is rational quadratic, `size² / (1 + q/2)`. The squared distance `q` has a term for
//! each parameter and one for each of a few fitted *directions*, which follow a valley that runs
//! across parameters.

use friedrich::SRowVector;
use nalgebra::{Dyn, Storage, U1};

const DIRECTIONS: usize = 2;
/// A parameter that seems to do nothing keeps this rate, so that the search still looks at it.
const MIN_RATE: f64 = 0.5;

/// The places of the fitted numbers. A rate for each parameter follows, and then the directions.
const SIZE: usize = 0;
/// The part of a setting's gain that its neighbours do not share.
const ROUGHNESS: usize = 1;
/// How much rougher the poor settings are. It spares the model from fitting them closely.
const POOR_ROUGHNESS: usize = 2;
const RATES: usize = 3;

/// It takes rows of a point, its standard error, and how far its gain falls short of the good ones.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    is_choice: Vec<bool>,
    numbers: Vec<f64>,
    /// `friedrich` moves a number by multiplying it, so a direction's weights, which must be able
    /// to change sign, are kept with this added.
    offset: f64,
}

impl Kernel {
    /// Where a fit starts, for so many `trials` with gains of standard deviation 1.
    pub fn new(is_choice: Vec<bool>, trials: usize) -> Self {
        let axes = is_choice.len() as f64;
        // Trials that lie closer together can show finer detail, such as a narrow valley.
        let detail = (trials as f64 / 12.0).max(1.0).powf(1.0 / axes.max(4.0));
        let rate = 3.0 * detail / axes.sqrt();
        let offset = 2.0 * rate;
        let mut numbers = vec![1.0, 0.05, 0.2];
        numbers.extend(is_choice.iter().map(|&is_choice| if is_choice { 0.8 } else { rate }));
        for direction in 0..DIRECTIONS {
            // A direction of all zeros would have no slope to follow.
            let nudge = |axis: usize| if axis % DIRECTIONS == direction { 1.1 } else { 1.0 };
            numbers.extend((0..is_choice.len()).map(|axis| offset * nudge(axis)));
        }
        Self { is_choice, numbers, offset }
    }

    /// The squared distance, and the distance along each direction.
    fn distance(&self, gap: impl Fn(usize) -> f64) -> (f64, [f64; DIRECTIONS]) {
        let axes = self.is_choice.len();
        let mut squared = 0.0;
        let mut along = [0.0; DIRECTIONS];
        for axis in 0..axes {
            let gap = gap(axis);
            squared += (self.numbers[RATES + axis] * gap).powi(2);
            for (direction, sum) in along.iter_mut().enumerate() {
                if !self.is_choice[axis] {
                    *sum +=
                        gap * (self.numbers[RATES + (direction + 1) * axes + axis] - self.offset);
                }
            }
        }
        (squared + along.iter().map(|sum| sum * sum).sum::<f64>(), along)
    }

    fn gap(&self, axis: usize, one: f64, other: f64) -> f64 {
        if self.is_choice[axis] { f64::from(one != other) } else { one - other }
    }
}

impl friedrich::kernel::Kernel for Kernel {
    fn nb_parameters(&self) -> usize {
        self.numbers.len()
    }

    fn kernel<A, B>(&self, one: &SRowVector<A>, other: &SRowVector<B>) -> f64
    where
        A: Storage<f64, U1, Dyn>,
        B: Storage<f64, U1, Dyn>,
    {
        let (axes, numbers) = (self.is_choice.len(), &self.numbers);
        let (squared, _) = self.distance(|axis| self.gap(axis, one[axis], other[axis]));
        // The 1 leaves the level of all gains open.
        let mut covariance = 1.0 + numbers[SIZE].powi(2) / (1.0 + squared / 2.0);
        if squared == 0.0 {
            covariance += numbers[ROUGHNESS].powi(2) + one[axes] * other[axes];
            covariance += numbers[POOR_ROUGHNESS].powi(2) * one[axes + 1] * other[axes + 1];
        }
        covariance
    }

    fn gradient<A, B>(&self, one: &SRowVector<A>, other: &SRowVector<B>) -> Vec<f64>
    where
        A: Storage<f64, U1, Dyn>,
        B: Storage<f64, U1, Dyn>,
    {
        let (axes, numbers) = (self.is_choice.len(), &self.numbers);
        let gap = |axis: usize| self.gap(axis, one[axis], other[axis]);
        let (squared, along) = self.distance(gap);
        let shape = 1.0 / (1.0 + squared / 2.0);
        let mut slopes = vec![0.0; numbers.len()];
        slopes[SIZE] = 2.0 * numbers[SIZE] * shape;
        if squared == 0.0 {
            slopes[ROUGHNESS] = 2.0 * numbers[ROUGHNESS];
            slopes[POOR_ROUGHNESS] =
                2.0 * numbers[POOR_ROUGHNESS] * one[axes + 1] * other[axes + 1];
        }
        let fall = -(numbers[SIZE] * shape).powi(2);
        for axis in 0..axes {
            let gap = gap(axis);
            slopes[RATES + axis] = fall * numbers[RATES + axis] * gap * gap;
            for (direction, along) in along.iter().enumerate() {
                if !self.is_choice[axis] {
                    slopes[RATES + (direction + 1) * axes + axis] = fall * along * gap;
                }
            }
        }
        slopes
    }

    fn get_parameters(&self) -> Vec<f64> {
        self.numbers.clone()
    }

    /// `friedrich` appends a noise level of its own, which is 0 here.
    fn set_parameters(&mut self, numbers: &[f64]) {
        self.numbers = numbers[..self.numbers.len()].to_vec();
        for rate in &mut self.numbers[RATES..][..self.is_choice.len()] {
            *rate = rate.max(MIN_RATE);
        }
    }
}

#[cfg(test)]
mod tests {
    use friedrich::kernel::Kernel as _;
    use nalgebra::RowDVector;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let kernel = Kernel::new(vec![false, true, false], 20);
        let one = RowDVector::from_vec(vec![0.2, 1.0, 0.9, 0.3, 0.5]);
        for other in [one.clone(), RowDVector::from_vec(vec![0.6, 2.0, 0.1, 0.2, 0.7])] {
            for (place, slope) in kernel.gradient(&one, &other).into_iter().enumerate() {
                let mut moved = kernel.clone();
                moved.numbers[place] += 1e-6;
                let rise = moved.kernel(&one, &other) - kernel.kernel(&one, &other);
                assert!((rise / 1e-6 - slope).abs() < 1e-4, "number {place}");
            }
        }
    }
}

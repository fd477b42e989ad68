//! A test of a mean that may be looked at after every value.
//!
//! With S = Σx and V = Σx², exp(λS − λ²V/2) is a supermartingale for every λ if the values are
//! symmetric about 0, whatever their tails and ties (de la Peña's inequality). The gains between two
//! runs of one solver are. So is any average over λ, which by Ville's inequality ever reaches 1/α
//! with probability at most α. Ours has two parts:
//!
//! - for small changes, λ ~ N(0, 1/ρ), which gives Robbins' √(ρ/(ρ+V)) · exp(S² / 2(ρ+V));
//! - for a change as large as its own noise, one λ of each sign.
//!
//! ρ and λ come from the sizes of the first values and not their signs, so the bound stands and no
//! variance need be known.

use std::cmp::Ordering;

use super::{Interval, Moments, Tests};

/// How many values other than 0 set the scale: their mean square, m.
const SCALE_VALUES: usize = 10;
/// ρ/m. It makes the first part sharpest at a few hundred values.
const RHO: f64 = 40.0;
/// λ√m, and the weight of the second part.
const LAMBDA: f64 = 0.9;
const WEIGHT: f64 = 0.2;

/// The evidence so far on whether the mean of some values is 0.
#[derive(Clone, Debug, Default)]
pub struct Sequential {
    pub moments: Moments,
    scale: Option<f64>,
}

impl Sequential {
    pub fn push(&mut self, value: f64) {
        self.moments.push(value);
        if self.scale.is_none() && self.moments.differing == SCALE_VALUES {
            self.scale = Some(self.mean_square());
        }
    }

    /// The sign of the mean, or `Equal` while it is in doubt.
    pub fn side(&self, tests: Tests) -> Ordering {
        let mean = self.moments.mean;
        let is_clear = self.scale.is_some_and(|scale| self.rejects(scale, mean.abs(), tests));
        if is_clear { mean.total_cmp(&0.0) } else { Ordering::Equal }
    }

    /// The confidence sequence: the means about this one that the test does not reject.
    pub fn interval(&self, tests: Tests) -> Option<Interval> {
        self.interval_at(self.scale?, tests)
    }

    /// As [`Sequential::interval`], even if nearly all values are 0. It then shows that the mean is
    /// small, but never its sign.
    pub fn bounds(&self, tests: Tests) -> Option<Interval> {
        match self.scale {
            Some(scale) => self.interval_at(scale, tests),
            None if self.moments.differing == 0 => Some(Interval::around(0.0, 0.0)),
            None => self.interval_at(self.mean_square(), tests),
        }
    }

    fn interval_at(&self, scale: f64, tests: Tests) -> Option<Interval> {
        let rejects = |distance| self.rejects(scale, distance, tests);
        let mean = self.moments.mean;
        let (mut inside, mut outside) = (0.0, mean.abs());
        if !rejects(outside) {
            // With few values the evidence falls again far from the mean, so step out slowly.
            let start = outside.max(scale.sqrt() / self.moments.count as f64);
            let mut steps = std::iter::successors(Some(start), |step| Some(step * 1.2)).take(100);
            outside = steps.find(|&distance| rejects(distance))?;
            inside = mean.abs().max(outside / 1.2);
        }
        for _ in 0..24 {
            let middle = (inside + outside) / 2.0;
            if rejects(middle) { outside = middle } else { inside = middle }
        }
        Some(Interval::around(mean, (inside + outside) / 2.0))
    }

    fn mean_square(&self) -> f64 {
        self.moments.squares_about(self.moments.mean) / self.moments.differing as f64
    }

    /// Whether the test rejects a mean at `distance` from that of the values.
    fn rejects(&self, scale: f64, distance: f64, tests: Tests) -> bool {
        let sum = distance * self.moments.count as f64 / scale.sqrt();
        let squares = self.moments.squares_about(distance) / scale;
        let total = RHO + squares;
        let small = (RHO / total).sqrt() * (sum * sum / (2.0 * total)).exp();
        // The λ of the other sign adds almost nothing, and leaving it out is safe.
        let large = (LAMBDA * sum - LAMBDA * LAMBDA * squares / 2.0).exp() / 2.0;
        (1.0 - WEIGHT) * small + WEIGHT * large >= 1.0 / tests.alpha()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settles_at(value: f64) -> Option<usize> {
        let mut test = Sequential::default();
        (1..1000).find(|_| {
            test.push(value);
            let side = test.interval(Tests::ONE).map_or(Ordering::Equal, Interval::side);
            assert_eq!(side, test.side(Tests::ONE));
            side.is_ne()
        })
    }

    #[test]
    fn equal_values_settle_where_the_equation_says() {
        // The two parts are 1.9 + 14.1 after 10 values and 2.3 + 23.2 after 11, against 1/α = 20.
        assert_eq!([1e-6, -1.0, 0.0].map(settles_at), [Some(11), Some(11), None]);
    }

    #[test]
    fn the_interval_of_many_values_is_robbins() {
        let mut test = Sequential::default();
        for place in 0..10_000 {
            test.push(f64::from(place % 2 * 2 - 1));
        }
        // √((ρ+V) · ln((ρ+V)/ρ · (20/0.8)²)) / n, with V = 10,012 at the interval's end.
        assert!((test.interval(Tests::ONE).unwrap().high - 0.03468).abs() < 1e-5);
    }
}

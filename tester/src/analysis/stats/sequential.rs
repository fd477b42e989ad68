//! A test of a mean that may be looked at after every value.
//!
//! With S = Σx and V = Σx², exp(λS − λ²V/2) is a supermartingale for every λ if the values are
//! symmetric about 0, whatever their tails and ties (de la Peña's inequality). The log ratios of two
//! runs of one solver are. Averaging over λ ~ N(0, 1/ρ) gives Robbins' mixture,
//!
//! E = √(ρ/(ρ+V)) · exp(S² / 2(ρ+V)),
//!
//! which by Ville's inequality ever reaches 1/α with probability at most α. ρ comes from the sizes
//! of the first values and not their signs, so the bound stands and no variance need be known.

use std::cmp::Ordering;

use super::{ALPHA, Interval, Moments};

/// How many values other than 0 set ρ.
const SCALE_VALUES: usize = 10;
/// ρ over their Σx². It makes the test sharpest at a few hundred values.
const SCALE_FACTOR: f64 = 3.0;
/// Small gains can hide rare large losses that the sample has not met yet. So until this many values
/// differ, their sum must also outweigh [`UNSEEN`].
const GUARDED_VALUES: usize = 100;
/// Three tenfold changes: what has not been seen in n cases may still happen 3 times in n.
const UNSEEN: f64 = 3.0 * std::f64::consts::LN_10;

/// The evidence so far on whether the mean of some log ratios is 0.
#[derive(Clone, Debug, Default)]
pub struct Sequential {
    moments: Moments,
    rho: Option<f64>,
    is_eager: bool,
}

impl Sequential {
    /// Without the guard against skew. It settles sooner, and is as sound for symmetric values.
    pub fn eager() -> Self {
        Self { is_eager: true, ..Self::default() }
    }

    pub fn push(&mut self, value: f64) {
        self.moments.push(value);
        if self.rho.is_none() && self.moments.differing == SCALE_VALUES {
            self.rho = Some(SCALE_FACTOR * self.moments.squares_about(self.moments.mean));
        }
    }

    pub fn mean(&self) -> Option<f64> {
        self.moments.mean()
    }

    /// The sign of the mean, or `Equal` while it is in doubt.
    pub fn side(&self) -> Ordering {
        let Moments { count, differing, mean, .. } = self.moments;
        let outweighs_unseen = differing >= GUARDED_VALUES || mean.abs() * count as f64 > UNSEEN;
        let is_beyond = self.rho.is_some_and(|rho| mean.abs() > self.boundary(rho, mean));
        if is_beyond && (self.is_eager || outweighs_unseen) {
            mean.total_cmp(&0.0)
        } else {
            Ordering::Equal
        }
    }

    /// The confidence sequence: the means about this one that the test does not reject.
    pub fn interval(&self) -> Option<Interval> {
        let (rho, mut radius) = (self.rho?, 0.0);
        // The boundary rises with the distance, so this climbs to where the two first meet.
        for _ in 0..200 {
            let next = self.boundary(rho, radius);
            if next.is_finite() && next - radius <= next * 1e-9 {
                let interval = Interval::around(self.moments.mean, next);
                return Some(if self.side().is_eq() { interval.including(0.0) } else { interval });
            }
            radius = next;
        }
        None
    }

    /// The |S|/n at which E = 1/α, for values measured from a point at `distance` from their mean.
    fn boundary(&self, rho: f64, distance: f64) -> f64 {
        let total = rho + self.moments.squares_about(distance);
        (total * (total / rho / (ALPHA * ALPHA)).ln()).sqrt() / self.moments.count as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settles_at(mut test: Sequential, value: f64) -> Option<usize> {
        (1..1000).find(|_| {
            test.push(value);
            let side = test.interval().map_or(Ordering::Equal, Interval::side);
            assert_eq!(side, test.side());
            side.is_ne()
        })
    }

    #[test]
    fn equal_values_settle_where_the_equation_says() {
        // With ρ = 30x², ln E = n²/2(30+n) − ½ ln(1 + n/30) is 2.85 at 17 and 3.14 at 18; ln 20 = 3.
        assert_eq!(settles_at(Sequential::eager(), 1e-6), Some(18));
        assert_eq!(settles_at(Sequential::default(), -1.0), Some(18));
        assert_eq!(settles_at(Sequential::default(), 0.1), Some(70));
        assert_eq!(settles_at(Sequential::default(), 0.001), Some(100));
        assert_eq!(settles_at(Sequential::default(), 0.0), None);
    }
}

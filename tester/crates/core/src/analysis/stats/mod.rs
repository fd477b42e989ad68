//! Statistics of paired differences, as pure functions. `docs/measurements/error-rates.md` has
//! their error rates.

mod bootstrap;
mod sequential;
pub mod signs;

pub use self::bootstrap::{
    MIN_DIFFERING, bootstrap_interval, bootstrap_interval_among, bootstrap_side, pairs_to_settle,
};
pub use self::sequential::Sequential;

/// The share of trials in which an interval may miss the true mean.
const ALPHA: f64 = 0.05;

/// How many tests share the error rate, each with an equal part (Bonferroni's inequality).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tests(pub f64);

impl Tests {
    pub const ONE: Self = Self(1.0);

    /// For a look at runs that have been extended `times` times since the first. Look n + 1 gets
    /// 1 / 5n(n + 1) of the rate, so that all later looks together add at most a fifth to it.
    pub fn after_extensions(times: usize) -> Self {
        Self((5 * times * (times + 1)).max(1) as f64)
    }

    fn alpha(self) -> f64 {
        ALPHA / self.0
    }
}

/// A 95% interval for a mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    fn around(middle: f64, radius: f64) -> Self {
        Self { low: middle - radius, high: middle + radius }
    }

    pub fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    /// The side of 0 on which all of it lies, or `Equal` if it holds 0.
    pub fn side(self) -> std::cmp::Ordering {
        (self.low > 0.0).cmp(&(self.high < 0.0))
    }
}

/// A running mean and variance, by Welford's recurrence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: usize,
    /// How many values are not 0.
    pub differing: usize,
    mean: f64,
    /// Σ(x − mean)²
    spread: f64,
}

impl Moments {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value));
        moments
    }

    pub fn push(&mut self, value: f64) {
        self.count += 1;
        self.differing += usize::from(value != 0.0);
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.spread += step * (value - self.mean);
    }

    /// `None` of no values.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    pub fn variance(&self) -> f64 {
        self.spread / (self.count - 1) as f64
    }

    /// Σ(x − c)² for a point c at `distance` from the mean.
    fn squares_about(&self, distance: f64) -> f64 {
        self.spread + self.count as f64 * distance * distance
    }
}

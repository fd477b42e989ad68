//! The size of a change, and the size below which it does not matter.

use std::str::FromStr;

use anyhow::Context;
use serde::Serialize;

use crate::analysis::Scale;
use crate::analysis::scale::fraction_of_log;
use crate::analysis::stats::Interval;
use crate::model::Objective;

/// How far the measure moved, as a fraction of the baseline's figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Change {
    /// In the direction of the score: 0.05 is 5% higher, which is worse when minimising. `None` if
    /// no case has a ratio, or the baseline's figure is 0.
    pub change: Option<f64>,
    /// The low and high ends of its 95% interval. `None` if there are too few cases for one.
    pub interval: Option<[f64; 2]>,
    /// The same two, turned so that more is better.
    pub gain: Option<f64>,
    pub gain_interval: Option<[f64; 2]>,
}

impl Change {
    /// From the mean of some cases' gains, its interval, and the mean of their units.
    pub(super) fn new(scale: &Scale, mean: Option<f64>, ends: Option<Interval>, unit: f64) -> Self {
        let towards = |objective: Objective| {
            let convert = |gain: f64| {
                let change = objective.towards_score(gain);
                let is_log = scale.measure().is_ratio();
                // Adding 0 turns -0 into 0.
                if is_log { fraction_of_log(change) } else { change / unit + 0.0 }
            };
            let ends = ends.map(|ends| [ends.low, ends.high].map(convert));
            let ends = ends.filter(|ends| ends.iter().all(|end| end.is_finite()));
            let mean = mean.map(convert).filter(|mean| mean.is_finite());
            (mean, ends.map(|[a, b]| [a.min(b), a.max(b)]))
        };
        let (change, interval) = towards(scale.objective());
        let (gain, gain_interval) = towards(Objective::Max);
        Self { change, interval, gain, gain_interval }
    }

    /// Whether the interval lies wholly on one side of 0.
    pub fn is_clear(&self) -> bool {
        self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }

    /// The largest change, either way, that the interval allows.
    pub(super) fn reach(&self) -> Option<f64> {
        let ends = [self.interval?, self.gain_interval?];
        ends.as_flattened().iter().map(|end| end.abs()).reduce(f64::max)
    }
}

/// The size, as a fraction, below which a change is of no interest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(pub f64);

impl FromStr for Tolerance {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let text = text.trim().trim_start_matches('±');
        let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        let fraction = number.trim().parse::<f64>().ok().map(|number| number / whole);
        let fraction = fraction.filter(|&fraction| fraction > 0.0 && fraction < 1.0);
        fraction.map(Self).context("write a percentage above 0 and below 100, such as 2% or 0.5%")
    }
}

//! What became of one case between two runs.

use std::cmp::Ordering::{self, Equal};

use crate::model::{CaseResult, Objective};

/// How the scores of one case differ, whatever the measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The log of the ratio of the scores' sizes, turned so that more is better.
    Gain(f64),
    /// Both are accepted, but one score is 0 or their signs differ. `Greater` is a win.
    NoRatio(Ordering),
    NewFailure,
    FixedFailure,
    BothFailed,
}

impl Outcome {
    pub fn of(objective: Objective, baseline: &CaseResult, candidate: &CaseResult) -> Self {
        match (baseline.is_accepted(), candidate.is_accepted()) {
            (true, true) => {}
            (true, false) => return Self::NewFailure,
            (false, true) => return Self::FixedFailure,
            (false, false) => return Self::BothFailed,
        }
        let (before, after) = (baseline.score.value(), candidate.score.value());
        let has_ratio = before.min(after) > 0.0 || before.max(after) < 0.0;
        match objective.rank(candidate.score, baseline.score) {
            Equal => Self::Gain(0.0),
            order if !has_ratio => Self::NoRatio(order),
            // Two 64-bit scores can differ by less than an `f64` shows.
            order => {
                let size = (after.abs().ln() - before.abs().ln()).abs().max(f64::EPSILON);
                Self::Gain(size * f64::from(order as i8))
            }
        }
    }

    pub fn gain(self) -> Option<f64> {
        if let Self::Gain(gain) = self { Some(gain) } else { None }
    }
}

/// One case of a comparison, as a measure sees it. More is better in every figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub outcome: Outcome,
    /// What the tests average. Only the geometric measure leaves cases without one.
    pub gain: Option<f64>,
    /// The size of the baseline's figure, by which a mean gain becomes a fraction.
    pub unit: f64,
    /// The difference of the scores. A failure loses the whole of the other side's score.
    pub points: f64,
}

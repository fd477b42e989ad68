//! What became of each case, and the verdict that follows from all of them.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

use serde::Serialize;

use crate::analysis::stats::Interval;
use crate::model::{CaseResult, Objective};
use crate::util::text::percent;

/// Whether the candidate beats the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    Better,
    Worse,
    Unclear,
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["better", "worse", "unclear"][*self as usize])
    }
}

/// What became of one case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The log of the ratio of the scores, turned so that more is better.
    Gain(f64),
    /// Both are accepted, but a score of 0 or below has no log. `Greater` is a win.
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
        match objective.rank(candidate.score, baseline.score) {
            Equal => Self::Gain(0.0),
            order if before <= 0.0 || after <= 0.0 => Self::NoRatio(order),
            // Two 64-bit scores can differ by less than an `f64` shows.
            order => {
                let size = (after.ln() - before.ln()).abs().max(f64::EPSILON);
                Self::Gain(size * f64::from(order as i8))
            }
        }
    }

    pub fn gain(self) -> Option<f64> {
        if let Self::Gain(gain) = self { Some(gain) } else { None }
    }
}

/// How many cases had each outcome. Wins, ties and losses are among those that both sides passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub cases: usize,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub wins_without_ratio: usize,
    pub losses_without_ratio: usize,
    pub new_failures: usize,
    pub fixed_failures: usize,
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        self.cases += 1;
        match outcome {
            Outcome::Gain(gain) => {
                self.wins += usize::from(gain > 0.0);
                self.ties += usize::from(gain == 0.0);
                self.losses += usize::from(gain < 0.0);
            }
            Outcome::NoRatio(Greater) => {
                self.wins += 1;
                self.wins_without_ratio += 1;
            }
            Outcome::NoRatio(_) => {
                self.losses += 1;
                self.losses_without_ratio += 1;
            }
            Outcome::NewFailure => self.new_failures += 1,
            Outcome::FixedFailure => self.fixed_failures += 1,
            Outcome::BothFailed => {}
        }
    }

    /// Joins what the log ratios say, their `mean` and its proven `side`, with a sign test of the
    /// cases that have none. Leaving a case out of the mean must never flatter either side.
    pub fn conclude(
        &self,
        mean: Option<f64>,
        side: Ordering,
        sign_test: fn(usize, usize) -> Ordering,
    ) -> Conclusion {
        let ups = self.fixed_failures + self.wins_without_ratio;
        let downs = self.new_failures + self.losses_without_ratio;
        let without_ratio = self.wins_without_ratio.cmp(&self.losses_without_ratio);
        let leaning = match (side, sign_test(ups, downs)) {
            (_, Less) if self.new_failures > self.fixed_failures => Less,
            (Equal, Greater) if mean.is_none_or(|mean| mean >= 0.0) => Greater,
            (Equal, Less) if mean.is_none_or(|mean| mean <= 0.0) => Less,
            (side, signs) if side == signs.reverse() || side == without_ratio.reverse() => Equal,
            (side, _) => side,
        };
        match leaning {
            Greater if self.new_failures == 0 => Conclusion::Better,
            Less => Conclusion::Worse,
            _ => Conclusion::Unclear,
        }
    }
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        outcomes.into_iter().for_each(|outcome| tally.add(outcome));
        tally
    }
}

/// The change in the geometric mean of the score, as a fraction: 0.05 is 5% higher, which is worse
/// when minimising.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Change {
    /// `None` if no case has a ratio.
    pub change: Option<f64>,
    /// The low and high ends of its 95% interval. `None` if there are too few cases for one.
    pub interval: Option<[f64; 2]>,
}

impl Change {
    pub(super) fn new(objective: Objective, mean: Option<f64>, interval: Option<Interval>) -> Self {
        let fraction = |gain| fraction(objective, gain);
        let ends = interval.map(|interval| [interval.low, interval.high].map(fraction));
        Self { change: mean.map(fraction), interval: ends.map(|[a, b]| [a.min(b), a.max(b)]) }
    }

    /// `+1.20%`, or `-`.
    pub fn estimate_text(&self) -> String {
        self.change.map_or("-".into(), percent)
    }

    /// `-0.30% to +2.72%`, or `-`.
    pub fn interval_text(&self) -> String {
        let text = |[low, high]: [f64; 2]| format!("{} to {}", percent(low), percent(high));
        self.interval.map_or("-".into(), text)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.interval {
            Some(_) => write!(f, "{} ({})", self.estimate_text(), self.interval_text()),
            None => f.write_str(&self.estimate_text()),
        }
    }
}

/// The change in the score that a gain stands for. It is finite, since JSON has no infinity.
pub fn fraction(objective: Objective, gain: f64) -> f64 {
    let log = if objective == Objective::Max { gain } else { -gain };
    // Adding 0 turns -0 into 0.
    log.min(700.0).exp_m1() + 0.0
}

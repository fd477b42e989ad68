//! Counting what became of the cases, and the verdict that follows.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

use serde::Serialize;

use crate::analysis::outcome::{Difference, Outcome};
use crate::model::Measure;
use crate::model::measure::COLLAPSE;

/// When the ratios and the cases without one disagree, one side must weigh this many times the other.
const MARGIN: f64 = 2.0;

/// Whether the candidate beats the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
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

/// How many cases had each outcome. Wins, ties and losses are among those that both sides passed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub cases: usize,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub new_failures: usize,
    pub fixed_failures: usize,
    wins_without_ratio: usize,
    losses_without_ratio: usize,
    /// Sums over the cases.
    gain: f64,
    unit: f64,
    points: f64,
    points_without_ratio: f64,
}

impl Tally {
    pub fn add(&mut self, difference: &Difference) {
        self.cases += 1;
        self.gain += difference.gain.unwrap_or_default();
        self.unit += difference.unit;
        self.points += difference.points;
        match difference.outcome {
            Outcome::Gain(gain) => {
                self.wins += usize::from(gain > 0.0);
                self.ties += usize::from(gain == 0.0);
                self.losses += usize::from(gain < 0.0);
            }
            Outcome::NoRatio(order) => {
                self.points_without_ratio += difference.points;
                self.wins += usize::from(order == Greater);
                self.losses += usize::from(order == Less);
                self.wins_without_ratio += usize::from(order == Greater);
                self.losses_without_ratio += usize::from(order == Less);
            }
            Outcome::NewFailure => self.new_failures += 1,
            Outcome::FixedFailure => self.fixed_failures += 1,
            Outcome::BothFailed => {}
        }
    }

    /// The mean size of the baseline's figures.
    pub(super) fn unit(&self) -> f64 {
        self.unit / self.cases as f64
    }

    /// The share of the cases that changed, but are not in the measure's mean.
    pub(super) fn left_out(&self, measure: Measure) -> f64 {
        let changed = if measure == Measure::Geometric { self.ups() + self.downs() } else { 0 };
        changed as f64 / self.cases as f64
    }

    /// The verdict, given the `side` of 0 on which the mean gain is proven to lie.
    pub(super) fn conclude(
        &self,
        measure: Measure,
        side: Ordering,
        sign_test: fn(usize, usize) -> Ordering,
    ) -> Conclusion {
        let leaning = if measure == Measure::Geometric && self.ups() + self.downs() > 0 {
            self.weigh(side, sign_test(self.ups(), self.downs()))
        } else {
            side
        };
        match leaning {
            Greater if self.new_failures == 0 => Conclusion::Better,
            Less => Conclusion::Worse,
            _ => Conclusion::Unclear,
        }
    }

    fn ups(&self) -> usize {
        self.fixed_failures + self.wins_without_ratio
    }

    fn downs(&self) -> usize {
        self.new_failures + self.losses_without_ratio
    }

    /// Joins what the log ratios say with the `signs` of the cases that have none. Leaving a case
    /// out of the mean must never flatter either side.
    fn weigh(&self, side: Ordering, signs: Ordering) -> Ordering {
        if signs == Less && self.new_failures > self.fixed_failures {
            return Less;
        }
        let failures = self.fixed_failures as f64 - self.new_failures as f64;
        let zeros = self.wins_without_ratio as f64 - self.losses_without_ratio as f64;

        // Each such case is worth one whole score. Counting alone could outvote a collapse.
        let way = f64::from(signs as i8);
        let outweighs_ratios = (failures + zeros) * way > -MARGIN * self.gain * way;
        let rests_on_zeros = zeros * way > 0.0 || self.points_without_ratio * way < 0.0;
        if signs != Equal && outweighs_ratios && !(rests_on_zeros && self.points * way < 0.0) {
            return signs;
        }

        // The other way round this would be "worse", and two runs cannot each be worse.
        if signs == Greater && side == Less && self.fixed_failures > self.new_failures {
            return Equal;
        }

        // Here a fall to 0 is taken at its worst, as a collapse.
        let way = f64::from(side as i8);
        let against = (-failures * way).max(0.0) + (-zeros * way).max(0.0) * COLLAPSE.ln();
        let loses_points = self.points_without_ratio * way < 0.0 && self.points * way < 0.0;
        if self.gain * way > MARGIN * against && !loses_points { side } else { Equal }
    }
}

impl<'a> FromIterator<&'a Difference> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Difference>>(differences: I) -> Self {
        let mut tally = Self::default();
        for difference in differences {
            tally.add(difference);
        }
        tally
    }
}

//! Counting what became of the cases, and the verdict that follows.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

use serde::Serialize;

use super::change::Change;
use crate::analysis::outcome::{Difference, Outcome};
use crate::model::{COLLAPSE, Measure};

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

/// What a test found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestResult {
    pub verdict: Conclusion,
    pub change: Change,
    pub within_tolerance: bool,
    /// Of the cases that it had taken in.
    pub tally: Tally,
}

impl Tally {
    pub(super) fn of<'a>(cases: impl IntoIterator<Item = &'a Difference>) -> Self {
        let mut tally = Self::default();
        cases.into_iter().for_each(|difference| tally.add(difference));
        tally
    }

    pub(super) fn add(&mut self, difference: &Difference) {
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
        let changed = if measure.is_ratio() { self.ups() + self.downs() } else { 0 };
        changed as f64 / self.cases as f64
    }

    /// The verdict, given the `side` of 0 on which the mean gain is proven to lie.
    pub(super) fn conclude(
        &self,
        measure: Measure,
        side: Ordering,
        sign_test: impl Fn(usize, usize) -> Ordering,
    ) -> Conclusion {
        let leaning = if measure.is_ratio() && self.ups() + self.downs() > 0 {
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

    /// Joins the test of the log ratios, which proved `side`, with the sign test of the cases that
    /// have no ratio, which proved `signs`. Leaving a case out of the mean must never flatter a run.
    ///
    /// Let G be the sum of the log ratios, F the fixed failures less the new ones, and Z the wins
    /// less the losses that lack a ratio for a score of 0 or a change of sign. P is the points gained
    /// on all cases, and P₀ those on the cases of Z. Take s = ±1 for `signs`, r = ±1 for `side`,
    /// x⁺ = max(x, 0), and M = [`MARGIN`]. The first rule that applies decides:
    ///
    /// 1. s = −1 and F < 0: worse. No score makes up for failing clearly more often.
    /// 2. s·(F + Z) > −M·s·G: s. Each case without a ratio counts as one whole score, a log ratio of
    ///    about 1. The sign test knows no sizes, so alone it would let many small wins hide a few
    ///    large losses.
    /// 3. s = +1, r = −1 and F > 0: unclear. With the runs swapped rule 1 says "worse", and two runs
    ///    cannot each be worse than the other.
    /// 4. r·G > M·((−r·F)⁺ + (−r·Z)⁺·ln [`COLLAPSE`]): r. Only what speaks against the ratios is
    ///    counted, and a fall to 0 at its worst.
    /// 5. Unclear.
    ///
    /// A step from 0 may be one point or a million, so points can veto. Rule 2 does not apply if
    /// s·P < 0 while s·Z > 0 or s·P₀ < 0, nor rule 4 if r·P < 0 and r·P₀ < 0.
    ///
    /// Every answer but "unclear" is a side that one of the two tests has proved. So these rules
    /// only withhold, and the rate of false verdicts is at most the sum of the tests' levels.
    fn weigh(&self, side: Ordering, signs: Ordering) -> Ordering {
        let net_fixed = self.fixed_failures as f64 - self.new_failures as f64;
        let net_zeros = self.wins_without_ratio as f64 - self.losses_without_ratio as f64;
        if signs == Less && net_fixed < 0.0 {
            return Less;
        }

        let s = f64::from(signs as i8);
        let outweighs_ratios = s * (net_fixed + net_zeros) > -MARGIN * s * self.gain;
        let rests_on_zeros = s * net_zeros > 0.0 || s * self.points_without_ratio < 0.0;
        let is_vetoed = rests_on_zeros && s * self.points < 0.0;
        if signs != Equal && outweighs_ratios && !is_vetoed {
            return signs;
        }

        if signs == Greater && side == Less && net_fixed > 0.0 {
            return Equal;
        }

        let r = f64::from(side as i8);
        let against = (-r * net_fixed).max(0.0) + (-r * net_zeros).max(0.0) * COLLAPSE.ln();
        let is_vetoed = r * self.points_without_ratio < 0.0 && r * self.points < 0.0;
        if r * self.gain > MARGIN * against && !is_vetoed { side } else { Equal }
    }
}

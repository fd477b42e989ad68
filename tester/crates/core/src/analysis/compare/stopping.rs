//! The sequential test of a comparison, and the rule by which it ends a run.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::f64::consts::LN_10;

use super::change::Change;
use super::tally::{Conclusion, Tally, TestResult};
use crate::analysis::Scale;
use crate::analysis::outcome::{Difference, Outcome};
use crate::analysis::stats::{Interval, Sequential, Tests, signs};
use crate::model::{Objective, Run};

/// What has not been seen in n cases may still happen in 3 of them (the rule of three).
const UNSEEN: f64 = 3.0;
/// From this many pairs that differ, the sample is trusted to hold the collapses that matter.
const GUARDED_PAIRS: usize = 100;
/// The candidate may collapse where no earlier run did, so a small gain must show this many times.
const STEADY_PAIRS: f64 = 34.5;

/// When a run may end early. It is fixed before the first result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StopRule {
    /// The log of the factor by which a score of this problem sometimes falls.
    pub collapse: f64,
    /// The run also ends once the change is known to be smaller than this fraction.
    pub tolerance: Option<f64>,
    pub tests: Tests,
}

impl Default for StopRule {
    fn default() -> Self {
        Self { collapse: LN_10, tolerance: None, tests: Tests::ONE }
    }
}

impl StopRule {
    /// Sizes a collapse by how far the baseline's worst 1% of cases fall below its median, up to
    /// tenfold. A hard case lowers the score alone, and another run's luck the ratio alone; a
    /// collapse lowers both.
    pub fn new(scale: &Scale, baseline: &Run, tolerance: Option<f64>) -> Self {
        let ratios = baseline.accepted().map(|result| scale.bests().ratio(result).ln());
        let scores = baseline.accepted().map(|result| {
            let score = result.score.value();
            let grows_with_merit = (scale.objective() == Objective::Max) == (score >= 0.0);
            if grows_with_merit { score.abs().ln() } else { -score.abs().ln() }
        });
        let collapse = fall(ratios.collect()).min(fall(scores.collect()));
        Self { collapse, tolerance, tests: Tests::ONE }
    }

    /// Whether the change in `bounds` is too small to matter. A new failure always matters.
    pub(super) fn tolerates(
        &self,
        scale: &Scale,
        tally: &Tally,
        bounds: impl FnOnce() -> Option<Interval>,
    ) -> bool {
        let Some(tolerance) = self.tolerance else { return false };
        // Enough cases to have met a change that doubles a few scores and leaves the rest alone.
        let needed = (2.0 / tolerance).clamp(30.0, GUARDED_PAIRS as f64);
        if tally.new_failures > 0 || (tally.cases as f64) < needed {
            return false;
        }
        let reach = Change::new(scale, None, bounds(), tally.unit()).reach();
        reach.is_some_and(|reach| reach + tally.left_out(scale.measure()) < tolerance)
    }
}

fn fall(mut logs: Vec<f64>) -> f64 {
    logs.sort_unstable_by(f64::total_cmp);
    let Some(median) = logs.get(logs.len() / 2) else { return LN_10 };
    // `min` also covers the infinite logs of scores of 0.
    (median - logs[logs.len() / 100]).min(LN_10)
}

/// The test of cases that come in an order fixed beforehand.
#[derive(Clone, Debug, Default)]
pub(crate) struct StoppingTest {
    pub scale: Scale,
    pub rule: StopRule,
    pub tally: Tally,
    /// The first answer that more seeds were not needed for. It is `Unclear` only if the change is
    /// within the tolerance.
    pub settled: Option<TestResult>,
    gains: Sequential,
    /// Σ|gain|
    sizes: f64,
    /// Whether some case has newly failed, even one whose turn has not come.
    has_new_failure: bool,
}

impl StoppingTest {
    pub fn new(scale: &Scale, rule: StopRule) -> Self {
        Self { scale: scale.clone(), rule, ..Self::default() }
    }

    /// Of the cases that came `out_of_turn`, only new failures count.
    pub fn replay<'a>(
        mut self,
        cases: impl Iterator<Item = &'a Difference>,
        out_of_turn: &[Difference],
    ) -> Self {
        out_of_turn.iter().for_each(|difference| self.foresee(difference));
        cases.for_each(|difference| self.push(difference));
        self
    }

    /// Takes in the next case.
    pub fn push(&mut self, difference: &Difference) {
        self.foresee(difference);
        self.tally.add(difference);
        if let Some(gain) = difference.gain {
            self.gains.push(gain);
            self.sizes += gain.abs();
        }
        if self.settled.is_some() {
            return;
        }
        let tests = self.rule.tests;
        let side = match self.gains.side(tests) {
            Greater if self.with_unseen().low > 0.0 => Greater,
            Less if self.with_unseen().high < 0.0 => Less,
            _ => Equal,
        };
        let sign_test = |ups, downs| signs::sequential(ups, downs, tests);
        let verdict = match self.tally.conclude(self.scale.measure(), side, sign_test) {
            Conclusion::Better if self.has_new_failure => Conclusion::Unclear,
            verdict => verdict,
        };
        let within_tolerance = self.is_within_tolerance();
        if verdict != Conclusion::Unclear || within_tolerance {
            self.settled = Some(TestResult { verdict, within_tolerance, ..self.undecided() });
        }
    }

    /// Hears of a case out of turn. After a new failure, only "worse" stays settled.
    pub fn foresee(&mut self, difference: &Difference) {
        if difference.outcome == Outcome::NewFailure {
            self.has_new_failure = true;
            self.settled.take_if(|settled| settled.verdict != Conclusion::Worse);
        }
    }

    /// The cases so far, with no verdict.
    pub fn undecided(&self) -> TestResult {
        let change = self.change();
        TestResult {
            verdict: Conclusion::Unclear,
            change,
            within_tolerance: false,
            tally: self.tally,
        }
    }

    pub fn change(&self) -> Change {
        let mean = self.gains.moments.mean().unwrap_or_default();
        let mut unseen = self.with_unseen();
        if mean < 0.0 {
            // The extra caution about a gain would only make a loss look larger.
            unseen.low = mean - (unseen.high - mean);
        }
        let interval = self.gains.interval(self.rule.tests);
        let interval = interval.map(|it| it.including(unseen.low).including(unseen.high));
        Change::new(&self.scale, self.gains.moments.mean(), interval, self.tally.unit())
    }

    pub fn is_within_tolerance(&self) -> bool {
        let bounds = || {
            let Interval { low, high } = self.with_unseen();
            Some(self.gains.bounds(self.rule.tests)?.including(low).including(high))
        };
        !self.has_new_failure && self.rule.tolerates(&self.scale, &self.tally, bounds)
    }

    /// The mean as it would be after a few collapses of the candidate, and of the baseline.
    fn with_unseen(&self) -> Interval {
        let moments = &self.gains.moments;
        let mean = moments.mean().unwrap_or_default();
        if moments.differing >= GUARDED_PAIRS {
            return Interval { low: mean, high: mean };
        }
        let known = UNSEEN * self.rule.collapse * self.tally.unit();
        let steady = STEADY_PAIRS * self.sizes / moments.differing.max(1) as f64;
        let unknown = steady.min(UNSEEN * LN_10 * self.tally.unit());
        let count = moments.count.max(1) as f64;
        Interval { low: mean - known.max(unknown) / count, high: mean + known / count }
    }
}

//! The two tests: one for a finished run, and one for a run that was stopped for what it showed.

use std::cmp::Ordering;

use serde::Serialize;

use super::change::Change;
use super::stopping::{StopRule, StoppingTest};
use super::tally::{Conclusion, Tally};
use crate::analysis::Scale;
use crate::analysis::outcome::Difference;
use crate::analysis::stats::{
    Interval, MIN_DIFFERING, Moments, bootstrap_interval, bootstrap_side, signs,
};

/// Where the intervals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Bootstrap,
    /// For a run that was stopped because of what it showed.
    Sequential,
}

/// Some cases of a comparison, which can be gone through again with no copy.
pub(super) trait Differences<'a>: Iterator<Item = &'a Difference> + Clone {}

impl<'a, T: Iterator<Item = &'a Difference> + Clone> Differences<'a> for T {}

pub(super) struct TestResult {
    pub verdict: Conclusion,
    pub change: Change,
    pub within_tolerance: bool,
    /// Of the cases that counted.
    pub tally: Tally,
}

impl Method {
    /// Of the cases that came `out_of_turn`, only new failures count.
    pub(super) fn test<'a>(
        self,
        scale: &Scale,
        rule: StopRule,
        cases: impl Differences<'a>,
        out_of_turn: &[Difference],
    ) -> TestResult {
        match self {
            Self::Bootstrap => fixed(scale, rule, cases),
            Self::Sequential => {
                let test = replay(scale, rule, cases, out_of_turn);
                let settled = test.settled;
                TestResult {
                    verdict: settled.map_or(Conclusion::Unclear, |settled| settled.verdict),
                    change: settled.map_or_else(|| test.change(), |settled| settled.change),
                    within_tolerance: settled.is_some_and(|settled| settled.within_tolerance),
                    tally: test.tally,
                }
            }
        }
    }
}

fn fixed<'a>(scale: &Scale, rule: StopRule, cases: impl Differences<'a>) -> TestResult {
    let gains = Vec::from_iter(gains(cases.clone()));
    let moments = Moments::of(&gains);
    let tally: Tally = cases.clone().collect();
    let has_enough = moments.differing() >= MIN_DIFFERING;
    let interval = has_enough.then(|| bootstrap_interval(&gains)).flatten();
    let side = interval.map_or(Ordering::Equal, Interval::side);
    let verdict = conclude(scale, &tally, side);
    let within_tolerance = match interval {
        Some(_) => rule.tolerates(scale, &tally, || interval),
        // Nearly all are ties, and only the sequential test bounds the change in those.
        None => rule.tolerance.is_some() && replay(scale, rule, cases, &[]).is_within_tolerance(),
    };
    let change = Change::new(scale, moments.mean(), interval, tally.unit());
    TestResult { verdict, change, within_tolerance, tally }
}

/// The verdict of the fixed test alone, which costs far less than its interval.
pub(super) fn conclusion(scale: &Scale, cases: &[Difference]) -> Conclusion {
    let gains = Vec::from_iter(gains(cases.iter()));
    let has_enough = Moments::of(&gains).differing() >= MIN_DIFFERING;
    let side = if has_enough { bootstrap_side(&gains) } else { Ordering::Equal };
    conclude(scale, &cases.iter().collect(), side)
}

fn conclude(scale: &Scale, tally: &Tally, side: Ordering) -> Conclusion {
    // One flaky solver passes every case and then fails every case at most once in 4ⁿ trials.
    let is_broken = tally.new_failures == tally.cases && tally.cases >= 3;
    if is_broken { Conclusion::Worse } else { tally.conclude(scale.measure(), side, signs::fixed) }
}

fn replay<'a>(
    scale: &Scale,
    rule: StopRule,
    cases: impl Differences<'a>,
    late: &[Difference],
) -> StoppingTest {
    let mut test = StoppingTest::new(scale, rule);
    for difference in late {
        test.foresee(difference);
    }
    for difference in cases {
        test.push(difference);
    }
    test
}

pub(super) fn gains<'a>(cases: impl Differences<'a>) -> impl Iterator<Item = f64> {
    cases.filter_map(|difference| difference.gain)
}

//! The test for a run whose seeds were fixed beforehand.

use std::cmp::Ordering;

use super::change::Change;
use super::stopping::{StopRule, StoppingTest};
use super::tally::{Conclusion, Tally, TestResult};
use crate::analysis::Scale;
use crate::analysis::outcome::Difference;
use crate::analysis::stats::{
    Interval, MIN_DIFFERING, Moments, Tests, bootstrap_interval_among, bootstrap_side, signs,
};

pub(super) fn test<'a>(
    scale: &Scale,
    rule: StopRule,
    cases: impl Iterator<Item = &'a Difference> + Clone,
) -> TestResult {
    let gains = Vec::from_iter(cases.clone().filter_map(|case| case.gain));
    let moments = Moments::of(gains.iter().copied());
    let tally = Tally::of(cases.clone());
    let has_enough = moments.differing >= MIN_DIFFERING;
    let interval = has_enough.then(|| bootstrap_interval_among(&gains, rule.tests)).flatten();
    let side = interval.map_or(Ordering::Equal, Interval::side);
    let verdict = conclude(scale, &tally, side, rule.tests);
    let replayed = || StoppingTest::new(scale, rule).replay(cases, &[]);
    let within_tolerance = match interval {
        Some(_) => rule.tolerates(scale, &tally, || interval),
        // Nearly all are ties, and only the sequential test bounds the change in those.
        None => rule.tolerance.is_some() && replayed().is_within_tolerance(),
    };
    let change = Change::new(scale, moments.mean(), interval, tally.unit());
    TestResult { verdict, change, within_tolerance, tally }
}

/// The verdict alone, which costs far less than the interval.
pub(super) fn conclusion(scale: &Scale, cases: &[Difference]) -> Conclusion {
    conclusion_among(scale, cases, Tests::ONE)
}

pub(super) fn conclusion_among(scale: &Scale, cases: &[Difference], tests: Tests) -> Conclusion {
    let gains = Vec::from_iter(cases.iter().filter_map(|case| case.gain));
    let has_enough = gains.iter().filter(|&&gain| gain != 0.0).count() >= MIN_DIFFERING;
    let side = if has_enough { bootstrap_side(&gains, tests) } else { Ordering::Equal };
    conclude(scale, &Tally::of(cases), side, tests)
}

fn conclude(scale: &Scale, tally: &Tally, side: Ordering, tests: Tests) -> Conclusion {
    // One flaky solver passes every case and then fails every case at most once in 4ⁿ trials.
    let is_broken = tally.new_failures == tally.cases && tally.cases >= 3;
    let sign_test = |ups, downs| signs::fixed(ups, downs, tests);
    if is_broken { Conclusion::Worse } else { tally.conclude(scale.measure(), side, sign_test) }
}

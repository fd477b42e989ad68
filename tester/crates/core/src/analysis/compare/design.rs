//! Which test suits two runs, and which of their pairs it may count.

use std::borrow::Cow;

use serde::Serialize;

use super::fixed;
use super::live::turn;
use super::pairs::Pair;
use super::stopping::{StopRule, StoppingTest};
use super::tally::{Conclusion, TestResult};
use super::wording::ComparisonWarning;
use crate::analysis::Scale;
use crate::analysis::outcome::Difference;
use crate::analysis::stats::Tests;
use crate::model::{Measure, Run};

/// Where the intervals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Bootstrap,
    /// For a run that was stopped because of what it showed.
    Sequential,
}

pub(super) struct TestDesign<'a> {
    pub method: Method,
    pub rule: StopRule,
    /// In the order that the test takes them.
    pub pairs: Cow<'a, [Pair<'a>]>,
    /// How many of them count. After a stop, the rest are only the cases that happened to be fast.
    pub in_turn: usize,
    /// How many of the planned seeds a stop has left without a pair.
    pub not_run: usize,
}

impl<'a> TestDesign<'a> {
    pub fn new(
        runs: [&Run; 2],
        pairs: &'a [Pair<'a>],
        scale: &Scale,
        tolerance: Option<f64>,
    ) -> Self {
        let [baseline, candidate] = runs;
        let gaps = [first_gap(baseline, candidate), first_gap(candidate, baseline)];
        // A stopped run is judged by the rule that stopped it.
        let ruling = if gaps[0].is_some() && gaps[1].is_none() { baseline } else { candidate };
        let info = ruling.stored.as_ref().map(|stored| &stored.info);
        let stop = ruling.conditions.stopped.as_ref();
        let asked = info.map_or(stop.and_then(|it| it.tolerance), |info| info.request.tolerance);
        let tolerance = tolerance.or(asked);
        let gap = gaps.into_iter().flatten().min();
        let rule = match info.map_or(stop.and_then(|it| it.collapse), |info| info.record.collapse) {
            Some(collapse) => StopRule { collapse, tolerance, ..StopRule::default() },
            None if gap.is_none() && tolerance.is_some() => {
                StopRule::new(scale, baseline, tolerance)
            }
            None => StopRule { tolerance, ..StopRule::default() },
        };
        let rule = StopRule { tests: Tests::after_extensions(extensions(runs)), ..rule };
        let Some(gap) = gap else {
            let in_turn = pairs.len();
            return Self {
                method: Method::Bootstrap,
                rule,
                pairs: pairs.into(),
                in_turn,
                not_run: 0,
            };
        };
        let mut pairs = pairs.to_vec();
        pairs.sort_by_cached_key(|pair| turn(pair.seed()));
        let in_turn = pairs.partition_point(|pair| turn(pair.seed()) < gap);
        let plan = ruling.conditions.cut_plan().or_else(|| baseline.conditions.cut_plan());
        let is_unpaired = |seed: &&u64| runs.iter().any(|run| run.get(**seed).is_none());
        let not_run = plan.unwrap_or_default().as_slice().iter().filter(is_unpaired).count();
        Self { method: Method::Sequential, rule, pairs: pairs.into(), in_turn, not_run }
    }

    pub fn differences(&self, scale: &Scale) -> Vec<Difference> {
        self.pairs.iter().map(|pair| scale.difference(pair.baseline, pair.candidate)).collect()
    }

    /// `cases` are the [`Self::differences`] in `scale`.
    pub fn test(&self, scale: &Scale, rule: StopRule, cases: &[Difference]) -> TestResult {
        let (counted, late) = cases.split_at(self.in_turn);
        if self.method == Method::Bootstrap {
            return fixed::test(scale, rule, counted.iter());
        }
        let test = StoppingTest::new(scale, rule).replay(counted.iter(), late);
        test.settled.unwrap_or_else(|| test.undecided())
    }

    /// If the user named no measure, those that give the opposite of `verdict`.
    pub fn other_measures(&self, scale: &Scale, verdict: Conclusion) -> Option<ComparisonWarning> {
        let (opposite, way) = match verdict {
            Conclusion::Better if !scale.is_named() => (Conclusion::Worse, -1.0),
            Conclusion::Worse if !scale.is_named() => (Conclusion::Better, 1.0),
            _ => return None,
        };
        let mut opposed = Vec::new();
        for measure in Measure::ALL.into_iter().filter(|&measure| measure != scale.measure()) {
            // The entrants of all stored runs take too long to read for a warning.
            let scale = match measure.needs_entrants() {
                true => Scale::from(scale.objective()).in_measure(measure),
                false => scale.in_measure(measure),
            };
            let counted = self.pairs[..self.in_turn].iter();
            let gains = counted.filter_map(|pair| scale.gain(pair.baseline, pair.candidate));
            if gains.sum::<f64>() * way > 0.0 {
                let rule = StopRule { tolerance: None, ..self.rule };
                let found = self.test(&scale, rule, &self.differences(&scale));
                if found.verdict == opposite {
                    opposed.push((measure, found.change.gain));
                }
            }
        }
        (!opposed.is_empty())
            .then_some(ComparisonWarning::OtherMeasures { verdict: opposite, gains: opposed })
    }
}

/// How many times one of the two has been extended since the other began. Each time, what the user
/// saw of them may have been the reason.
pub fn extensions(runs: [&Run; 2]) -> usize {
    let [one, other] = runs.map(|run| run.stored.as_ref().map(|stored| &stored.info.record));
    let times = [(one, other), (other, one)].map(|(own, other)| {
        let times = own.into_iter().flat_map(|own| &own.extended);
        times.filter(|&&time| other.is_none_or(|other| other.started < time)).count()
    });
    times[0].max(times[1])
}

/// The [`turn`] of the first seed that would have been paired with `other`, had `run` not been
/// stopped early.
fn first_gap(run: &Run, other: &Run) -> Option<u64> {
    let plan = run.conditions.cut_plan()?;
    let is_other_cut = other.conditions.cut_plan().is_some();
    let skipped = plan.as_slice().iter().copied().filter(|&seed| run.get(seed).is_none());
    skipped.filter(|&seed| is_other_cut || other.get(seed).is_some()).map(turn).min()
}

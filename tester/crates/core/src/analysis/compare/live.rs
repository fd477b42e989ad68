//! Comparing a run with a baseline while its results arrive.

use std::cmp::Ordering::Less;
use std::collections::{HashMap, HashSet};

use rand::{RngCore, SeedableRng};

use super::change::Change;
pub use super::design::extensions;
pub use super::stopping::StopRule;
use super::stopping::StoppingTest;
use super::tally::{Conclusion, Tally, TestResult};
use crate::analysis::Scale;
use crate::analysis::outcome::{Difference, Outcome};
use crate::analysis::progress::LiveVerdict;
pub use crate::analysis::stats::Tests;
use crate::model::{CaseResult, Run, same_case};
use crate::text::count;

/// The key by which a run that may stop early orders its seeds. It shuffles them, since cases may be
/// numbered by size or kind. Stored runs are read by it, so it must never change.
pub fn turn(seed: u64) -> u64 {
    rand_pcg::Pcg64Mcg::seed_from_u64(seed).next_u64()
}

/// Puts the seeds that `baseline` has first, each by its [`turn`]. Returns how many it lacks.
pub fn order(baseline: &Run, seeds: &mut [u64]) -> usize {
    seeds.sort_by_cached_key(|&seed| (baseline.get(seed).is_none(), turn(seed)));
    seeds.iter().filter(|&&seed| baseline.get(seed).is_none()).count()
}

/// Whether the candidate has failed, or scored under half as well as the baseline.
pub fn is_collapse(outcome: Outcome) -> bool {
    match outcome {
        Outcome::Gain(gain) => gain < -std::f64::consts::LN_2,
        outcome => matches!(outcome, Outcome::NewFailure | Outcome::NoRatio(Less)),
    }
}

/// A paired comparison that may be looked at after every result.
#[derive(Clone, Debug)]
pub struct LiveComparison {
    /// For each seed that is not paired yet: its place in the planned order, and what has arrived.
    awaited: HashMap<u64, (usize, [Option<CaseResult>; 2])>,
    /// In the planned order.
    differences: Vec<Option<Difference>>,
    pub(crate) test: StoppingTest,
    pub(crate) is_interleaved: bool,
    /// Those out of turn too.
    pub(crate) new_failures: usize,
    /// The seeds on which the candidate collapsed.
    collapses: HashSet<u64>,
    /// The first seed met whose case is not the baseline's. Nothing settles after one.
    pub(crate) mismatch: Option<u64>,
}

impl LiveComparison {
    /// `order` is the planned order of the seeds, fixed before the run. Those that the baseline
    /// lacks are passed over. `scale` knows the baseline, and not the candidate.
    pub fn against(scale: &Scale, baseline: &Run, order: &[u64]) -> Self {
        let seeds = Vec::from_iter(order.iter().copied().filter(|&it| baseline.get(it).is_some()));
        let mut live = Self { is_interleaved: false, ..Self::interleaved(scale, &seeds) };
        seeds.iter().filter_map(|&seed| baseline.get(seed)).for_each(|it| live.push_baseline(it));
        live
    }

    /// For a baseline whose results are still to come, through [`LiveComparison::push_baseline`].
    pub fn interleaved(scale: &Scale, order: &[u64]) -> Self {
        let mut awaited = HashMap::with_capacity(order.len());
        for &seed in order {
            let place = awaited.len();
            awaited.entry(seed).or_insert((place, [None, None]));
        }
        Self {
            differences: vec![None; awaited.len()],
            awaited,
            test: StoppingTest::new(scale, StopRule::default()),
            is_interleaved: true,
            new_failures: 0,
            collapses: HashSet::new(),
            mismatch: None,
        }
    }

    /// Call it before the first result.
    pub fn with_rule(mut self, rule: StopRule) -> Self {
        self.test.rule = rule;
        self
    }

    /// Takes a result of the candidate, in any order. The test sees it only once all that were
    /// planned before it have arrived, so fast cases cannot bias it.
    pub fn push(&mut self, result: &CaseResult) {
        self.take(1, result);
    }

    pub fn push_baseline(&mut self, result: &CaseResult) {
        self.take(0, result);
    }

    fn take(&mut self, side: usize, result: &CaseResult) {
        let Some((place, arrived)) = self.awaited.get_mut(&result.seed) else { return };
        let Some(other) = &arrived[1 - side] else {
            arrived[side].get_or_insert_with(|| result.clone());
            return;
        };
        if !same_case(other, result) {
            self.mismatch.get_or_insert(result.seed);
            return;
        }
        let pair = if side == 0 { [result, other] } else { [other, result] };
        let difference = self.test.scale.difference_beside(pair, [self.is_interleaved, true]);
        self.differences[*place] = Some(difference);
        self.awaited.remove(&result.seed);
        self.new_failures += usize::from(difference.outcome == Outcome::NewFailure);
        self.collapses.extend(is_collapse(difference.outcome).then_some(result.seed));
        self.test.foresee(&difference);
        while let Some(Some(next)) = self.differences.get(self.test.tally.cases) {
            self.test.push(next);
        }
    }

    /// The answer, once there is one. It then stays, but a new failure withdraws all except "worse".
    pub fn settled(&self) -> Option<TestResult> {
        self.test.settled.filter(|_| self.mismatch.is_none())
    }

    /// Whether the candidate has failed or collapsed on any of `seeds`, in turn or not.
    pub fn has_collapsed_on(&self, seeds: &[u64]) -> bool {
        seeds.iter().any(|seed| self.collapses.contains(seed))
    }

    pub fn verdict(&self) -> LiveVerdict {
        let change = self.test.change();
        let Tally { cases, wins, losses, .. } = self.test.tally;
        LiveVerdict {
            verdict: self.settled().map_or(Conclusion::Unclear, |settled| settled.verdict),
            gain: change.gain,
            gain_interval: change.gain_interval,
            pairs: cases,
            wins,
            losses,
            new_failures: self.new_failures,
            other_case: self.mismatch,
            text: self.status(change),
        }
    }

    /// One short line for the progress bar.
    fn status(&self, change: Change) -> String {
        if let Some(seed) = self.mismatch {
            return format!("seed {seed} is another case in the baseline");
        }
        let mut parts = Vec::new();
        parts.extend(self.settled().map(|settled| match settled.verdict {
            Conclusion::Unclear => "within tolerance".into(),
            verdict => verdict.to_string(),
        }));
        if self.new_failures > 0 {
            parts.push(count(self.new_failures, "new failure"));
        }
        parts.push(match change {
            _ if self.differences.is_empty() => "no seed in common with the baseline".into(),
            Change { gain: None, .. } => "no pairs yet".into(),
            change => format!("{change} on {}", count(self.test.tally.cases, "seed")),
        });
        parts.join(", ")
    }
}

//! Comparing a run with a baseline while its results arrive.

use std::collections::HashMap;

use rand::{RngCore, SeedableRng};
use serde::Serialize;

use super::outcome::{Change, Conclusion, Outcome, Tally};
use crate::analysis::stats::{Sequential, signs};
use crate::model::{CaseResult, Objective, Run, same_case};
use crate::util::text::count;

/// The key by which a run that may stop early orders its seeds. It shuffles them, since cases may be
/// numbered by size or kind. Stored runs are read by it, so it must never change.
pub fn turn(seed: u64) -> u64 {
    rand_pcg::Pcg64Mcg::seed_from_u64(seed).next_u64()
}

/// A verdict that more seeds are not needed for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Settled {
    /// `Better` or `Worse`.
    pub verdict: Conclusion,
    /// How many pairs the test had taken in.
    pub seeds: usize,
    /// The change over those pairs.
    #[serde(flatten)]
    pub change: Change,
}

/// The sequential test of outcomes that come in an order fixed beforehand.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    objective: Objective,
    gains: Sequential,
    tally: Tally,
    settled: Option<Settled>,
    /// Whether some case has newly failed, even one whose turn has not come.
    has_new_failure: bool,
}

impl Evidence {
    pub fn new(objective: Objective) -> Self {
        Self { objective, ..Self::default() }
    }

    /// Takes in the next outcome.
    pub fn push(&mut self, outcome: Outcome) {
        self.foresee(outcome);
        self.tally.add(outcome);
        if let Some(gain) = outcome.gain() {
            self.gains.push(gain);
        }
        if self.settled.is_none() {
            let verdict =
                self.tally.conclude(self.gains.mean(), self.gains.side(), signs::sequential);
            if verdict == Conclusion::Worse
                || verdict == Conclusion::Better && !self.has_new_failure
            {
                self.settled =
                    Some(Settled { verdict, seeds: self.tally.cases, change: self.change() });
            }
        }
    }

    /// Hears of an outcome out of turn. A new failure rules out "better", even once settled.
    pub fn foresee(&mut self, outcome: Outcome) {
        if outcome == Outcome::NewFailure {
            self.has_new_failure = true;
            self.settled.take_if(|settled| settled.verdict == Conclusion::Better);
        }
    }

    pub fn settled(&self) -> Option<Settled> {
        self.settled
    }

    pub fn change(&self) -> Change {
        Change::new(self.objective, self.gains.mean(), self.gains.interval())
    }
}

/// A paired comparison that may be looked at after every result.
#[derive(Clone, Debug)]
pub struct LiveComparison {
    /// The baseline's results, with their places in the planned order, for seeds yet to arrive.
    awaited: HashMap<u64, (usize, CaseResult)>,
    /// In the planned order.
    outcomes: Vec<Option<Outcome>>,
    evidence: Evidence,
    new_failures: usize,
    mismatch: Option<u64>,
}

impl LiveComparison {
    /// `order` is the planned order of the seeds, fixed before the run. Those that the baseline
    /// lacks are passed over.
    pub fn new(baseline: &Run, order: &[u64]) -> Self {
        let mut awaited = HashMap::new();
        for result in order.iter().filter_map(|&seed| baseline.get(seed)) {
            let place = awaited.len();
            awaited.entry(result.seed).or_insert_with(|| (place, result.clone()));
        }
        let (outcomes, evidence) = (vec![None; awaited.len()], Evidence::new(baseline.objective));
        Self { awaited, outcomes, evidence, new_failures: 0, mismatch: None }
    }

    /// Lets a small steady change settle after about 20 seeds rather than 100, at the risk of missing
    /// rare large changes the other way. For dropping trials whose winner is confirmed afterwards.
    /// Call it before the first result.
    pub fn eager(mut self) -> Self {
        self.evidence.gains = Sequential::eager();
        self
    }

    /// Takes a result, in any order. The test sees it only once all that were planned before it have
    /// arrived, so fast cases cannot bias it.
    pub fn push(&mut self, result: &CaseResult) {
        let Some((place, baseline)) = self.awaited.remove(&result.seed) else { return };
        if !same_case(&baseline, result) {
            self.mismatch.get_or_insert(result.seed);
            return;
        }
        let outcome = Outcome::of(self.evidence.objective, &baseline, result);
        self.outcomes[place] = Some(outcome);
        self.new_failures += usize::from(outcome == Outcome::NewFailure);
        self.evidence.foresee(outcome);
        while let Some(&Some(next)) = self.outcomes.get(self.evidence.tally.cases) {
            self.evidence.push(next);
        }
    }

    /// The verdict, once there is one. It then stays, except that a new failure withdraws "better".
    pub fn settled(&self) -> Option<Settled> {
        self.evidence.settled().filter(|_| self.mismatch.is_none())
    }

    /// The first seed met whose case is not the baseline's. Nothing settles after one.
    pub fn mismatch(&self) -> Option<u64> {
        self.mismatch
    }

    /// The change over the seeds that the test has seen, with its sequential interval.
    pub fn change(&self) -> Change {
        self.evidence.change()
    }

    /// One short line for the progress bar.
    pub fn status(&self) -> String {
        if let Some(seed) = self.mismatch {
            return format!("seed {seed} is another case in the baseline");
        }
        let mut parts = Vec::new();
        parts.extend(self.settled().map(|settled| settled.verdict.to_string()));
        if self.new_failures > 0 {
            parts.push(count(self.new_failures, "new failure"));
        }
        parts.push(match self.change() {
            _ if self.outcomes.is_empty() => "no seed in common with the baseline".into(),
            Change { change: None, .. } => "no pairs yet".into(),
            change => format!("{change} on {}", count(self.evidence.tally.cases, "seed")),
        });
        parts.join(", ")
    }
}

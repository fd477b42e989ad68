//! Whether one run beats another, and how several rank. `docs/compare.md` gives the method.

mod bands;
pub mod live;
mod outcome;

mod pairs;
mod ranking;

mod warnings;

use std::borrow::Cow;

use crate::analysis::stats::{Interval, Moments, bootstrap_interval, pairs_to_settle, signs};
use crate::model::{Bests, CaseResult, Filter, Objective, Run, Score, SeedList, Verdict};
use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

pub use self::bands::{Band, FeatureBands, ranges};
use self::live::{Evidence, turn};
pub use self::outcome::{Change, Conclusion, Outcome, Tally, fraction};
pub use self::pairs::{Pair, Paired};
pub use self::ranking::{Ranking, Standing};
pub use self::warnings::Caveat;
pub use crate::model::feature_names;

/// How many of the largest gains, and of the largest regressions, are kept.
const EXTREMES: usize = 5;

/// A candidate against a baseline, seed by seed. It is what `compare --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub verdict: Conclusion,
    #[serde(flatten)]
    pub change: Change,
    pub method: Method,
    /// If the change is unclear, about how many seeds in all would settle one of the size seen.
    pub seeds_to_settle: Option<u64>,
    pub objective: Objective,
    pub baseline: Overview,
    pub candidate: Overview,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// The seeds that both have and that pass the filter.
    pub pairs: usize,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub new_failures: Vec<Failure>,
    pub fixed_failures: Vec<Failure>,
    pub both_failed: Vec<u64>,
    /// Wins and losses that the change leaves out, since a score is 0 or below.
    pub without_ratio: Vec<u64>,
    pub gains: Vec<Extreme>,
    pub regressions: Vec<Extreme>,
    pub features: Vec<FeatureBands>,
    pub only_in_baseline: Vec<u64>,
    pub only_in_candidate: Vec<u64>,
    #[serde(serialize_with = "crate::util::text::as_texts")]
    pub warnings: Vec<Caveat>,
}

/// Where the intervals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Bootstrap,
    /// For a run that was stopped because of what it showed.
    Sequential,
}

/// The figures of a whole run, whichever of its seeds are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    pub label: String,
    pub cases: usize,
    pub failures: usize,
    /// Over accepted cases.
    pub mean_score: Option<f64>,
    /// The headline: the geometric mean of the ratio over accepted cases.
    pub ratio: Option<f64>,
}

impl Overview {
    pub fn new(run: &Run, bests: &Bests) -> Self {
        let scores: Vec<f64> = run.accepted().map(|result| result.score.value()).collect();
        Self {
            label: run.label.clone(),
            cases: run.results.len(),
            failures: run.results.len() - scores.len(),
            mean_score: (!scores.is_empty())
                .then(|| scores.iter().sum::<f64>() / scores.len() as f64),
            ratio: bests.mean_ratio(&run.results),
        }
    }
}

/// A case that one side failed.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub seed: u64,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

/// A case whose score changed much.
#[derive(Clone, Debug, Serialize)]
pub struct Extreme {
    pub seed: u64,
    pub baseline: Score,
    pub candidate: Score,
    /// As a fraction of the baseline's score.
    pub change: f64,
}

impl Comparison {
    /// `bests` serves only the headline ratios.
    pub fn new(baseline: &Run, candidate: &Run, filter: &Filter, bests: &Bests) -> Result<Self> {
        let Paired { pairs, only_in_baseline, only_in_candidate } =
            Paired::new(baseline, candidate, filter)?;
        let (objective, runs) = (baseline.objective, [baseline, candidate]);
        let tally: Tally = pairs.iter().map(|pair| pair.outcome).collect();
        let gap = [first_gap(baseline, candidate), first_gap(candidate, baseline)];
        let gap = gap.into_iter().flatten().min();
        let method = if gap.is_some() { Method::Sequential } else { Method::Bootstrap };
        let mut queue = Cow::from(&pairs);
        if gap.is_some() {
            queue.to_mut().sort_by_cached_key(|pair| turn(pair.seed()));
        }
        // Past the gap lie only the cases that happened to be fast.
        let in_turn = queue.partition_point(|pair| gap.is_none_or(|gap| turn(pair.seed()) < gap));
        let outcomes: Vec<Outcome> = queue.iter().map(|pair| pair.outcome).collect();
        let (verdict, change) = method.test(objective, &outcomes[..in_turn], &outcomes[in_turn..]);
        let holds_zero = change.interval.is_some_and(|[low, high]| low <= 0.0 && high >= 0.0);
        let bands = |feature: &&str| {
            let measure = |outcomes: &[Outcome]| method.test(objective, outcomes, &[]).1;
            FeatureBands::new(feature, &queue[..in_turn], measure)
        };
        let having =
            |wanted: fn(Outcome) -> bool| pairs.iter().filter(move |pair| wanted(pair.outcome));
        let failure = |result: &CaseResult| Failure {
            seed: result.seed,
            verdict: result.verdict,
            reason: result.reason.clone(),
        };
        Ok(Self {
            verdict,
            change,
            method,
            seeds_to_settle: pairs_to_settle(&gains(&outcomes[..in_turn]))
                .filter(|_| holds_zero && verdict == Conclusion::Unclear),
            objective,
            baseline: Overview::new(baseline, bests),
            candidate: Overview::new(candidate, bests),
            filter: (!filter.is_empty()).then(|| filter.to_string()),
            pairs: pairs.len(),
            wins: tally.wins,
            ties: tally.ties,
            losses: tally.losses,
            new_failures: having(|outcome| outcome == Outcome::NewFailure)
                .map(|pair| failure(pair.candidate))
                .collect(),
            fixed_failures: having(|outcome| outcome == Outcome::FixedFailure)
                .map(|pair| failure(pair.baseline))
                .collect(),
            both_failed: having(|outcome| outcome == Outcome::BothFailed).map(Pair::seed).collect(),
            without_ratio: having(|outcome| matches!(outcome, Outcome::NoRatio(_)))
                .map(Pair::seed)
                .collect(),
            gains: extremes(objective, &pairs, 1.0),
            regressions: extremes(objective, &pairs, -1.0),
            features: feature_names(&runs).par_iter().filter_map(bands).collect(),
            only_in_baseline,
            only_in_candidate,
            warnings: warnings::of_pair(runs, &pairs),
        })
    }

    /// What `--fail-if-worse` fails on: the verdict "worse", or any new failure.
    pub fn is_regression(&self) -> bool {
        self.verdict == Conclusion::Worse || !self.new_failures.is_empty()
    }
}

impl Method {
    /// Of the outcomes that came `out_of_turn`, only new failures count.
    fn test(
        self,
        objective: Objective,
        outcomes: &[Outcome],
        out_of_turn: &[Outcome],
    ) -> (Conclusion, Change) {
        if self == Self::Sequential {
            let mut evidence = Evidence::new(objective);
            out_of_turn.iter().for_each(|&outcome| evidence.foresee(outcome));
            outcomes.iter().for_each(|&outcome| evidence.push(outcome));
            let unsettled = (Conclusion::Unclear, evidence.change());
            return evidence
                .settled()
                .map_or(unsettled, |settled| (settled.verdict, settled.change));
        }
        let (gains, tally) = (gains(outcomes), outcomes.iter().copied().collect::<Tally>());
        let (mean, interval) = (Moments::of(&gains).mean(), bootstrap_interval(&gains));
        let side = interval.map_or(std::cmp::Ordering::Equal, Interval::side);
        // One flaky solver passes every case and then fails every case at most once in 4ⁿ trials.
        let is_broken = tally.new_failures == tally.cases && tally.cases >= 3;
        let verdict =
            if is_broken { Conclusion::Worse } else { tally.conclude(mean, side, signs::fixed) };
        (verdict, Change::new(objective, mean, interval))
    }
}

fn gains(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes.iter().filter_map(|outcome| outcome.gain()).collect()
}

/// The plan of a run that `--stop-early` ended.
fn cut_plan(run: &Run) -> Option<SeedList> {
    run.stored.as_ref().filter(|stored| stored.info.record.stopped_early)?.info.seed_list().ok()
}

/// The [`turn`] of the first seed that would have been paired with `other`, had `run` not been
/// stopped early.
fn first_gap(run: &Run, other: &Run) -> Option<u64> {
    let (plan, is_other_cut) = (cut_plan(run)?, cut_plan(other).is_some());
    let skipped = plan.as_slice().iter().copied().filter(|&seed| run.get(seed).is_none());
    skipped.filter(|&seed| is_other_cut || other.get(seed).is_some()).map(turn).min()
}

/// The largest gains if `direction` is 1, and the largest regressions if it is -1.
fn extremes(objective: Objective, pairs: &[Pair], direction: f64) -> Vec<Extreme> {
    let mut largest: Vec<(f64, &Pair)> = Vec::new();
    for pair in pairs {
        let size = pair.outcome.gain().unwrap_or(0.0) * direction;
        if size > 0.0 {
            largest.insert(largest.partition_point(|&(known, _)| known >= size), (size, pair));
            largest.truncate(EXTREMES);
        }
    }
    let extreme = |(size, pair): (f64, &Pair)| Extreme {
        seed: pair.seed(),
        baseline: pair.baseline.score,
        candidate: pair.candidate.score,
        change: fraction(objective, size * direction),
    };
    largest.into_iter().map(extreme).collect()
}

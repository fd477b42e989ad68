//! Whether one run beats another, and how several rank. `docs/compare.md` gives the method.

mod bands;
mod change;
mod evidence;
pub mod live;
mod method;
mod pairs;
mod qualifiers;
mod ranking;
pub mod speed;
mod tally;
mod trial;
mod warnings;
mod wording;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

pub use self::bands::{Band, FeatureBands, ranges, sizeable_ranges};
pub use self::change::{Change, Tolerance, fraction};
pub use self::evidence::StopRule;
pub use self::method::Method;
use self::method::{Finding, gains};
pub use self::pairs::{Pair, Paired, check_same_cases, check_same_judge, have_other_judges};
pub use self::qualifiers::Qualifier;
pub use self::ranking::{Overview, Ranking, Standing};
pub use self::tally::{Conclusion, Tally};
use self::trial::Trial;
pub use self::warnings::Caveat;
pub use self::wording::{direction, seeds_of};
use super::Scale;
use super::outcome::Difference;
pub use super::outcome::Outcome;
use super::stats::pairs_to_settle;
pub use crate::model::feature_names;
use crate::model::{CaseResult, Filter, Measure, Objective, Run, Score, Verdict, case_features};

/// How many of the largest gains, and of the largest regressions, are kept.
const EXTREMES: usize = 5;

/// A candidate against a baseline, seed by seed. It is what `compare --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub verdict: Conclusion,
    /// What differs beside the solver.
    #[serde(rename = "conditions", serialize_with = "crate::text::as_texts")]
    pub qualifiers: Vec<Qualifier>,
    /// Why the verdict is unclear, whatever the interval says.
    pub withheld: Option<Withheld>,
    /// How many of the planned seeds an early stop has left out.
    pub not_run: usize,
    pub measure: Measure,
    #[serde(flatten)]
    pub change: Change,
    pub method: Method,
    /// If the change is unclear, about how many seeds in all would settle one of the size seen.
    pub seeds_to_settle: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// Whether the change is known to be smaller than the tolerance, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_tolerance: Option<bool>,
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
    /// Wins and losses that a geometric mean leaves out, since a score is 0 or changes sign.
    pub without_ratio: Vec<u64>,
    /// Those that it takes by their sizes, since both scores are negative.
    #[serde(skip)]
    pub both_negative: Vec<u64>,
    pub gains: Vec<Extreme>,
    pub regressions: Vec<Extreme>,
    pub features: Vec<FeatureBands>,
    pub only_in_baseline: Vec<u64>,
    pub only_in_candidate: Vec<u64>,
    #[serde(serialize_with = "crate::text::as_texts")]
    pub warnings: Vec<Caveat>,
}

/// Why a difference is not the solvers'.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    /// Any run does better the second time on the seeds on which it did worst.
    PickedSeeds,
    SameSolver,
    /// The side that is ahead had more of the processor, by enough to explain it.
    Speed,
    /// The score follows the machine's speed so closely that its wandering could explain it.
    Wandering,
}

/// A case that one side failed.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub seed: u64,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

/// A case that both sides passed, and that moved the measure much.
#[derive(Clone, Debug, Serialize)]
pub struct Extreme {
    pub seed: u64,
    pub baseline: Score,
    pub candidate: Score,
    /// Of the score, as a fraction of the baseline's.
    pub change: Option<f64>,
    /// See [`Scale::gain_fraction`].
    pub gain: Option<f64>,
}

impl Comparison {
    /// With the tolerance that the candidate was run with, if any.
    pub fn new(baseline: &Run, candidate: &Run, filter: &Filter, scale: &Scale) -> Result<Self> {
        Self::with_tolerance(baseline, candidate, filter, scale, None)
    }

    pub fn with_tolerance(
        baseline: &Run,
        candidate: &Run,
        filter: &Filter,
        scale: &Scale,
        tolerance: Option<f64>,
    ) -> Result<Self> {
        let Paired { pairs, only_in_baseline, only_in_candidate } =
            Paired::new(baseline, candidate, filter)?;
        let runs = [baseline, candidate];
        let trial = Trial::new(runs, &pairs, scale, tolerance);
        let cases = trial.differences(scale);
        let tally: Tally = cases.iter().collect();
        let (counted, late) = cases.split_at(trial.in_turn);
        let mut found = trial.method.test(scale, trial.rule, counted, late);
        let rows = Vec::from_iter(pairs.iter().map(|pair| [pair.baseline, pair.candidate]));
        let mut qualifiers =
            qualifiers::of_run(baseline, candidate.stored.is_some() && candidate.commit.is_none());
        qualifiers.extend(qualifiers::of_run(candidate, false));
        qualifiers.extend(qualifiers::between(runs, &rows));
        drop(rows);
        let withheld = withheld(runs, &pairs, &tally, &found);
        if withheld.is_some() {
            found.verdict = Conclusion::Unclear;
            found.within_tolerance &= withheld != Some(Withheld::PickedSeeds);
        }
        let is_open = found.verdict == Conclusion::Unclear
            && !found.change.is_clear()
            && !found.within_tolerance
            && withheld.is_none()
            && tally.new_failures == 0;

        let bands = |feature: &&str| {
            let rule = StopRule { tolerance: None, ..trial.rule };
            let measure = |cases: &[Difference]| trial.method.test(scale, rule, cases, &[]).change;
            FeatureBands::new(feature, &trial.pairs, counted, measure)
        };
        let having = |wanted: Outcome| pairs.iter().filter(move |pair| pair.outcome == wanted);
        let failure = |result: &CaseResult| Failure {
            seed: result.seed,
            verdict: result.verdict,
            reason: result.reason.clone(),
        };
        let if_geometric = |wanted: fn(&&Pair) -> bool| {
            let pairs = pairs.iter().filter(|_| scale.measure() == Measure::Geometric);
            pairs.filter(wanted).map(Pair::seed).collect()
        };
        let mut warnings = Vec::from_iter(trial.other_measures(scale, found.verdict));
        warnings.extend(scale.assumed.iter().cloned().map(Caveat::Assumed));
        // The few seeds of an early stop would give bands that mean nothing.
        let has_bands =
            trial.method == Method::Bootstrap && withheld != Some(Withheld::PickedSeeds);
        let features = if has_bands { case_features(&runs) } else { Vec::new() };
        Ok(Self {
            verdict: found.verdict,
            qualifiers,
            withheld,
            not_run: trial.not_run,
            measure: scale.measure(),
            change: found.change,
            method: trial.method,
            seeds_to_settle: pairs_to_settle(&gains(counted)).filter(|_| is_open),
            tolerance: trial.rule.tolerance,
            within_tolerance: trial.rule.tolerance.map(|_| found.within_tolerance),
            objective: scale.objective(),
            baseline: Overview::new(baseline, scale),
            candidate: Overview::new(candidate, scale),
            filter: (!filter.is_empty()).then(|| filter.to_string()),
            pairs: pairs.len(),
            wins: tally.wins,
            ties: tally.ties,
            losses: tally.losses,
            new_failures: having(Outcome::NewFailure).map(|pair| failure(pair.candidate)).collect(),
            fixed_failures: having(Outcome::FixedFailure)
                .map(|pair| failure(pair.baseline))
                .collect(),
            both_failed: having(Outcome::BothFailed).map(Pair::seed).collect(),
            without_ratio: if_geometric(|pair| matches!(pair.outcome, Outcome::NoRatio(_))),
            both_negative: if_geometric(|pair| {
                pair.outcome.gain().is_some() && pair.baseline.score.value() < 0.0
            }),
            gains: extremes(scale, &trial.pairs, &cases, 1.0),
            regressions: extremes(scale, &trial.pairs, &cases, -1.0),
            features: features.par_iter().filter_map(bands).collect(),
            only_in_baseline,
            only_in_candidate,
            warnings,
        })
    }

    /// The verdict and the change alone, for pairs of a baseline's and a candidate's results.
    pub fn verdict_of(scale: &Scale, pairs: &[(&CaseResult, &CaseResult)]) -> (Conclusion, Change) {
        let cases: Vec<Difference> =
            pairs.iter().map(|(old, new)| scale.difference(old, new)).collect();
        let found = Method::Bootstrap.test(scale, StopRule::default(), &cases, &[]);
        (found.verdict, found.change)
    }

    /// As [`Comparison::verdict_of`], and much quicker, for callers that need no interval.
    pub fn conclusion_of(scale: &Scale, pairs: &[(&CaseResult, &CaseResult)]) -> Conclusion {
        let cases: Vec<Difference> =
            pairs.iter().map(|(old, new)| scale.difference(old, new)).collect();
        method::conclusion(scale, &cases)
    }

    /// What `--fail-if-worse` fails on: the verdict "worse", or any new failure.
    pub fn is_regression(&self) -> bool {
        self.verdict == Conclusion::Worse || !self.new_failures.is_empty()
    }
}

fn withheld(runs: [&Run; 2], pairs: &[Pair], tally: &Tally, found: &Finding) -> Option<Withheld> {
    let [old, new] = runs.map(|run| &run.conditions);
    let differs = tally.wins + tally.losses + tally.new_failures + tally.fixed_failures > 0;
    if old.is_picked || new.is_picked {
        return Some(Withheld::PickedSeeds);
    } else if differs && old.solver.is_same(&new.solver) && old.disparities(new).is_empty() {
        return Some(Withheld::SameSolver);
    }
    let is_open = found.verdict != Conclusion::Unclear
        && tally.new_failures == 0
        && !speed::are_interleaved(runs);
    let interval = found.change.gain_interval.filter(|_| is_open)?;
    if speed::advantage(runs, pairs).is_some_and(|gap| speed::explains(gap, interval)) {
        return Some(Withheld::Speed);
    }
    let mut known = runs.iter().filter_map(|run| run.stored.as_ref()?.info.record.sensitivity);
    known.any(|it| speed::wandering_explains(it, interval)).then_some(Withheld::Wandering)
}

/// The largest gains if `direction` is 1, and the largest regressions if it is -1.
fn extremes(scale: &Scale, pairs: &[Pair], cases: &[Difference], direction: f64) -> Vec<Extreme> {
    let mut largest: Vec<(f64, &Pair)> = Vec::new();
    for (pair, case) in pairs.iter().zip(cases) {
        let size = case.gain.unwrap_or(0.0) * direction;
        if size > 0.0 && pair.baseline.is_accepted() && pair.candidate.is_accepted() {
            largest.insert(largest.partition_point(|&(known, _)| known >= size), (size, pair));
            largest.truncate(EXTREMES);
        }
    }
    let extreme = |(_, pair): (f64, &Pair)| {
        let [before, after] = [pair.baseline.score.value(), pair.candidate.score.value()];
        let change = pair.outcome.gain().map(|gain| fraction(scale.objective(), gain));
        Extreme {
            seed: pair.seed(),
            baseline: pair.baseline.score,
            candidate: pair.candidate.score,
            change: change.or((before != 0.0).then(|| (after - before) / before.abs())),
            gain: scale.gain_fraction(pair.baseline, pair.candidate),
        }
    };
    largest.into_iter().map(extreme).collect()
}

//! Whether one run beats another, and how several rank. `docs/reference/statistics.md` gives the
//! method.

mod bands;
mod breakdown;
mod change;
mod design;
mod effects;
mod fixed;
pub mod live;
mod pairs;
mod qualifiers;
pub mod race;
mod ranking;
pub mod speed;
mod stopping;
mod tally;
mod wording;

use anyhow::Result;
use serde::Serialize;

pub use self::bands::{Band, FeatureBands, band_text, ranges, sizeable_ranges};
pub use self::breakdown::{Breakdown, RunBand};
pub use self::change::{Change, Tolerance};
pub use self::design::Method;
use self::design::TestDesign;
pub use self::effects::{Answers, Effects, Metric, Shift, SlowCase, Slowest};
pub use self::pairs::{Pair, Paired, check_same_cases, check_same_judge, have_other_judges};
pub use self::qualifiers::Qualifier;
pub use self::ranking::{Overview, RankedRun, Ranking};
pub use self::stopping::StopRule;
pub use self::tally::{Conclusion, Tally, TestResult};
pub use self::wording::{ComparisonWarning, direction, seeds_of};
use super::Scale;
use super::outcome::Difference;
pub use super::outcome::Outcome;
use super::scale::fraction_of_log;
use super::stats::{Moments, pairs_to_settle};
use crate::model::{CaseResult, Filter, Measure, Objective, Run, Score, Verdict, case_features};
use crate::trace::TraceSummary;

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
    /// How often a side was given more seeds after a look at them. The interval allows for that.
    pub extensions: usize,
    /// If the change is unclear, about how many seeds in all would settle one of the size seen.
    pub seeds_to_settle: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// Whether the change is known to be smaller than the tolerance, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_tolerance: Option<bool>,
    pub objective: Objective,
    /// Whether one failed case makes a whole submission 0.
    pub all_or_nothing: bool,
    pub baseline: Overview,
    pub candidate: Overview,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// The seeds that both have and that pass the filter.
    pub pairs: usize,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub new_failures: Vec<FailedSeed>,
    /// The command that plays the first of them again.
    pub reproduce: Option<String>,
    pub fixed_failures: Vec<FailedSeed>,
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
    #[serde(flatten)]
    pub effects: Effects,
    /// On the paired seeds. The harness fills it in, since that reads the logs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<TracesOfBoth>,
    #[serde(serialize_with = "crate::text::as_texts")]
    pub warnings: Vec<ComparisonWarning>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracesOfBoth {
    pub baseline: TraceSummary,
    pub candidate: TraceSummary,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Verdict,
    Full,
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
pub struct FailedSeed {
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
    /// The candidate's score less the baseline's.
    pub points: f64,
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
        Self::of([baseline, candidate], filter, scale, tolerance, Detail::Full)
    }

    /// The same verdict more quickly, with no bands, effects or warning of other measures.
    pub fn brief(baseline: &Run, candidate: &Run, scale: &Scale) -> Result<Self> {
        Self::of([baseline, candidate], &Filter::default(), scale, None, Detail::Verdict)
    }

    fn of(
        runs: [&Run; 2],
        filter: &Filter,
        scale: &Scale,
        tolerance: Option<f64>,
        detail: Detail,
    ) -> Result<Self> {
        let [baseline, candidate] = runs;
        let Paired { pairs, only_in_baseline, only_in_candidate } =
            Paired::new(baseline, candidate, filter)?;
        let design = TestDesign::new(runs, &pairs, scale, tolerance);
        let cases = design.differences(scale);
        let tally = Tally::of(&cases);
        let mut found = design.test(scale, design.rule, &cases);
        let mut qualifiers =
            qualifiers::of_run(baseline, candidate.stored.is_some() && candidate.commit.is_none());
        qualifiers.extend(qualifiers::of_run(candidate, false));
        qualifiers.extend(qualifiers::between(runs, &pairs));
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

        let having = |wanted: &dyn Fn(&Pair, Outcome) -> bool| {
            let all = design.pairs.iter().zip(&cases);
            let found = all.filter(|(pair, case)| wanted(pair, case.outcome));
            let mut found = Vec::from_iter(found.map(|(&pair, _)| pair));
            found.sort_by_key(Pair::seed);
            found.into_iter()
        };
        let with = |wanted: Outcome| having(&|_, outcome| outcome == wanted);
        let failure = |result: &CaseResult| FailedSeed {
            seed: result.seed,
            verdict: result.verdict,
            reason: result.reason.as_deref().map(String::from),
        };
        let if_ratios = |wanted: &dyn Fn(&Pair, Outcome) -> bool| {
            having(wanted).filter(|_| scale.measure().is_ratio()).map(|pair| pair.seed()).collect()
        };
        let bands = |feature| FeatureBands::new(feature, &pairs, &cases, scale);
        // The few seeds of an early stop would give bands that mean nothing.
        let has_bands = detail == Detail::Full
            && design.method == Method::Bootstrap
            && withheld != Some(Withheld::PickedSeeds);
        let gains = cases[..design.in_turn].iter().filter_map(|case| case.gain);
        let features = if has_bands { case_features(&runs) } else { Vec::new() };
        let mut comparison = Self {
            verdict: found.verdict,
            qualifiers,
            withheld,
            not_run: design.not_run,
            measure: scale.measure(),
            change: found.change,
            method: design.method,
            extensions: design::extensions(runs),
            seeds_to_settle: is_open.then(|| Moments::of(gains)).and_then(pairs_to_settle),
            tolerance: design.rule.tolerance,
            within_tolerance: design.rule.tolerance.map(|_| found.within_tolerance),
            objective: scale.objective(),
            all_or_nothing: scale.is_all_or_nothing,
            baseline: Overview::among(baseline, &runs, scale),
            candidate: Overview::among(candidate, &runs, scale),
            filter: (!filter.is_empty()).then(|| filter.to_string()),
            pairs: pairs.len(),
            wins: tally.wins,
            ties: tally.ties,
            losses: tally.losses,
            new_failures: with(Outcome::NewFailure).map(|pair| failure(pair.candidate)).collect(),
            reproduce: with(Outcome::NewFailure).next().map(|it| try_command(candidate, it.seed())),
            fixed_failures: with(Outcome::FixedFailure).map(|it| failure(it.baseline)).collect(),
            both_failed: with(Outcome::BothFailed).map(|pair| pair.seed()).collect(),
            without_ratio: if_ratios(&|_, outcome| matches!(outcome, Outcome::NoRatio(_))),
            both_negative: if_ratios(&|pair, outcome| {
                outcome.gain().is_some() && pair.baseline.score.value() < 0.0
            }),
            gains: extremes(scale, &design.pairs, &cases, 1.0),
            regressions: extremes(scale, &design.pairs, &cases, -1.0),
            features: features.into_iter().filter_map(bands).collect(),
            only_in_baseline,
            only_in_candidate,
            effects: Effects::default(),
            traces: None,
            warnings: Vec::new(),
        };
        // Another measure may need as much memory again.
        drop(cases);
        if detail == Detail::Full {
            comparison.effects = Effects::of(runs, &pairs);
            comparison.warnings.extend(design.other_measures(scale, found.verdict));
        }
        comparison.warnings.extend(scale.assumed.iter().cloned().map(ComparisonWarning::Assumed));
        Ok(comparison)
    }

    /// The verdict and the change alone, for pairs of a baseline's and a candidate's results.
    pub fn verdict_of(scale: &Scale, pairs: &[(&CaseResult, &CaseResult)]) -> (Conclusion, Change) {
        let cases = Vec::from_iter(pairs.iter().map(|(old, new)| scale.difference(old, new)));
        let found = fixed::test(scale, StopRule::default(), cases.iter());
        (found.verdict, found.change)
    }

    /// As [`Comparison::verdict_of`], and much quicker, for callers that need no interval.
    pub fn conclusion_of(scale: &Scale, pairs: &[(&CaseResult, &CaseResult)]) -> Conclusion {
        let cases = Vec::from_iter(pairs.iter().map(|(old, new)| scale.difference(old, new)));
        fixed::conclusion(scale, &cases)
    }

    /// What `--fail-if-worse` fails on: the verdict "worse", or any new failure.
    pub fn is_regression(&self) -> bool {
        self.verdict == Conclusion::Worse || !self.new_failures.is_empty()
    }
}

/// With the run's variables. Its other flags are needed only where they differ from the project's
/// settings, so a caller that has those may do better.
fn try_command(run: &Run, seed: u64) -> String {
    let mut words = vec!["tester".to_string(), "try".into(), seed.to_string()];
    for (name, value) in run.stored.iter().flat_map(|stored| &stored.info.record.solver.env) {
        words.extend(["--env".into(), format!("{name}={value}")]);
    }
    crate::text::quote(words)
}

fn withheld(
    runs: [&Run; 2],
    pairs: &[Pair],
    tally: &Tally,
    found: &TestResult,
) -> Option<Withheld> {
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
    if speed::advantage(runs, pairs).is_some_and(|gap| speed::explains(gap, interval))
        || speed::crowding_explains(runs, interval)
    {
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
        let [before, after] = pair.sides().map(|result| result.score.value());
        let log = Outcome::of(scale.objective(), pair.baseline, pair.candidate).gain();
        let change = log.map(|log| fraction_of_log(scale.objective().towards_score(log)));
        Extreme {
            seed: pair.seed(),
            baseline: pair.baseline.score,
            candidate: pair.candidate.score,
            points: pair.points(),
            change: change.or((before != 0.0).then(|| (after - before) / before.abs())),
            gain: scale.gain_fraction(pair.baseline, pair.candidate),
        }
    };
    largest.into_iter().map(extreme).collect()
}

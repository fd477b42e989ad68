//! The cases that most deserve a look, and their replays.

use std::collections::BTreeMap;

use super::{Context, Measure, Subject};
use crate::analysis::compare::{Outcome, fraction};
use crate::model::{CaseResult, Run};
use crate::output::warn;
use crate::problem::ahc054::Replay;
use crate::util::text::percent;

pub struct Pick {
    pub seed: u64,
    /// What got it picked: a verdict, a change or a ratio.
    pub figure: String,
}

pub struct Picks {
    /// Each list that has cases, under its title.
    pub lists: Vec<(&'static str, Vec<Pick>)>,
    /// Those of the listed seeds whose games were found.
    pub replays: BTreeMap<u64, Replay>,
}

impl Picks {
    /// At most `limit` cases in each list.
    pub fn new(subject: &Subject, context: &Context<'_>, limit: usize) -> Self {
        let mut lists = vec![
            ("Failures", failures(subject)),
            ("Largest regressions", regressions(subject)),
            ("Worst cases", worst(subject)),
        ];
        lists.iter_mut().for_each(|(_, picks)| picks.truncate(limit));
        lists.retain(|(_, picks)| !picks.is_empty());
        let mut seeds: Vec<u64> =
            lists.iter().flat_map(|(_, picks)| picks).map(|pick| pick.seed).collect();
        seeds.sort_unstable();
        seeds.dedup();
        let runs: Vec<&Run> = subject.runs().collect();
        let replays = context.folders.replays(context.problem, &runs, &seeds);
        let replays = replays.inspect_err(|error| warn(format_args!("no replays: {error:#}")));
        Self { lists, replays: replays.into_iter().flatten().collect() }
    }
}

fn outcome(subject: &Subject, result: &CaseResult) -> Option<Outcome> {
    Some(Outcome::of(subject.run.objective, subject.baseline.as_ref()?.get(result.seed)?, result))
}

/// New failures come first.
fn failures(subject: &Subject) -> Vec<Pick> {
    let mut failed: Vec<_> = subject.run.results.iter().filter(|row| !row.is_accepted()).collect();
    failed.sort_by_key(|result| outcome(subject, result) != Some(Outcome::NewFailure));
    failed.iter().map(|row| Pick { seed: row.seed, figure: row.verdict.to_string() }).collect()
}

fn regressions(subject: &Subject) -> Vec<Pick> {
    let loss = |result: &CaseResult| outcome(subject, result)?.gain().filter(|&gain| gain < 0.0);
    lowest(&subject.run, loss, |gain| percent(fraction(subject.run.objective, gain)))
}

fn worst(subject: &Subject) -> Vec<Pick> {
    if subject.measure == Measure::Score {
        let sign = if subject.lower_is_better() { -1.0 } else { 1.0 };
        let merit = |result: &CaseResult| Some(sign * result.score.value());
        return lowest(&subject.run, merit, |merit| (sign * merit).to_string());
    }
    // A case that holds the best score seen is no worst case.
    let ratio = |result: &CaseResult| {
        Some(subject.bests.ratio(result)).filter(|&ratio| result.target.is_some() || ratio < 1.0)
    };
    lowest(&subject.run, ratio, |ratio| format!("{ratio:.3}"))
}

/// The accepted cases that have a `merit`, from the least.
fn lowest(
    run: &Run,
    merit: impl Fn(&CaseResult) -> Option<f64>,
    show: impl Fn(f64) -> String,
) -> Vec<Pick> {
    let mut merits: Vec<(u64, f64)> =
        run.accepted().filter_map(|result| Some((result.seed, merit(result)?))).collect();
    merits.sort_by(|one, other| one.1.total_cmp(&other.1));
    merits.into_iter().map(|(seed, merit)| Pick { seed, figure: show(merit) }).collect()
}

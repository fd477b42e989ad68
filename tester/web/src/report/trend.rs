//! Gathering a report's trend from the history and from git.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use treant_core::analysis::Scale;
use treant_core::model::Run;
use treant_harness::git;
use treant_harness::store::{CSV, Store};

use crate::pages::{Trend, TrendPoint};

/// How far back the trend goes, so that its points can be told apart.
const MAX_RUNS: usize = 30;
const MAX_COMMITS: usize = 15;

/// The newest runs of `problem`, and the newest commits if `with_commits`, as measured among all
/// stored runs and `runs`. `None` if that makes fewer than two points.
pub fn trend(
    store: &Store,
    problem: &str,
    runs: &[&Run],
    scale: &Scale,
    with_commits: bool,
) -> Result<Option<Trend>> {
    let measure = scale.measure();
    let objective = scale.objective();
    let overviews = store.overviews(objective, runs, measure.needs_entrants())?;
    let stored = overviews.stored.iter().filter(|(run, _)| {
        run.info.record.problem == problem && run.info.record.objective == objective
    });
    let stored = stored.filter_map(|(run, totals)| {
        Some(TrendPoint::of_run(run, totals.figure(measure)?, totals.cases, totals.failures))
    });
    let mut points: Vec<TrendPoint> = stored.collect();
    points.drain(..points.len().saturating_sub(MAX_RUNS));

    let scale = Scale::new(objective, Some(measure), overviews.bests);
    let commits = if with_commits { commits(&store.root) } else { Vec::new() };
    points.par_extend(commits.par_iter().rev().filter_map(|(id, time, subject)| {
        // A commit that removed the file, or holds one that cannot be read, has no figure.
        let run = store.resolve_all(&[id], Some(objective)).ok()?.pop()?;
        let headline = scale.sum_up(scale.start_headline(), &run.results);
        let value = headline.value()?;
        Some(TrendPoint::of_commit(id, *time, subject, value, headline.cases, headline.failures))
    }));
    Ok((points.len() > 1).then(|| Trend::new(measure, objective, points)))
}

/// The id, time and subject line of the newest commits that changed `scores.csv`; none outside git.
fn commits(root: &Path) -> Vec<(String, Timestamp, String)> {
    let count = format!("--max-count={MAX_COMMITS}");
    let log = git::line(root, ["log", &count, "--format=%H %ct %s", "--", CSV]);
    let parse = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        let commit = fields.next().filter(|id| id.len() >= 40)?.to_string();
        let time = Timestamp::from_second(fields.next()?.parse().ok()?).ok()?;
        Some((commit, time, fields.next().unwrap_or_default().to_string()))
    };
    log.unwrap_or_default().lines().filter_map(parse).collect()
}

//! The headline figure of each stored run, and of each commit of the results file.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::Context;
use crate::model::{Bests, Run};
use crate::store::CSV;
use crate::util::git;

/// How far back the trend goes, so that a long history does not slow the report.
const MAX_RUNS: usize = 30;
const MAX_COMMITS: usize = 15;

/// A run or a commit.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct TrendPoint {
    kind: &'static str,
    name: String,
    #[serde(skip)]
    time: Timestamp,
    date: String,
    comment: Option<String>,
    ratio: Option<f64>,
    cases: usize,
    failures: usize,
}

/// The newest runs and commits of the problem that `subject` is a run of, oldest first.
pub fn trend(context: &Context<'_>, subject: &Run, bests: &Bests) -> Result<Vec<TrendPoint>> {
    let point = |kind, name: &str, time: Timestamp, comment, run: &Run| TrendPoint {
        kind,
        name: name.to_string(),
        time,
        date: time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string(),
        comment,
        ratio: bests.mean_ratio(&run.results),
        cases: run.results.len(),
        failures: run.results.iter().filter(|result| !result.is_accepted()).count(),
    };
    let problem = subject.stored.as_ref().map_or(context.problem, |run| &run.info.record.problem);
    let mut stored = context.store.history.runs()?;
    stored.retain(|run| {
        run.info.record.problem == problem && run.info.record.objective == subject.objective
    });

    let mut points = Vec::new();
    for run in stored.iter().rev().take(MAX_RUNS) {
        let name = run.id.rsplit('-').next().unwrap_or_default();
        let (started, comment) = (run.info.record.started, run.info.request.comment.clone());
        points.push(point("run", name, started, comment, &run.load()?));
    }
    for (commit, time, subject_line) in commits(&context.store.root) {
        // A commit that removed the file, or holds one that cannot be read, has no figure.
        if let Ok(runs) = context.store.resolve_all(&[&commit], Some(subject.objective)) {
            points.push(point("commit", &commit[..7], time, Some(subject_line), &runs[0]));
        }
    }
    points.retain(|point| point.ratio.is_some());
    points.reverse();
    points.sort_by_key(|point| point.time);
    Ok(points)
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

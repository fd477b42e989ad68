//! The report of one run or of two.

mod bands;
mod headline;
mod picks;
mod table;
mod trend;

use anyhow::{Result, ensure};
use askama::Template;
use serde::Serialize;

use self::headline::Headline;
use self::picks::Picks;
use super::dist;
use crate::analysis::compare::{Comparison, Overview};
use crate::model::{Bests, CaseResult, Filter, Objective, Run};
use crate::problem::ahc054::Folders;
use crate::store::Store;
use crate::util::text::grouped;

/// What the charts and the table's order are about.
#[derive(Clone, Copy, PartialEq)]
enum Measure {
    /// B's score against A's.
    Change,
    /// One run's score against its targets.
    RatioToTarget,
    /// One run's score against the best seen.
    RatioToBest,
    /// One run's score, with nothing to set it against.
    Score,
}

impl Measure {
    /// Its column, and those of the scatter plot's axes.
    fn columns(self) -> [&'static str; 3] {
        match self {
            Self::Change => ["change", "a", "b"],
            Self::RatioToTarget => ["ratio", "target", "score"],
            Self::RatioToBest => ["ratio", "best", "score"],
            Self::Score => ["score", "seed", "score"],
        }
    }

    /// The titles of the scatter plot, the spread and the bands.
    fn titles(self) -> [&'static str; 3] {
        match self {
            Self::Change => ["B against A", "Spread of changes", "Change"],
            Self::RatioToTarget => ["Score against target", "Spread of ratios", "Ratio"],
            Self::RatioToBest => ["Score against the best seen", "Spread of ratios", "Ratio"],
            Self::Score => ["Score by seed", "Spread of scores", "Score"],
        }
    }
}

/// What a report needs of its project.
pub struct Context<'a> {
    pub store: &'a Store,
    pub problem: &'a str,
    /// In seconds.
    pub time_limit: f64,
    pub folders: Folders,
}

/// The runs of a report.
struct Subject {
    baseline: Option<Run>,
    run: Run,
    bests: Bests,
    measure: Measure,
}

impl Subject {
    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.baseline.iter().chain([&self.run])
    }

    /// A case of the run in one figure: its ratio or, with nothing to set it against, its score.
    fn figure(&self, result: &CaseResult) -> f64 {
        if self.measure == Measure::Score { result.score.value() } else { self.bests.ratio(result) }
    }

    /// Whether less of the measure is better. A ratio is already turned so that more is.
    fn lower_is_better(&self) -> bool {
        self.run.objective == Objective::Min
            && matches!(self.measure, Measure::Change | Measure::Score)
    }
}

/// What the scripts draw. Columns are named by their keys.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
struct Report {
    columns: Vec<table::Column>,
    /// Across and up.
    scatter: [&'static str; 2],
    measure: &'static str,
    lower_is_better: bool,
    has_times: bool,
    runs: Vec<RunRow>,
    features: Vec<bands::Feature>,
    trend: Vec<trend::TrendPoint>,
    /// The seeds that have a replay in the page.
    replays: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
struct RunRow {
    letter: &'static str,
    name: String,
    figures: Vec<String>,
    verdict: String,
    time: String,
    /// In milliseconds.
    limit: f64,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    headline: Headline,
    titles: [&'static str; 3],
    picks: Picks,
    data: Report,
}

/// The report of `run`, against `baseline` if there is one. Each list of cases that deserve a look
/// has at most `replays` of them.
pub fn report(
    context: &Context<'_>,
    (mut baseline, mut run): (Option<Run>, Run),
    replays: usize,
) -> Result<String> {
    ensure!(!run.results.is_empty(), "{} has no results", run.label);
    let runs: Vec<&Run> = baseline.iter().chain([&run]).collect();
    let bests = context.store.bests_for_ratios(&runs)?;
    let compare = |baseline| Comparison::new(baseline, &run, &Filter::default(), &bests);
    let comparison = baseline.as_ref().map(compare).transpose()?;
    // Only now, so that the comparison is the one that `tester compare` makes of the same names.
    for run in baseline.iter_mut().chain([&mut run]) {
        context.store.link_to_history(run)?;
    }
    let measure = if baseline.is_some() { Measure::Change } else { measure_of(&run, &bests) };
    let subject = Subject { baseline, run, bests, measure };

    let (headline, features) = match &comparison {
        Some(comparison) => (Headline::of_pair(comparison), bands::of_pair(comparison)),
        None => (Headline::of_run(&subject), bands::of_run(&subject)),
    };
    let trend = trend::trend(context, &subject.run, &subject.bests)?;
    let picks = Picks::new(&subject, context, replays);
    let [key, x, y] = measure.columns();
    let data = Report {
        columns: table::columns(&subject),
        scatter: [x, y],
        measure: key,
        lower_is_better: subject.lower_is_better(),
        has_times: subject.runs().flat_map(|run| &run.results).any(|row| row.time_ms.is_some()),
        runs: run_rows(&subject, context.time_limit),
        features,
        trend,
        replays: picks.replays.keys().map(u64::to_string).collect(),
    };
    let page = Page { headline, titles: measure.titles(), picks, data };
    Ok(page.render()?)
}

fn measure_of(run: &Run, bests: &Bests) -> Measure {
    if run.results.iter().any(|result| result.target.is_some()) {
        Measure::RatioToTarget
    } else if run.accepted().any(|result| bests.best(result) != Some(result.score)) {
        Measure::RatioToBest
    } else {
        Measure::Score
    }
}

/// A file does not say what its time limit was, so it takes `usual_limit`.
fn run_rows(subject: &Subject, usual_limit: f64) -> Vec<RunRow> {
    let letters = if subject.baseline.is_some() { ["A", "B"] } else { ["", ""] };
    let row = |(run, letter): (&Run, _)| {
        let overview = Overview::new(run, &subject.bests);
        let mut figures = overview.cells();
        figures[..2].clone_from_slice(&[overview.cases, overview.failures].map(grouped));
        let limit = run.stored.as_ref().map_or(usual_limit, |run| run.info.request.time_limit);
        let limit = (limit * 1e6).round() / 1e3;
        let prefix = if letter == "A" { table::BASELINE_PREFIX } else { "" };
        let [verdict, time] = ["verdict", "time_ms"].map(|key| format!("{prefix}{key}"));
        RunRow { letter, name: run.title(), figures, verdict, time, limit }
    };
    subject.runs().zip(letters).map(row).collect()
}

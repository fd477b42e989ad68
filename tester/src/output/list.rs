//! The rows and the table of `tester list`.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use treant_core::model::Measure;
use treant_core::text::{figure, printable, quote};
use treant_harness::store::Totals;
use treant_harness::store::history::StoredRun;

use super::document::{Document, Format};

/// How much of a comment or a command the table shows. JSON has all of it.
const TEXT_WIDTH: usize = 60;
/// It is shown beside any other measure.
const SHARE_OF_BEST: Measure = Measure::Relative;

/// One run. Its fields are the keys of `--json`.
#[derive(Default, Serialize)]
pub struct ListedRun {
    /// What `compare` and `report` take.
    pub id: String,
    pub name: Option<String>,
    pub date: Option<Timestamp>,
    pub commit: Option<String>,
    pub dirty: bool,
    pub planned: Option<usize>,
    pub stopped_early: bool,
    pub running: bool,
    pub pruned: bool,
    pub label: String,
    pub cases: usize,
    pub failures: usize,
    pub mean_score: Option<f64>,
    pub ratio: Option<f64>,
    /// The mean of score / best score seen, with failures as 0.
    pub share_of_best: Option<f64>,
    pub measure: Measure,
    /// The headline in that measure.
    pub figure: Option<f64>,
    pub comment: Option<String>,
    pub command: Option<String>,
    pub warnings: Vec<String>,
}

impl ListedRun {
    pub fn new(id: &str, totals: &Totals, measure: Measure) -> Self {
        Self {
            id: id.into(),
            label: id.into(),
            cases: totals.cases,
            failures: totals.failures,
            mean_score: totals.mean_score,
            ratio: totals.figure(Measure::Geometric),
            share_of_best: totals.figure(SHARE_OF_BEST),
            measure,
            figure: totals.figure(measure),
            ..Self::default()
        }
    }

    pub fn stored(run: &StoredRun, totals: &Totals, measure: Measure) -> Self {
        let record = &run.info.record;
        let request = &run.info.request;
        let planned = run.info.seed_list().ok().map(|seeds| seeds.as_slice().len());
        Self {
            name: request.name.clone(),
            date: Some(record.started),
            // With `--rev`, the solver is that revision's, whatever state the folder was in.
            commit: record.solver.revision.clone().or_else(|| record.commit.clone()),
            dirty: record.dirty && record.solver.revision.is_none(),
            planned,
            stopped_early: record.stopped_early,
            running: planned != Some(totals.cases) && run.is_running(),
            pruned: run.is_pruned(),
            comment: request.comment.clone(),
            command: Some(format!("tester {}", quote(&request.arguments))),
            ..Self::new(&run.id, totals, measure)
        }
    }

    fn cases_cell(&self) -> String {
        let state = match (self.running, self.stopped_early) {
            (true, _) => " running",
            (_, true) => " stopped",
            _ => "",
        };
        match self.planned.filter(|&planned| planned != self.cases) {
            Some(planned) => format!("{}/{planned}{state}", self.cases),
            None => self.cases.to_string(),
        }
    }

    fn commit_cell(&self) -> Option<String> {
        match (&self.commit, self.dirty) {
            (Some(commit), true) => Some(format!("{commit:.7}+dirty")),
            (Some(commit), false) => Some(format!("{commit:.7}")),
            (None, is_dirty) => is_dirty.then(|| "dirty".into()),
        }
    }
}

type Cell<'a> = &'a dyn Fn(&ListedRun) -> Option<String>;

pub fn table(entries: &[ListedRun], measure: Measure) -> String {
    let zone = TimeZone::system();
    let date = |date: Timestamp| date.to_zoned(zone.clone()).strftime("%F %R").to_string();
    let text = |text: &Option<String>| {
        let text = printable(text.as_deref().unwrap_or_default());
        Some(console::truncate_str(&text, TEXT_WIDTH, "…").into())
    };
    let heading = format!(">{}", measure.heading());
    let columns: [(&str, Cell); 11] = [
        ("run", &|entry| Some(entry.id.clone())),
        ("name", &|entry| text(&entry.name)),
        ("date", &|entry| entry.date.map(date)),
        ("commit", &ListedRun::commit_cell),
        (">cases", &|entry| Some(entry.cases_cell())),
        (">failures", &|entry| Some(entry.failures.to_string())),
        (">mean score", &|entry| entry.mean_score.map(figure)),
        (&heading, &|entry| Some(entry.measure.format_among(entry.figure?, measure))),
        (">of best", &|entry| Some(format!("{:.2}%", entry.share_of_best? * 100.0))),
        ("comment", &|entry| text(&entry.comment)),
        ("command", &|entry| text(&entry.command)),
    ];
    let shown = columns.into_iter().filter(|&(heading, _)| match heading {
        "name" => entries.iter().any(|entry| entry.name.is_some()),
        ">of best" => measure != SHARE_OF_BEST,
        _ => true,
    });
    let (headings, cells): (Vec<_>, Vec<_>) = shown.unzip();
    let row = |entry| cells.iter().map(|cell| cell(entry).unwrap_or("-".into())).collect();
    let mut page = Document::new(Format::Terminal);
    page.table(&headings, entries.iter().map(row));
    page.finish()
}

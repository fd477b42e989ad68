//! The headline figures of runs and commits, in the order of time.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use treant_core::model::{Measure, Objective};
use treant_harness::store::history::StoredRun;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
pub struct Trend {
    title: &'static str,
    lower_is_better: bool,
    /// Whether its values are printed as percentages.
    is_share: bool,
    /// Oldest first.
    pub points: Vec<TrendPoint>,
}

/// A stored run, or a commit of the results file.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct TrendPoint {
    #[cfg_attr(test, ts(type = r#""run" | "commit""#))]
    kind: &'static str,
    id: String,
    name: String,
    #[serde(skip)]
    time: Timestamp,
    date: String,
    comment: Option<String>,
    value: f64,
    /// The value as other commands print it.
    text: String,
    cases: usize,
    failures: usize,
}

impl Trend {
    pub fn new(measure: Measure, objective: Objective, mut points: Vec<TrendPoint>) -> Self {
        points.sort_by_key(|point| point.time);
        for point in &mut points {
            point.text = measure.format(point.value);
        }
        let lower_is_better = measure.lower_is_better(objective);
        Self { title: measure.title(), lower_is_better, is_share: measure.is_share(), points }
    }
}

impl TrendPoint {
    /// `value` is the run's headline in the trend's measure.
    pub fn of_run(run: &StoredRun, value: f64, cases: usize, failures: usize) -> Self {
        let request = &run.info.request;
        let tag = run.id.rsplit('-').next().unwrap_or_default();
        let name = request.name.clone().unwrap_or_else(|| tag.into());
        let point = Self::of_commit(&run.id, run.info.record.started, "", value, cases, failures);
        Self { kind: "run", name, comment: request.comment.clone(), ..point }
    }

    pub fn of_commit(
        id: &str,
        time: Timestamp,
        subject: &str,
        value: f64,
        cases: usize,
        failures: usize,
    ) -> Self {
        Self {
            kind: "commit",
            id: id.into(),
            name: id.chars().take(7).collect(),
            time,
            date: time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string(),
            comment: Some(subject.into()),
            value,
            text: String::new(),
            cases,
            failures,
        }
    }
}

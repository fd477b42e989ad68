//! The table of runs, with their trend.

use std::collections::HashMap;

use treant_core::model::{Measure, Objective, Run, RunEntry};
use treant_core::text::quote;
use treant_harness::store::Totals;
use treant_harness::store::history::StoredRun;

use super::local_time;
use crate::pages::{Trend, TrendPoint};

page_data! {
    /// What a run is called.
    #[derive(Default)]
    pub struct RunLabel {
        id: String,
        /// The four letters that end its id.
        tag: String,
        name: Option<String>,
        /// Its name, or else its tag.
        label: String,
        comment: Option<String>,
    }

    pub struct RunsView {
        measure: &'static str,
        /// The same, short enough for a column.
        heading: &'static str,
        /// Newest first.
        runs: Vec<RunsRow>,
        #[cfg_attr(test, ts(type = "import(\"../types\").Trend"))]
        trend: Trend,
        /// The names of `[solvers.NAME]`.
        solvers: Vec<String>,
        warnings: Vec<String>,
    }

    struct RunsRow {
        run: RunLabel,
        state: RunState,
        started: String,
        started_ms: i64,
        solver: String,
        commit: Option<String>,
        cases: usize,
        planned: usize,
        failures: usize,
        /// In the table's measure, to sort by.
        figure: Option<f64>,
        /// In the measure that it was run with.
        figure_text: String,
        /// Whether it beats the other runs of the same seeds.
        is_best: bool,
        mean_score: Option<f64>,
        max_time_ms: Option<f64>,
    }

    #[derive(PartialEq)]
    enum RunState {
        Running,
        Finished,
        StoppedEarly,
        Unfinished,
    }
}

impl RunLabel {
    pub fn of(run: &RunEntry) -> Self {
        let request = &run.info.request;
        let tag = run.id.rsplit('-').next().unwrap_or_default().to_string();
        let label = request.name.clone().unwrap_or_else(|| tag.clone());
        let comment = request.comment.clone();
        Self { id: run.id.clone(), tag, name: request.name.clone(), label, comment }
    }

    /// Results that came from a file have no id.
    pub fn of_run(run: &Run) -> Self {
        let of_file = Self { tag: run.label.clone(), label: run.label.clone(), ..Self::default() };
        run.stored.as_ref().map_or(of_file, Self::of)
    }
}

impl RunsView {
    /// `runs` come oldest first.
    pub fn new(
        runs: &[(StoredRun, Totals)],
        (measure, objective): (Measure, Objective),
        solvers: Vec<String>,
        warnings: Vec<String>,
    ) -> Self {
        let mut rows: Vec<RunsRow> =
            runs.iter().map(|(run, totals)| RunsRow::new(run, totals, measure)).collect();
        let lower_is_better = measure.lower_is_better(objective);
        mark_bests(&mut rows, runs, if lower_is_better { -1.0 } else { 1.0 });
        rows.reverse();
        let point = |(run, totals): &(StoredRun, Totals)| {
            Some(TrendPoint::of_run(run, totals.figure(measure)?, totals.cases, totals.failures))
        };
        let trend = Trend::new(measure, objective, runs.iter().filter_map(point).collect());
        Self {
            measure: measure.title(),
            heading: measure.heading(),
            runs: rows,
            trend,
            solvers,
            warnings,
        }
    }
}

/// Only runs of the same seeds, judge, generator and time limit can be ranked by their figures, and only with
/// no failure: the geometric mean leaves failures out.
fn mark_bests(rows: &mut [RunsRow], runs: &[(StoredRun, Totals)], sign: f64) {
    let mut groups = HashMap::<_, Vec<(usize, f64)>>::new();
    for (place, (row, (run, _))) in rows.iter().zip(runs).enumerate() {
        let (request, record) = (&run.info.request, &run.info.record);
        if let (RunState::Finished, 0, Some(figure)) = (&row.state, row.failures, row.figure) {
            let terms =
                (&request.seeds, &record.judge, &record.generator, request.time_limit.to_bits());
            groups.entry(terms).or_default().push((place, sign * figure));
        }
    }
    for group in groups.values().filter(|group| group.len() > 1) {
        let best = group.iter().map(|&(_, figure)| figure).fold(f64::MIN, f64::max);
        for &(place, figure) in group {
            rows[place].is_best = figure == best;
        }
    }
}

impl RunsRow {
    fn new(run: &StoredRun, totals: &Totals, measure: Measure) -> Self {
        let record = &run.info.record;
        let planned = run.info.seed_list().map_or(totals.cases, |seeds| seeds.as_slice().len());
        let state = match () {
            () if totals.cases >= planned => RunState::Finished,
            () if run.is_running() => RunState::Running,
            () if record.stopped_early => RunState::StoppedEarly,
            () => RunState::Unfinished,
        };
        let dirt = if record.dirty { "+" } else { "" };
        let own = run.info.request.measure.unwrap_or(measure);
        Self {
            run: RunLabel::of(run),
            state,
            started: local_time(record.started),
            started_ms: record.started.as_millisecond(),
            solver: record
                .solver
                .name
                .clone()
                .unwrap_or_else(|| short_command(&record.solver.command)),
            commit: record.commit.as_ref().map(|commit| format!("{commit:.7}{dirt}")),
            cases: totals.cases,
            planned,
            failures: totals.failures,
            figure: totals.figure(measure),
            figure_text: (totals.figure(own).map(|figure| own.format_among(figure, measure)))
                .unwrap_or_default(),
            is_best: false,
            mean_score: totals.mean_score,
            max_time_ms: totals.max_time_ms,
        }
    }
}

/// Without the program's folder, which would fill the column.
fn short_command(words: &[String]) -> String {
    let program = words.first().and_then(|program| program.rsplit('/').next());
    quote(program.into_iter().chain(words.iter().skip(1).map(String::as_str)))
}

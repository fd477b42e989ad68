//! The table of runs, with their trend.

use std::collections::HashMap;

use anyhow::Result;
use treant_core::model::{Measure, Run, RunEntry, Variables};
use treant_core::text::{count, differing, quote};
use treant_harness::project::Project;
use treant_harness::store::Totals;
use treant_harness::store::history::{History, StoredRun};

use crate::pages::{Trend, TrendPoint, local_time};

page_data! { in "dashboard/types.ts":
    /// What a run is called.
    #[derive(Default)]
    pub struct RunLabel {
        id: String,
        /// The four letters that end its id.
        tag: String,
        name: Option<String>,
        /// What commands call it.
        label: String,
        comment: Option<String>,
        /// Those that were set for it: `T0=2000 V=6`.
        pub variables: String,
        /// The git worktree that made it, if not this one.
        worktree: Option<String>,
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
        Self {
            id: run.id.clone(),
            tag: RunEntry::short_id(&run.id).into(),
            name: run.info.request.name.clone(),
            label: run.called(),
            comment: run.info.request.comment.clone(),
            variables: differing(&[run.info.record.solver.env.clone(), Variables::new()]).remove(0),
            worktree: None,
        }
    }

    /// With its worktree, which takes a look at the disk.
    pub fn in_history(run: &RunEntry, history: &History) -> Self {
        Self { worktree: history.other_worktree(&run.folder), ..Self::of(run) }
    }

    /// Results that came from a file have no id.
    pub fn of_run(run: &Run) -> Self {
        let of_file = Self { tag: run.label.clone(), label: run.label.clone(), ..Self::default() };
        run.stored.as_ref().map_or(of_file, Self::of)
    }
}

impl RunsView {
    /// `warnings` is asked once the runs have been read, which may add to them.
    pub fn new(project: &Project, warnings: impl FnOnce() -> Vec<String>) -> Result<Self> {
        let (measure, objective) = (project.measure().unwrap_or_default(), project.objective());
        let mut runs = project.store.overviews(objective, &[], measure.needs_entrants())?.stored;
        let all = runs.len();
        runs.retain(|(run, _)| run.info.record.problem == project.problem_name());
        let mut warnings = warnings();
        if all > runs.len() {
            let rest = count(all - runs.len(), "run");
            warnings.push(format!("Not shown: {rest} of other problems. `tester list` has them."));
        }
        warnings.extend(project.doubts(None, &[]).iter().map(|doubt| format!("Warning: {doubt}.")));

        let mut rows: Vec<RunsRow> =
            runs.iter().map(|(run, totals)| RunsRow::new(project, run, totals, measure)).collect();
        mark_bests(&mut rows, &runs, if measure.lower_is_better(objective) { -1.0 } else { 1.0 });
        rows.reverse();
        let points = runs.iter().filter_map(|run| TrendPoint::of_run(run, measure)).collect();
        Ok(Self {
            measure: measure.title(),
            heading: measure.heading(),
            runs: rows,
            trend: Trend::new(measure, objective, points),
            solvers: project.config.solvers.keys().cloned().collect(),
            warnings,
        })
    }
}

/// Only runs of the same seeds, judge, generator, time limit and clock can be ranked by their figures, and only with
/// no failure: the geometric mean leaves failures out.
fn mark_bests(rows: &mut [RunsRow], runs: &[(StoredRun, Totals)], sign: f64) {
    let mut groups = HashMap::<_, Vec<(usize, f64)>>::new();
    for (place, (row, (run, _))) in rows.iter().zip(runs).enumerate() {
        let (request, record) = (&run.info.request, &run.info.record);
        if let (RunState::Finished, 0, Some(figure)) = (&row.state, row.failures, row.figure) {
            let time = [request.time_limit, request.timing.time_scale].map(f64::to_bits);
            let clock = request.timing.clock.name();
            let terms = (&request.seeds, &record.judge, &record.generator, time, clock);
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
    fn new(project: &Project, run: &StoredRun, totals: &Totals, measure: Measure) -> Self {
        let (record, solver) = (&run.info.record, &run.info.record.solver);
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
            run: RunLabel::in_history(run, &project.store.history),
            state,
            started: local_time(record.started),
            started_ms: record.started.as_millisecond(),
            solver: solver.name.clone().unwrap_or_else(|| short_command(&solver.command)),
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

//! Many runs as one CSV table, with a row for each result.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use treant_core::model::{Bests, CaseResult, Measure, Run, Score, column_names};
use treant_process::files;

use super::Store;
use super::index::Index;
use super::scores::MAX_FEATURES;
use super::scores::cell::guard;

const OF_RUN: [&str; 15] = [
    "run",
    "name",
    "comment",
    "started",
    "commit",
    "dirty",
    "race",
    "entrant",
    "repeat",
    "solver",
    "objective",
    "time_limit",
    "time_scale",
    "clock",
    "picked",
];
const OF_RESULT: [&str; 12] = [
    "seed",
    "verdict",
    "score",
    "relative",
    "target",
    "time_ms",
    "cpu_ms",
    "memory_kib",
    "case_hash",
    "judge_hash",
    "host",
    "reason",
];

/// What was written.
#[derive(Debug, Default, serde::Serialize)]
pub struct Written {
    pub runs: usize,
    pub rows: usize,
    pub columns: Vec<String>,
    /// The features and metrics that are past the limit on columns.
    pub left_out: BTreeSet<String>,
}

/// Whether writing there would destroy anything but an earlier table.
pub fn is_foreign(path: &Path) -> bool {
    files::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0)
        && !files::starts_with_any(path, &[OF_RUN[..3].join(",").as_bytes()])
}

/// The columns that depend on the runs.
#[derive(Default)]
struct Names {
    variables: BTreeSet<String>,
    numbers: Vec<String>,
}

impl Store {
    /// Writes the `named` runs, or else every stored one. Those are read one at a time, and twice:
    /// the first time for the names of the columns.
    pub fn write_long_table(&self, named: &[Run], out: impl Write) -> Result<Written> {
        let stored = if named.is_empty() { self.history.runs()? } else { Vec::new() };
        let each_run = |visit: &mut dyn FnMut(&Run) -> Result<()>| {
            stored.iter().try_for_each(|run| visit(&run.load()?))?;
            named.iter().try_for_each(visit)
        };
        let mut written = Written::default();
        let mut names = Names::default();
        each_run(&mut |run| {
            written.left_out.extend(names.add(run));
            Ok(())
        })?;
        written.columns = names.headings();

        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&written.columns)?;
        let mut bests_by_family = HashMap::new();
        each_run(&mut |run| {
            let family = self.family_of(run);
            let bests = match bests_by_family.entry((family.objective as u8, family.is_projects)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Index::read(&self.history, |index| {
                    self.gather_on(index, family, &Vec::from_iter(named), None, false)
                })?),
            };
            let of_run = names.cells_of_run(run);
            for result in &run.results {
                let numbers = names.numbers.iter().map(|name| number(result.features.get(name)));
                let of_result = Vec::from_iter(cells_of(result, bests).into_iter().chain(numbers));
                writer.write_record(of_run.iter().chain(&of_result))?;
            }
            written.runs += usize::from(!run.results.is_empty());
            written.rows += run.results.len();
            Ok(())
        })?;
        writer.flush()?;
        Ok(written)
    }
}

impl Names {
    /// Returns the names that there is no room for.
    fn add(&mut self, run: &Run) -> Vec<String> {
        self.variables.extend(run.variables().into_keys());
        let mut new = Vec::from_iter(column_names(&[run]).into_iter().map(String::from));
        new.retain(|name| !self.numbers.contains(name));
        let left_out = new.split_off(new.len().min(MAX_FEATURES - self.numbers.len()));
        self.numbers.extend(new);
        left_out
    }

    fn headings(&self) -> Vec<String> {
        let mut headings = Vec::from_iter(OF_RUN.map(String::from));
        headings.extend(self.variables.iter().map(|name| text(Some(&format!("env_{name}")))));
        headings.extend(OF_RESULT.map(String::from));
        for name in &self.numbers {
            let mut heading = text(Some(name));
            while headings.contains(&heading) {
                heading.push('_');
            }
            headings.push(heading);
        }
        headings
    }

    fn cells_of_run(&self, run: &Run) -> Vec<String> {
        let info = run.stored.as_ref().map(|stored| &stored.info);
        let record = info.map(|info| &info.record);
        let entry = info.and_then(|info| info.request.entry.as_ref());
        let commit = record.and_then(|it| it.solver.revision.as_ref().or(it.commit.as_ref()));
        let conditions = &run.conditions;
        let timing = conditions.time_limit.map(|_| conditions.timing);
        let cells: [String; OF_RUN.len()] = [
            text(Some(&run.label)),
            text(Some(&run.called())),
            text(info.and_then(|info| info.request.comment.as_deref())),
            number(record.map(|record| format!("{:.0}", record.started))),
            text(commit.or(run.commit.as_ref()).map(String::as_str)),
            number(record.map(|record| record.dirty && record.solver.revision.is_none())),
            text(entry.map(|entry| &*entry.race)),
            text(entry.map(|entry| &*entry.label)),
            number(entry.map(|entry| entry.repeat)),
            text(record.and_then(|record| record.solver.name.as_deref())),
            run.objective.name().into(),
            number(conditions.time_limit),
            number(timing.map(|timing| timing.time_scale)),
            number(timing.map(|timing| timing.clock.name())),
            conditions.is_picked.to_string(),
        ];
        let own = run.variables();
        let variables = self.variables.iter().map(|name| match own.get(name) {
            // A minus sign starts no formula here, and an apostrophe would make the column text.
            Some(value) if Score::parse(value).is_some() => value.clone(),
            value => text(value.map(String::as_str)),
        });
        cells.into_iter().chain(variables).collect()
    }
}

/// A failure has no score, since a 0 would be the best of all where scores are minimised.
fn cells_of(result: &CaseResult, bests: &Bests) -> [String; OF_RESULT.len()] {
    let milliseconds = |time: Option<f64>| number(time.map(|time| (time * 1e3).round() / 1e3));
    [
        result.seed.to_string(),
        result.verdict.to_string(),
        number(result.accepted_score()),
        bests.figure(Measure::Relative, result).to_string(),
        number(result.target),
        milliseconds(result.time_ms),
        milliseconds(result.cpu_ms),
        number(result.memory_kib),
        text(result.case_hash.as_deref()),
        text(result.judge.as_deref()),
        text(result.host.as_deref()),
        text(result.reason.as_deref()),
    ]
}

fn text(text: Option<&str>) -> String {
    guard(text.unwrap_or_default()).into_owned()
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

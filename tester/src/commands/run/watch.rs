//! Running a run's cases under a progress bar, until they are done or the comparison is settled.

use std::io::{IsTerminal, stderr};
use std::mem::discriminant;

use anyhow::Result;

use super::record::Side;
use crate::analysis::Scale;
use crate::analysis::compare::live::LiveComparison;
use crate::commands::compare::scale;
use crate::commands::project::Project;
use crate::engine::{self, Answers, BatchReport, Engine, Keep, Pairing, Session};
use crate::model::{Bests, CaseResult, Load, RunRecord};
use crate::output::progress::Progress;
use crate::problem::{CaseInfo, Problem};

/// The place of the candidate among the sides. An interleaved baseline follows it.
const CANDIDATE: usize = 0;

pub fn run(
    project: &Project,
    problem: &dyn Problem,
    mut engine: Box<dyn Engine + '_>,
    sides: &mut [Side<'_>],
    cases: &[CaseInfo],
    answers: Answers,
    live: Option<LiveComparison>,
) -> Result<()> {
    let request = &sides[CANDIDATE].stored.info.request;
    let mut test = Test { live, stops_early: request.stop_early };
    let mut sessions = Vec::new();
    for (side, answers) in sides.iter().zip([Some(answers), None]) {
        let keep = Keep::All(&project.store.history, answers);
        sessions.push(Session::open(&side.stored, side.solver, cases, problem, keep)?);
    }
    let earlier = sides.iter().map(|side| side.stored.results()).collect::<Result<Vec<_>>>()?;
    for (side, results) in earlier.iter().enumerate() {
        for result in results {
            test.push(side, result);
        }
    }
    // The best scores take time to read, and only a bar that is drawn needs them.
    let scale = match stderr().is_terminal() {
        true => scale(project, request.measure, &[])?,
        false => Scale::new(project.objective(), None, Bests::default()),
    };
    let mut progress = Progress::new(cases.len(), &scale, &earlier[CANDIDATE]);
    let mut report = BatchReport::default();
    if !test.is_over() {
        report = engine::run_sessions(
            &mut *engine,
            &mut sessions,
            Pairing::SameHost,
            |side, result| {
                test.push(side, result);
                if side == CANDIDATE {
                    progress.add(result, || test.live.as_ref().map(LiveComparison::status));
                }
                test.is_over()
            },
        )?;
    }
    let journals = Vec::from_iter(sessions.into_iter().map(|session| session.journal));
    for Side { stored, .. } in sides {
        stored.info.record.stopped_early = test.is_over() && stored.results()?.len() < cases.len();
        stored.info.record.solver.fingerprint =
            stored.conditions()?.solver.fingerprint().unwrap_or_default();
        add_report(&mut stored.info.record, &report);
        stored.save_info()?;
    }
    // Only now may another process take the runs for ones that were cut short.
    drop(journals);
    Ok(())
}

struct Test {
    live: Option<LiveComparison>,
    stops_early: bool,
}

impl Test {
    fn push(&mut self, side: usize, result: &CaseResult) {
        match &mut self.live {
            Some(live) if side == CANDIDATE => live.push(result),
            Some(live) => live.push_baseline(result),
            None => {}
        }
    }

    fn is_over(&self) -> bool {
        self.stops_early && self.live.as_ref().is_some_and(|live| live.settled().is_some())
    }
}

/// A run that was resumed keeps the heavier load of its parts, and each kind of warning once.
fn add_report(record: &mut RunRecord, report: &BatchReport) {
    let is_new =
        |new: &&_| record.warnings.iter().all(|old| discriminant(old) != discriminant(*new));
    let warnings = Vec::from_iter(report.warnings.iter().filter(is_new).cloned());
    record.warnings.extend(warnings);
    let weight = |load: &Load| load.jobs as f64 + load.others.unwrap_or_default();
    let loads = record.load.into_iter().chain(report.load);
    record.load = loads.max_by(|one, other| weight(one).total_cmp(&weight(other)));
}

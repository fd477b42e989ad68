//! Running a run's cases under a progress bar, until they are done or the comparison is settled.

use std::io::{IsTerminal, stderr};
use std::mem::discriminant;

use anyhow::Result;

use super::baseline;
use super::record::Side;
use crate::analysis::Scale;
use crate::analysis::compare::Conclusion;
use crate::analysis::compare::live::LiveComparison;
use crate::commands::compare::scale;
use crate::commands::project::Project;
use crate::engine::{self, Answers, BatchReport, Engine, Keep, Pairing, Session};
use crate::model::{Bests, CaseResult, Load, RunRecord, SeedList};
use crate::output::progress::Progress;
use crate::problem::{CaseInfo, Problem};
use crate::process::interrupt;

/// The place of the candidate among the sides. An interleaved baseline follows it.
const CANDIDATE: usize = 0;

pub fn run(
    project: &Project,
    problem: &dyn Problem,
    engine: &mut dyn Engine,
    sides: &mut [Side<'_>],
    cases: &[CaseInfo],
    answers: Answers,
    comparison: Option<baseline::Test>,
) -> Result<()> {
    let (live, risky) = comparison.map(|it| (it.live, it.risky)).unzip();
    let risky = risky.unwrap_or_default();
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
        true => scale(project, request.measure, &[])?.with_time_limit(request.time_limit),
        false => Scale::new(project.objective(), None, Bests::default()),
    };
    let mut progress = Progress::new(cases.len(), &scale, &earlier[CANDIDATE]);
    let mut reports = Vec::new();
    let mut play = |sessions: &mut [Session<'_>], test: &mut Test, may_stop: bool| -> Result<()> {
        let is_enough = |side, result: &CaseResult| {
            test.push(side, result);
            if side == CANDIDATE {
                progress.add(result, || test.live.as_ref().map(LiveComparison::status));
            }
            may_stop && test.is_over()
        };
        reports.push(engine::run_sessions(engine, sessions, Pairing::SameHost, is_enough)?);
        Ok(())
    };
    if !test.is_over() {
        play(&mut sessions, &mut test, true)?;
    }
    // Before it is called better, it meets the seeds on which earlier solvers came to grief.
    let hard = Vec::from_iter(cases.iter().filter(|case| risky.contains(&case.seed)).cloned());
    if test.is_over() && !test.is_worse() && !hard.is_empty() && !interrupt::requested() {
        sessions.iter_mut().for_each(|session| session.cases = &hard);
        play(&mut sessions, &mut test, false)?;
        test.stops_early = !interrupt::requested()
            && !test.live.as_ref().is_some_and(|live| live.has_collapsed_on(&risky));
        if !test.is_over() && !interrupt::requested() {
            sessions.iter_mut().for_each(|session| session.cases = cases);
            play(&mut sessions, &mut test, false)?;
        }
    } else if interrupt::requested() && !test.is_worse() && !hard.is_empty() {
        test.stops_early = false;
    }
    let ends =
        Vec::from_iter(sessions.into_iter().map(|session| (session.journal, session.unjudged)));
    for (Side { stored, .. }, (_, unjudged)) in sides.iter_mut().zip(&ends) {
        let (done, planned) = (stored.results()?.len(), stored.info.seed_list()?.as_slice().len());
        let fingerprint = stored.conditions()?.solver.fingerprint().unwrap_or_default();
        let record = &mut stored.info.record;
        record.stopped_early = test.is_over() && done + unjudged.len() < planned;
        record.solver.fingerprint = fingerprint;
        record.unjudged = SeedList::from_iter(unjudged.iter().copied()).as_slice().into();
        reports.iter().for_each(|report| add_report(record, report));
        stored.save_info()?;
    }
    // Only now may another process take the runs for ones that were cut short.
    drop(ends);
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

    fn is_worse(&self) -> bool {
        let settled = self.live.as_ref().and_then(LiveComparison::settled);
        settled.is_some_and(|settled| settled.verdict == Conclusion::Worse)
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

//! Playing a run's cases, until they are done or the comparison is settled.

use std::mem::discriminant;

use anyhow::Result;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::Conclusion;
use treant_core::analysis::progress::Monitor;
use treant_core::model::{Bests, CaseResult, Load, RunRecord, SeedList};
use treant_process::interrupt;

use super::baseline::LiveTest;
use super::record::{Recorder, Side};
use super::ticker::Ticker;
use crate::engine::{self, Answers, BatchReport, Engine, Pairing, Retention, Session};
use crate::events::Event;
use crate::problem::CaseInfo;

/// The place of the candidate among the sides. An interleaved baseline follows it.
const CANDIDATE: usize = 0;

pub fn play(
    recorder: &Recorder<'_>,
    engine: &mut dyn Engine,
    sides: &mut [Side<'_>],
    cases: &[CaseInfo],
    answers: Answers,
    test: Option<LiveTest>,
) -> Result<()> {
    let Recorder { project, options, problem, .. } = *recorder;
    let candidate = &sides[CANDIDATE].stored;
    let request = &candidate.info.request;
    let mut sessions = Vec::new();
    for (side, answers) in sides.iter().zip([Some(answers), None]) {
        let keep = Retention::All(&project.store.history, answers);
        sessions.push(Session::open(&side.stored, side.solver, cases, problem, keep)?);
    }
    let (scale, live, risky) = match test {
        Some(test) => (test.scale, Some(test.live), test.risky),
        None if options.wants_headline => {
            let scale = project.scale(request.measure, &[&candidate.without_results()])?;
            (scale.with_time_limit(request.time_limit), None, vec![])
        }
        None => (Scale::new(project.objective(), None, Bests::default()), None, vec![]),
    };
    let log = live.is_some().then(|| candidate.progress_log()).transpose()?;
    let monitor = Monitor::new(cases.len(), scale, live);
    let mut ticker = Ticker::new(&project.events, &candidate.id, monitor, log);
    // The baseline's first, so that each of the candidate's is paired as it comes.
    for (place, side) in sides.iter().enumerate().rev() {
        for result in side.stored.follow().poll()? {
            ticker.recall(&result, place != CANDIDATE);
        }
    }
    ticker.start(request.against.as_deref());

    let mut test = Stopping { ticker, stops_early: request.stop_early };
    let mut reports = Vec::new();
    let mut play = |sessions: &mut [Session<'_>], test: &mut Stopping, may_stop: bool| {
        let is_enough = |place: usize, result: &CaseResult| {
            let is_baseline = place != CANDIDATE;
            project.events.emit(Event::Case { run: &sides[place].stored.id, is_baseline, result });
            test.ticker.push(result, is_baseline);
            may_stop && test.is_over()
        };
        let report = engine::run_sessions(engine, sessions, Pairing::SameHost, is_enough);
        report.map(|report| reports.push(report))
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
            && !test.ticker.live().is_some_and(|live| live.has_collapsed_on(&risky));
        if !test.is_over() && !interrupt::requested() {
            sessions.iter_mut().for_each(|session| session.cases = cases);
            play(&mut sessions, &mut test, false)?;
        }
    } else if interrupt::requested() && !test.is_worse() && !hard.is_empty() {
        test.stops_early = false;
    }
    let is_settled = test.is_over();
    drop(test);
    let ends =
        Vec::from_iter(sessions.into_iter().map(|session| (session.journal, session.unjudged)));
    for (Side { stored, .. }, (_, unjudged)) in sides.iter_mut().zip(&ends) {
        let done = stored.results()?.len();
        let planned = stored.info.seed_list()?.as_slice().len();
        let fingerprint = stored.conditions()?.solver.fingerprint().unwrap_or_default();
        let record = &mut stored.info.record;
        record.stopped_early = is_settled && done + unjudged.len() < planned;
        record.solver.fingerprint = fingerprint;
        record.unjudged = SeedList::from_iter(unjudged.iter().copied()).as_slice().into();
        reports.iter().for_each(|report| add_report(record, report));
        stored.save_info()?;
    }
    // Only now may another process take the runs for ones that were cut short.
    drop(ends);
    Ok(())
}

/// Whether a run may end before its last case.
struct Stopping<'a> {
    ticker: Ticker<'a>,
    stops_early: bool,
}

impl Stopping<'_> {
    fn settled(&self) -> Option<Conclusion> {
        Some(self.ticker.live()?.settled()?.verdict)
    }

    fn is_worse(&self) -> bool {
        self.settled() == Some(Conclusion::Worse)
    }

    fn is_over(&self) -> bool {
        self.stops_early && self.settled().is_some()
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

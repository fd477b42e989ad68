//! Opening the runs of those who meet, playing them, and recording how each has ended.

use std::fs;
use std::mem::discriminant;

use anyhow::{Error, Result};
use treant_core::model::{Load, RunRecord, SeedList};
use treant_process::clock::Unreached;

use super::record::{Recorder, Side};
use super::referee::{Referee, play_race};
use crate::engine::{Answers, BatchReport, Engine, Retention, Session};
use crate::problem::CaseInfo;

impl Recorder<'_> {
    /// Plays `cases`, which are all and then the risky ones. The first side's answers go to `answers`.
    /// The referee `start`s once no other process can add results, and may `finish` each side's record.
    pub fn play<R: Referee>(
        &self,
        engine: &mut dyn Engine,
        sides: &mut [Side<'_>],
        cases: [&[CaseInfo]; 2],
        mut answers: Option<Answers>,
        start: impl FnOnce(&[Side<'_>]) -> Result<R>,
        finish: impl Fn(&R, usize, &mut RunRecord),
    ) -> Result<()> {
        let mut sessions = Vec::new();
        for side in &*sides {
            let keep = Retention::All(&self.project.store.history, answers.take());
            sessions.push(Session::open(&side.stored, side.solver, cases[0], self.problem, keep)?);
        }
        let mut referee = start(sides)?;
        let reports = play_race(engine, &mut sessions, cases, &mut referee)?;
        let ends = Vec::from_iter(sessions.into_iter().map(|it| (it.journal, it.unjudged)));
        for (place, (Side { stored, .. }, (_, unjudged))) in sides.iter_mut().zip(&ends).enumerate()
        {
            let done = stored.results()?.len();
            let planned = stored.info.seed_list()?.as_slice().len();
            let fingerprint = stored.conditions()?.solver.fingerprint().unwrap_or_default();
            let record = &mut stored.info.record;
            record.stopped_early = referee.may_stop(place) && done + unjudged.len() < planned;
            record.solver.fingerprint = fingerprint;
            record.unjudged = SeedList::from_iter(unjudged.iter().copied()).as_slice().into();
            reports.iter().for_each(|report| add_report(record, report));
            finish(&referee, place, record);
            stored.save_info()?;
        }
        // Only now may another process take the runs for ones that were cut short.
        drop(ends);
        Ok(())
    }

    /// `error`, with what has become of the results. New runs whose clock could not be set are
    /// removed, since they would never finish.
    pub fn give_up(&self, error: Error, sides: &[Side<'_>]) -> Error {
        if error.is::<Unreached>() && self.plan.resumed.is_none() {
            for side in sides {
                let _ = fs::remove_dir_all(&side.stored.folder);
            }
            return error;
        }
        let first = &sides[0].stored;
        let (kind, name) = match &first.info.request.entry {
            Some(entry) => ("race", entry.race_title()),
            None => ("run", first.id.as_str()),
        };
        error.context(format!(
            "the {kind} has stopped; its results so far are kept as {name}, for `tester run --resume`"
        ))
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

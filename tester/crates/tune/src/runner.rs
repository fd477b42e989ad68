//! Running a study's trials: building each one's solver, and mixing their cases in one batch.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

use anyhow::{Context, Result, bail, ensure};
use treant_core::analysis::Scale;
use treant_core::analysis::progress::Monitor;
use treant_core::model::{CaseResult, RunInfo, Warning};
use treant_harness::engine::{self, Engine, Pairing, Retention, Session, check_same_cases};
use treant_harness::events::{Event, Events};
use treant_harness::problem::{CaseInfo, Problem};
use treant_harness::run::{Ticker, play_race};
use treant_harness::solver::{BuildFailed, Solver};
use treant_harness::store::study::{Slot, Study};
use treant_process::interrupt;

use super::clock::Clock;

/// The error for a study that the user has interrupted.
#[derive(Debug, thiserror::Error)]
#[error("Interrupted. The same command resumes the study.")]
pub struct Interrupted;

/// A run, and the cases that it should have.
pub type Assignment = (Slot, Vec<CaseInfo>);

#[derive(Clone, Copy)]
enum Batch<'a> {
    /// Each run has its own cases, until the clock shows `end`.
    Search {
        end: f64,
    },
    Race(&'a [CaseInfo]),
}

pub struct Runner<'a> {
    pub study: Study,
    pub clock: Clock,
    /// With the defaults.
    pub solver: &'a Solver,
    problem: &'a dyn Problem,
    engine: Box<dyn Engine + 'a>,
    /// What all the study's runs have in common.
    template: RunInfo,
    /// By trial.
    variants: HashMap<usize, Solver>,
    events: &'a Events,
    warned: HashSet<Discriminant<Warning>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        study: Study,
        clock: Clock,
        solver: &'a Solver,
        problem: &'a dyn Problem,
        engine: Box<dyn Engine + 'a>,
        template: RunInfo,
        events: &'a Events,
    ) -> Self {
        let variants = HashMap::new();
        let warned = HashSet::new();
        Self { study, clock, solver, problem, engine, template, variants, events, warned }
    }

    /// Cases that can run at a time.
    pub fn slots(&self) -> usize {
        self.engine.slots()
    }

    pub fn save(&mut self) -> Result<()> {
        self.study.record.spent = self.clock.spent();
        self.study.save()
    }

    /// Runs what the assignments lack, or as much as ends before the clock shows `end`.
    pub fn run(&mut self, assignments: Vec<Assignment>, title: &str, end: f64) -> Result<()> {
        self.play(assignments, title, Batch::Search { end })
    }

    /// Gives each case to all of the slots in turn, and is never cut short.
    pub fn race(&mut self, slots: &[Slot], cases: &[CaseInfo], title: &str) -> Result<()> {
        let assignments = slots.iter().map(|&slot| (slot, cases.to_vec())).collect();
        self.play(assignments, title, Batch::Race(cases))
    }

    fn play(
        &mut self,
        mut assignments: Vec<Assignment>,
        title: &str,
        batch: Batch<'_>,
    ) -> Result<()> {
        for (slot, cases) in &mut assignments {
            if let Some(run) = self.study.run(*slot) {
                check_same_cases(run, cases)?;
                cases.retain(|case| run.get(case.seed).is_none());
            }
        }
        let mut ready = Vec::new();
        for (slot, cases) in assignments.into_iter().filter(|(_, cases)| !cases.is_empty()) {
            self.clock.start_batch();
            ensure!(!interrupt::requested(), Interrupted);
            // Builds take time too.
            let is_late = matches!(batch, Batch::Search { end } if self.clock.spent() >= end);
            if (ready.is_empty() || !is_late) && self.prepare(slot)? {
                ready.push((slot, cases));
            }
        }
        self.save()?;
        let outcome = self.run_batch(&ready, title, batch);
        for (slot, _) in &ready {
            self.study.reload(*slot)?;
        }
        self.save()?;
        ensure!(!interrupt::requested(), Interrupted);
        outcome
    }

    /// Makes a slot's solver and its run. False if a trial of the search does not build.
    fn prepare(&mut self, slot: Slot) -> Result<bool> {
        let entry = &mut self.study.record.trials[slot.trial];
        if slot.trial > 0 && !self.variants.contains_key(&slot.trial) {
            let variant = self.solver.variant(&entry.setting);
            ensure!(!interrupt::requested(), Interrupted);
            match variant {
                Err(error) if error.is::<BuildFailed>() && slot.confirmation.is_none() => {
                    self.events.warn(format_args!("trial {}: {error:#}", slot.trial));
                    entry.has_failed_to_build = true;
                    return Ok(false);
                }
                variant => self.variants.insert(slot.trial, variant?),
            };
        }
        if self.study.run(slot).is_none() {
            let record = &self.study.record;
            let fresh = slot.confirmation.map(|place| &record.confirmations[place].seeds);
            let mut info = self.template.clone();
            info.request.seeds = fresh.unwrap_or(&record.terms.seeds).clone();
            let name = if slot.trial == 0 { "defaults" } else { &format!("trial {}", slot.trial) };
            info.request.comment = Some(name.into());
            info.record.started = jiff::Timestamp::now();
            info.record.solver = self.variants.get(&slot.trial).unwrap_or(self.solver).info.clone();
            self.study.add_run(slot, info)?;
        }
        Ok(true)
    }

    fn run_batch(
        &mut self,
        assignments: &[Assignment],
        title: &str,
        batch: Batch<'_>,
    ) -> Result<()> {
        let stored = assignments.iter().map(|(slot, _)| self.study.stored(*slot));
        let stored = stored.collect::<Option<Vec<_>>>().context("a run of the study has gone")?;
        let mut sessions = Vec::new();
        for ((slot, cases), stored) in assignments.iter().zip(&stored) {
            let solver = self.variants.get(&slot.trial).unwrap_or(self.solver);
            // Answers would take most of a study's space, and only a failure's is ever wanted.
            sessions.push(Session::open(stored, solver, cases, self.problem, Retention::Failures)?);
        }
        let total = assignments.iter().map(|(_, cases)| cases.len()).sum();
        let scale = Scale::new(self.study.record.terms.objective, None, Default::default());
        let mut ticker = Ticker::new(self.events, title, Monitor::new(total, scale, None), None);
        ticker.start(None);
        let mut hear = |place: usize, result: &CaseResult| {
            let run = &stored[place].id;
            self.events.emit(Event::Case { run, is_baseline: false, result });
            ticker.push(result, false);
            self.clock.count_run();
            self.clock.spent()
        };
        let engine = &mut *self.engine;
        let reports = match batch {
            Batch::Search { end } => {
                let is_enough = |place, result: &CaseResult| hear(place, result) >= end;
                vec![engine::run_sessions(engine, &mut sessions, Pairing::Free, is_enough)?]
            }
            Batch::Race(cases) => {
                let mut referee = |place, result: &CaseResult| _ = hear(place, result);
                play_race(engine, &mut sessions, [cases, &[]], &mut referee)?
            }
        };
        drop(ticker);
        if let Some(seed) = sessions.iter().flat_map(|session| &session.unjudged).next() {
            bail!("the judge was killed on seed {seed}; the same command resumes the study");
        }
        for warning in reports.iter().flat_map(|report| &report.warnings) {
            if self.warned.insert(discriminant(warning)) {
                self.events.warn(warning);
            }
        }
        Ok(())
    }
}

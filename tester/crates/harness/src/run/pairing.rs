//! Making the comparison with a baseline whole and fair, by playing its solver where that is needed.

use anyhow::{Context, Result, ensure};
use treant_core::model::{Content, Identity, Limits, Run};
use treant_process::files;

use super::baseline::{self, Baseline, Need};
use super::plan::Plan;
use super::{drift, resume};
use crate::engine::Engine;
use crate::problem::{CaseInfo, Problem};
use crate::project::Project;
use crate::solver::{Solver, SolverChoice};
use crate::store::history::StoredRun;

/// The baseline's part in a run.
pub struct Rival<'a> {
    pub need: Need,
    /// Prepared when it is first wanted, since that may take a build.
    solver: Option<Solver>,
    /// Whether the baseline has been seen to give its stored answers again.
    pub repeats: bool,
    /// The baseline's own run, if it is extended beside the candidate.
    pub extended: Option<StoredRun>,
    prepare: &'a dyn Fn(&SolverChoice) -> Result<Solver>,
}

impl<'a> Rival<'a> {
    /// Settles which of the baseline's results serve, and readies its solver if that must play.
    pub fn new(
        project: &Project,
        plan: &mut Plan,
        problem: &dyn Problem,
        cases: &[CaseInfo],
        candidate: &Solver,
        prepare: &'a dyn Fn(&SolverChoice) -> Result<Solver>,
    ) -> Result<Self> {
        let mut rival =
            Self { need: Need::Nothing, solver: None, repeats: false, extended: None, prepare };
        let limits = plan.limits()?;
        let Some(baseline) = &mut plan.baseline else { return Ok(rival) };
        if let Some(run) = &plan.resumed {
            rival.repeats = run.info.record.baseline_repeats;
            if let Some(partner) = run.info.record.partner.clone() {
                let timing = project.store.history.get(&partner)?.info.request.timing;
                let choice = SolverChoice { again: Some(partner), ..SolverChoice::default() };
                rival.solver.insert(prepare(&choice)?).launch.timing = timing;
                rival.need = if plan.request.interleave { Need::Everything } else { Need::TheRest };
            } else if plan.is_extension || !run.info.record.extended.is_empty() {
                rival.follow(project, baseline, problem, cases, limits)?;
            }
            return Ok(rival);
        }
        // One solver on two clocks asks what more time is worth. Two solvers must share a clock.
        let known = &baseline.run.conditions;
        let is_tested = plan.has_own_clock && is_today(&known.solver, candidate);
        baseline.own_timing = is_tested.then_some(known.timing);
        let is_asked = plan.request.interleave;
        rival.need = match is_asked {
            true => Need::Everything,
            false => baseline.settle(project, problem, cases, &plan.request)?,
        };
        if rival.need != Need::Nothing {
            match rival.ready(baseline) {
                Err(error) if is_asked => return Err(error),
                Err(error) => {
                    baseline.do_without_solver(project, rival.need, error)?;
                    rival.need = Need::Nothing;
                }
                // A commit that is built today may meet other ignored files than its results did.
                Ok(()) if baseline.solver.as_ref().is_some_and(|it| it.again.is_none()) => {
                    rival.need = Need::Everything;
                }
                Ok(()) => {}
            }
        }
        plan.request.interleave = rival.need == Need::Everything;
        Ok(rival)
    }

    /// The baseline's solver, if it is to play.
    pub fn player(&self) -> Option<&Solver> {
        self.solver.as_ref().filter(|_| self.need != Need::Nothing)
    }

    /// Call it when the machine is not as it was for the baseline. Unless that repeats its answers,
    /// it is to be interleaved from now on; says whether it is.
    pub fn check(
        &mut self,
        project: &Project,
        plan: &mut Plan,
        engine: &mut dyn Engine,
        cases: &[CaseInfo],
    ) -> Result<bool> {
        let is_open = self.need != Need::Everything && !self.repeats;
        let Some(baseline) = plan.baseline.as_ref().filter(|_| is_open) else { return Ok(false) };
        // With other limits it would not repeat itself, and the verdict says that they differ.
        let has_our_limit = baseline
            .run
            .conditions
            .has_time(plan.request.time_limit, baseline.own_timing.unwrap_or(plan.request.timing));
        // Without its solver, the verdict allows for the difference in speed.
        let is_ready = has_our_limit && self.ready(baseline).is_ok();
        let Some(solver) = self.solver.as_ref().filter(|_| is_ready) else { return Ok(false) };
        self.repeats = drift::repeats(engine, solver, &baseline.run, cases)?;
        if !self.repeats {
            project.events.note(format!(
                "The machine is not as it was for {}, which does not repeat its answers, so the two are run side by side.",
                baseline.called
            ));
            self.need = Need::Everything;
            plan.request.interleave = true;
        }
        Ok(!self.repeats)
    }

    fn ready(&mut self, baseline: &Baseline) -> Result<()> {
        if self.solver.is_none() {
            self.solver = Some(baseline.prepare(self.prepare)?);
        }
        Ok(())
    }

    /// Has the baseline's own run extended too, if it lacks some of `cases` and can play them.
    fn follow(
        &mut self,
        project: &Project,
        baseline: &mut Baseline,
        problem: &dyn Problem,
        cases: &[CaseInfo],
        limits: Limits,
    ) -> Result<()> {
        if cases.iter().all(|case| baseline.run.get(case.seed).is_some()) {
            return Ok(());
        }
        let mut linked = baseline.run.clone();
        project.store.link_to_history(&mut linked)?;
        let Some(entry) = linked.stored else { return Ok(()) };
        let stored = project.store.history.stored(entry);
        let take_up = || {
            ensure!(!stored.is_running(), "it is still going");
            let choice = baseline::again(project, &stored).context("its source is not stored")?;
            let mut solver = (self.prepare)(&choice)?;
            solver.launch.timing = stored.info.request.timing;
            resume::take_up(project, &stored, &mut solver, problem, limits)?;
            Ok(solver)
        };
        let name = stored.called();
        match take_up() {
            Ok(solver) => {
                project
                    .events
                    .note(format!("{name} lacks some of these seeds, so it is extended too."));
                baseline.run = Run { label: baseline.label.clone(), ..stored.load()? };
                self.solver = Some(solver);
                self.need = Need::TheRest;
                self.extended = Some(stored);
            }
            Err(error) => project.events.note(format!("{name} cannot be extended: {error:#}")),
        }
        Ok(())
    }
}

/// Whether `solver`, which has yet to run, has the program and the files that an `earlier` one had.
fn is_today(earlier: &Identity, solver: &Solver) -> bool {
    let is_unchanged = |(key, content): (&String, &Content)| {
        files::short_hash_of(&solver.view.physical(key)).is_ok_and(|hash| hash == content.hash)
    };
    earlier.command.is_some()
        && earlier.command == solver.identity().command
        && earlier.read().all(is_unchanged)
}

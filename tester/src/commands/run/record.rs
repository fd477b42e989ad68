//! Storing a new run, or opening the one that is resumed.

use std::env::args_os;

use anyhow::{Context, Result};

use super::plan::Plan;
use super::resume;
use crate::commands::note;
use crate::commands::project::Project;
use crate::engine::check_same_cases;
use crate::model::{Role, RunInfo, RunRecord, RunRequest, SeedList, StoredRun};
use crate::problem::{CaseInfo, Problem};
use crate::solver::Solver;

/// A solver, and the run that holds its results.
pub struct Side<'a> {
    pub solver: &'a Solver,
    pub stored: StoredRun,
}

pub struct Recorder<'a> {
    pub project: &'a Project,
    pub plan: &'a Plan,
    pub problem: &'a dyn Problem,
}

impl Recorder<'_> {
    /// The run of `solver`, and then that of the `rival` with which it is interleaved.
    pub fn open<'a>(
        &self,
        solver: &'a Solver,
        rival: Option<&'a Solver>,
        cases: &[CaseInfo],
        collapse: Option<f64>,
    ) -> Result<Vec<Side<'a>>> {
        let mut runs = match &self.plan.resumed {
            Some(stored) => self.reopen(stored.clone(), cases)?,
            None => self.create(solver, rival, cases)?,
        };
        if let Some(baseline) = &self.plan.baseline {
            baseline.keep(&runs[0])?;
            runs[0].info.record.collapse = collapse;
            runs[0].save_info()?;
        }
        let solvers = [solver].into_iter().chain(rival);
        Ok(solvers.zip(runs).map(|(solver, stored)| Side { solver, stored }).collect())
    }

    fn reopen(&self, mut stored: StoredRun, cases: &[CaseInfo]) -> Result<Vec<StoredRun>> {
        let earlier = stored.load()?;
        check_same_cases(&earlier, cases).with_context(|| resume::refusal(&stored))?;
        let done = earlier.results.len();
        note(format!("Resuming run {}: {done} of {} cases are done.", stored.id, cases.len()));
        let request = &self.plan.request;
        if (&request.name, &request.comment)
            != (&stored.info.request.name, &stored.info.request.comment)
        {
            stored.set_name(request.name.as_deref())?;
            stored.set_comment(request.comment.as_deref())?;
        }
        stored.info.request = request.clone();
        let partner = stored.info.record.partner.as_ref().filter(|_| request.interleave);
        let partner = partner.map(|id| self.project.store.history.get(id)).transpose()?;
        let mut runs = Vec::from_iter([stored].into_iter().chain(partner));
        for run in &mut runs {
            run.info.record.stopped_early = false;
            run.save_info()?;
        }
        Ok(runs)
    }

    fn create(
        &self,
        solver: &Solver,
        rival: Option<&Solver>,
        cases: &[CaseInfo],
    ) -> Result<Vec<StoredRun>> {
        let mut request = self.plan.request.clone();
        request.arguments = args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
        request.seeds = cases.iter().map(|case| case.seed).collect::<SeedList>().to_string();
        let Some(rival) = rival else { return Ok(vec![self.store(request, solver, None)?]) };
        // The rerun comes first, so that `latest` is the candidate.
        let rerun = RunRequest {
            name: None,
            comment: request.against.as_ref().map(|label| format!("{label} again, interleaved")),
            again: self.plan.rival(self.project)?.and_then(|rival| rival.again),
            csv: None,
            against: None,
            stop_early: false,
            interleave: false,
            tolerance: None,
            ..request.clone()
        };
        let mut rerun = self.store(rerun, rival, None)?;
        let candidate = self.store(request, solver, Some(rerun.id.clone()))?;
        rerun.info.record.partner = Some(candidate.id.clone());
        rerun.save_info()?;
        Ok(vec![candidate, rerun])
    }

    fn store(
        &self,
        request: RunRequest,
        solver: &Solver,
        partner: Option<String>,
    ) -> Result<StoredRun> {
        let history = &self.project.store.history;
        let command = |role| Some(self.problem.program(role)?.command.clone());
        let record = RunRecord {
            started: jiff::Timestamp::now(),
            commit: solver.origin.commit.clone(),
            dirty: solver.origin.dirty,
            solver: solver.info.clone(),
            problem: self.project.problem_name().into(),
            objective: self.project.objective(),
            source: solver.origin.source.as_ref().map(|source| source.id.clone()),
            as_of: solver.origin.as_of,
            judge: command(Role::Judge),
            generator: command(Role::Generator),
            partner,
            ..RunRecord::default()
        };
        history.create(RunInfo { request, record }, &solver.origin.patch)
    }
}

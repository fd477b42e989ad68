//! Finding the run that `--resume` means, and refusing to finish it on other terms.

use anyhow::{Context, Result, bail, ensure};
use treant_core::model::{Identity, Limits, Role, SeedList};

use crate::engine;
use crate::problem::Problem;
use crate::project::Project;
use crate::solver::Solver;
use crate::store::history::StoredRun;

/// The newest run that was cut short or, if there is none, the newest. `seeds` narrow the choice, so
/// that adding `--resume` to the first command finds its run.
pub fn find(project: &Project, seeds: Option<&SeedList>, is_filtered: bool) -> Result<StoredRun> {
    let history = &project.store.history;
    let mut fallback = None;
    for run in history.own_newest_first()? {
        let planned = run.info.seed_list()?;
        let fits = |wanted: &SeedList| {
            let is_wanted = |seed| wanted.as_slice().binary_search(seed).is_ok();
            *wanted == planned || is_filtered && planned.as_slice().iter().all(is_wanted)
        };
        if !seeds.is_none_or(fits) {
            continue;
        }
        if !run.info.record.stopped_early
            && run.results()?.len() < planned.as_slice().len()
            && !run.is_running()
        {
            // A baseline's rerun is finished together with its candidate.
            let candidate =
                run.info.record.partner.as_ref().filter(|_| run.info.request.against.is_none());
            return Ok(candidate.map(|id| history.find(id)).transpose()?.flatten().unwrap_or(run));
        }
        fallback.get_or_insert(run);
    }
    let run = fallback.context(match seeds {
        Some(_) => "nothing to resume: no stored run has these seeds",
        None => "nothing to resume: no run is stored here",
    })?;
    ensure!(!run.is_running(), "run {} is still going", run.id);
    Ok(run)
}

pub fn refusal(run: &StoredRun) -> String {
    format!("cannot resume run {}", run.id)
}

/// Readies `solver` and `problem` to go on with `run`. Fails unless its conditions hold today.
pub fn take_up(
    project: &Project,
    run: &StoredRun,
    solver: &mut Solver,
    problem: &dyn Problem,
    limits: Limits,
) -> Result<()> {
    let history = &project.store.history;
    let record = &run.info.record;
    let source = run.source(history).ok();
    let remedy = |role| match (role, &source) {
        (Some(Role::Solver), Some(_)) => {
            format!("add `--again {}` to use its stored solver, or start a new run", run.id)
        }
        (Some(_), _) => "restore it, or start a new run".into(),
        (None, _) => "start a new run".to_string(),
    };
    let mut earlier = run.conditions()?;
    if !run.has_facts() {
        // A stored solver is that run's by its making.
        let is_stored = solver.origin.as_of == Some(record.started);
        if !is_stored && let Err(error) = solver.check_against_source(run, history) {
            let role = source.is_some().then_some(Role::Solver);
            bail!("{}: {error:#}; {}", refusal(run), remedy(role));
        }
        earlier.solver = Identity::default();
    }
    let since = record.as_of.unwrap_or(record.started);
    engine::look_again(&earlier, since, source.as_ref(), solver, problem, limits)
        .with_context(|| refusal(run))?;
    if run.has_facts() {
        solver.take_variables(&earlier.solver.values);
    }
    match earlier.disparities(&engine::conditions(solver, problem, limits)).first() {
        Some(disparity) => bail!("{}: {disparity}; {}", refusal(run), remedy(disparity.role())),
        None => Ok(()),
    }
}

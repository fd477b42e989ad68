//! The cases that a bundle's solver has failed in any stored run.

use anyhow::Result;
use treant_core::model::Identity;
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;

pub struct FailedRun {
    pub run: StoredRun,
    pub seeds: Vec<u64>,
    /// Whether it had the project's limits and clock.
    pub is_usual: bool,
}

/// The runs with a failed case among `known`, which are of one solver, and among all others of that
/// solver. Those under the project's conditions come first, and then the newest.
pub fn failed_runs(project: &Project, known: &[StoredRun]) -> Result<Vec<FailedRun>> {
    let solvers = Vec::from_iter(known.iter().flat_map(StoredRun::conditions).map(|it| it.solver));
    let limits = project.limits();
    let mut failed = Vec::new();
    let Some(first) = known.first() else { return Ok(failed) };
    for run in project.store.history.newest_first()? {
        if run.info.record.solver.env != first.info.record.solver.env {
            continue;
        }
        let Ok(conditions) = run.conditions() else { continue };
        if !known.iter().any(|it| it.id == run.id)
            && !solvers.iter().any(|solver| are_one(solver, &conditions.solver))
        {
            continue;
        }
        let results = run.results().unwrap_or_default();
        let seeds = Vec::from_iter(results.iter().filter(|it| !it.is_accepted()).map(|it| it.seed));
        let is_usual = conditions.has_time(limits.time.as_secs_f64(), project.config.run.timing())
            && conditions.memory_limit_mib.is_none_or(|mib| mib == limits.memory_mib);
        if !seeds.is_empty() {
            failed.push(FailedRun { run, seeds, is_usual });
        }
    }
    failed.sort_by_key(|it| !it.is_usual);
    Ok(failed)
}

fn are_one(one: &Identity, other: &Identity) -> bool {
    let is_same_program =
        one.command.is_some() && one.command == other.command && one.mismatch(other).is_none();
    // Two builds of one source need not give the same bytes.
    let is_built_alike = one.recipe.is_some()
        && one.recipe == other.recipe
        && !one.built_from.is_empty()
        && one.built_from == other.built_from
        && one.variables == other.variables;
    is_same_program || is_built_alike
}

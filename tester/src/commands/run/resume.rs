//! Finding the run that `--resume` means, and refusing to finish it on other terms.

use anyhow::{Context, Result, ensure};

use crate::commands::project::Project;
use crate::model::{RunRequest, SeedList, StoredRun};
use crate::problem::Fingerprints;
use crate::solver::Solver;

/// The newest run that was cut short or, if there is none, the newest. `seeds` narrow the choice, so
/// that adding `--resume` to the first command finds its run.
pub fn find(project: &Project, seeds: Option<&SeedList>, is_filtered: bool) -> Result<StoredRun> {
    let history = &project.store.history;
    let mut fallback = None;
    for run in history.newest_first()? {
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
                run.info.record.partner.as_ref().filter(|_| !run.info.request.interleave);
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

pub fn check_flags(run: &StoredRun, new: &RunRequest) -> Result<()> {
    let old = &run.info.request;
    ensure!(
        (old.time_limit, old.memory_limit_mib) == (new.time_limit, new.memory_limit_mib),
        "{}: it had other limits ({} s and {} MiB)",
        refusal(run),
        old.time_limit,
        old.memory_limit_mib
    );
    ensure!(old.interleave == new.interleave, "{}: it began without --interleave", refusal(run));
    ensure!(
        !old.interleave || old.against == new.against,
        "{}: it is interleaved with another baseline",
        refusal(run)
    );
    Ok(())
}

/// Fails unless the run had this solver, this judge and this generator.
pub fn check_programs(run: &StoredRun, solver: &Solver, now: Option<&Fingerprints>) -> Result<()> {
    let record = &run.info.record;
    let refusal = refusal(run);
    let (fingerprint, remedy) = match record.source {
        Some(_) => {
            (&solver.info.fingerprint, format!("add `--again {}` to use its stored solver", run.id))
        }
        None => (&solver.released_fingerprint, "restore it".into()),
    };
    ensure!(
        record.solver.fingerprint == *fingerprint,
        "{refusal}: the solver has changed since then; {remedy}, or start a new run"
    );
    let programs = [
        ("judge", &record.judge, now.map(|now| &now.judge)),
        ("generator", &record.generator, now.and_then(|now| now.generator.as_ref())),
    ];
    for (name, then, now) in programs {
        ensure!(
            then.is_none() || then.as_ref() == now,
            "{refusal}: the {name} or its settings have changed since then; restore them, or start a new run"
        );
    }
    Ok(())
}

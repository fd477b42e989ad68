//! Finding the stored run that had a bundle's source and settings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use treant_core::model::Identity;
use treant_harness::config;
use treant_harness::inputs::variables;
use treant_harness::language::{Invocation, Language};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;
use treant_process::files;

use crate::origin::SolverCommands;

/// These say only where a solver's files lie.
const PLACES: [&str; 5] = ["-o", "-iquote", "--bin", "--manifest-path", "--target-dir"];

/// The newest run of the solver that `commands` make of `sources`, of which the first is the main
/// file. Its files may have had other names.
pub fn equal_run(
    project: &Project,
    commands: &SolverCommands,
    sources: &[PathBuf],
) -> Result<Option<StoredRun>> {
    let hashes = sources.iter().map(|path| files::short_hash_of(path));
    let hashes = hashes.collect::<Result<Vec<_>>>()?;
    let recipe = config::recipe(&commands.build, &commands.run, &commands.env);
    let wanted = settings_in(&commands.build, &commands.run);
    for run in project.store.history.newest_first()? {
        let solver = &run.info.record.solver;
        if solver.env != commands.env {
            continue;
        }
        let Ok(identity) = run.conditions().map(|conditions| conditions.solver) else { continue };
        let has_settings = identity.recipe.as_ref() == Some(&recipe)
            || !run.info.request.no_build && settings_in(&solver.build, &solver.command) == wanted;
        if has_settings
            && has_files(project, &run, &identity, &hashes)
            && identity.values.iter().all(|(name, it)| variables::of_shell().get(name) == Some(it))
            && run.results().is_ok_and(|results| !results.is_empty())
        {
            return Ok(Some(run));
        }
    }
    Ok(None)
}

/// The words of a solver's commands, but for the paths of its source and its program.
fn settings_in(build: &[Vec<String>], run: &[String]) -> Vec<String> {
    let mut words = Vec::new();
    for call in build.iter().map(|step| Invocation::new(step)).chain([Invocation::new(run)]) {
        let is_built = !build.is_empty() && call.words == run;
        words.extend(call.words.first().filter(|_| !is_built).cloned());
        for argument in call.arguments() {
            let is_place = match argument.flag {
                Some(flag) => PLACES.contains(&flag),
                None => Language::of_file(argument.words[0].as_ref()).is_some(),
            };
            words.extend(argument.words.iter().filter(|_| !is_place).cloned());
        }
    }
    words
}

fn has_files(project: &Project, run: &StoredRun, identity: &Identity, hashes: &[String]) -> bool {
    let used = identity.inputs().chain(&identity.programs);
    let mut known: HashSet<String> = used.map(|(_, content)| content.hash.clone()).collect();
    if !known.contains(&hashes[0]) {
        return false;
    }
    // A module that no case imported was never read, and is only in the stored source.
    if identity.built_from.is_empty() && !hashes.iter().all(|hash| known.contains(hash)) {
        let source = run.source(&project.store.history);
        known.extend(source.iter().flat_map(|source| source.hashes()).map(|(_, hash)| hash));
    }
    // A Makefile or a manifest decides what the source means.
    let is_same = |key: &str, hash: &String| {
        let is_source = Language::of_file(key.as_ref()).is_some() || Path::new(key) == config::FILE;
        is_source
            || hashes.contains(hash)
            || files::short_hash_of(&project.root.join(key)).is_ok_and(|now| now == *hash)
    };
    let mut built_from = identity.built_from.iter();
    hashes.iter().all(|hash| known.contains(hash))
        && (identity.is_unwatched || built_from.all(|(key, it)| is_same(key, &it.hash)))
}

//! Finding the stored run that had a bundle's source and settings.

use std::path::PathBuf;

use anyhow::Result;
use treant_core::model::{Content, Identity};
use treant_harness::config;
use treant_harness::inputs::variables;
use treant_harness::language::{Invocation, Language};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;
use treant_process::files;

use crate::origin::{Origin, SolverCommands};

/// These say only where a solver's files lie.
const PLACES: [&str; 5] = ["-o", "-iquote", "--bin", "--manifest-path", "--target-dir"];

/// A file of the bundle.
struct SourceFile {
    /// From the project's folder.
    key: String,
    hash: String,
}

/// The newest run of the solver that `origin` makes of `sources`, of which the first is the main
/// file. Where a run's files were watched, they may have had other names.
pub fn equal_run(
    project: &Project,
    origin: &Origin,
    sources: &[PathBuf],
) -> Result<Option<StoredRun>> {
    let describe = |path: &PathBuf| {
        let key = origin.in_project(path).to_string_lossy().into();
        Ok(SourceFile { key, hash: files::short_hash_of(path)? })
    };
    let sources = sources.iter().map(describe).collect::<Result<Vec<_>>>()?;
    let SolverCommands { build, run: command, env } = &origin.commands;
    let recipe = config::recipe(build, command, env);
    let wanted = settings_in(build, command);
    for run in project.store.history.newest_first()? {
        let solver = &run.info.record.solver;
        if solver.env != *env {
            continue;
        }
        let Ok(identity) = run.conditions().map(|conditions| conditions.solver) else { continue };
        let has_settings = match identity.is_unwatched {
            true => solver.build == *build && solver.command == *command,
            false => settings_in(&solver.build, &solver.command) == wanted,
        };
        if (identity.recipe.as_ref() == Some(&recipe) || has_settings && !run.info.request.no_build)
            && has_files(project, &run, &identity, &sources)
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

fn has_files(
    project: &Project,
    run: &StoredRun,
    identity: &Identity,
    sources: &[SourceFile],
) -> bool {
    // Where use could not be seen, these are all of the project, and only a name tells its part.
    let is_guessed = identity.is_unwatched
        || run.info.record.solver.build.is_empty() && !identity.built_from.is_empty();
    let was_used = |file: &SourceFile| {
        let mut used = identity.inputs().chain(&identity.programs);
        used.any(|(key, content)| content.hash == file.hash && (!is_guessed || *key == file.key))
    };
    // A module that no case imported was never read, and is only in the stored source.
    let was_there = |file: &SourceFile| {
        let is_it = |(key, hash): (String, String)| key == file.key && hash == file.hash;
        identity.built_from.is_empty()
            && run.source(&project.store.history).is_ok_and(|source| source.hashes().any(is_it))
    };
    // A Makefile or a manifest decides what the source means.
    let is_unchanged = |(key, content): (&String, &Content)| {
        Language::of_file(key.as_ref()).is_some()
            || key == config::FILE
            || sources.iter().any(|file| file.hash == content.hash)
            || files::short_hash_of(&project.root.join(key)).is_ok_and(|now| now == content.hash)
    };
    was_used(&sources[0])
        && sources.iter().all(|file| was_used(file) || was_there(file))
        && (is_guessed || identity.built_from.iter().all(is_unchanged))
}

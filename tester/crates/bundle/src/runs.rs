//! Finding the stored runs that had a bundle's source and settings.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use treant_core::model::{Content, Identity};
use treant_harness::config;
use treant_harness::inputs::variables;
use treant_harness::language::{Invocation, Language, PYTHON};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;
use treant_process::files;

use crate::choice;
use crate::origin::{Origin, SolverCommands};

/// These say only where a solver's files lie.
const PLACES: [&str; 5] = ["-o", "-iquote", "--bin", "--manifest-path", "--target-dir"];

/// A file of the bundle.
struct SourceFile {
    /// From the project's folder.
    key: String,
    hash: String,
}

/// A bundle's main file, and how the solver's commands use it.
pub struct MainFile {
    hash: String,
    is_script: bool,
    has_build: bool,
    /// Whether the command that runs the solver takes it, as `cargo run` does.
    is_run: bool,
}

impl MainFile {
    pub fn new(path: &Path, origin: &Origin, calls: &[Invocation]) -> Result<Self> {
        let is_script = PYTHON.has_file(path);
        let has_build = !origin.commands.build.is_empty();
        let is_run = (is_script || !has_build) && choice::is_main(path, calls);
        Ok(Self { hash: files::short_hash_of(path)?, is_script, has_build, is_run })
    }

    /// Whether the solver of a run is known to come from this file. A program that was compiled by
    /// hand is not, even if it is newer: any flags may have made it.
    fn has_made(&self, solver: &Identity) -> bool {
        let is_it = |(_, content): (&String, &Content)| content.hash == self.hash;
        if self.is_script {
            self.is_run || !solver.is_unwatched && solver.read().chain(&solver.programs).any(is_it)
        } else {
            self.is_run || self.has_build && solver.built_from.iter().any(is_it)
        }
    }
}

/// Fails unless the solver of `run`, which `origin` has restored, is known to come from `main`.
pub fn check_source(
    project: &Project,
    run: &StoredRun,
    origin: &Origin,
    main: &MainFile,
) -> Result<()> {
    // Format 2 did not record what a build read.
    let is_old = !run.has_facts() || run.info.record.program.is_some();
    let was_built = main.has_build && !run.info.request.no_build;
    if main.has_made(&origin.identity) || is_old && was_built {
        return Ok(());
    }
    let has_built_it = |other: &StoredRun| {
        other.id != run.id
            && !other.info.record.solver.build.is_empty()
            && other.conditions().is_ok_and(|it| is_maker(&it.solver, &origin.identity))
    };
    let remedy = match project.store.history.newest_first()?.find(has_built_it) {
        Some(maker) => format!("Run {} built that program; give it to --from.", maker.called()),
        None => format!(
            "Make a run that builds it: with `build` under [solver] in {}, and with neither \
             --no-build nor a command after `--`.",
            config::FILE
        ),
    };
    bail!(
        "run {} did not build its program from its source, so nothing shows which code and values \
         that had\n{remedy} A plain `tester bundle` takes today's source.",
        run.called()
    )
}

/// Whether `maker` was built, and `user` ran its program, perhaps through another such as `nice`.
fn is_maker(maker: &Identity, user: &Identity) -> bool {
    let was_run = |program: &Content| {
        user.programs.iter().chain(user.read()).any(|(_, it)| it.hash == program.hash)
    };
    !maker.built_from.is_empty()
        && !maker.programs.is_empty()
        && maker.programs.values().all(was_run)
}

/// The runs of the solver that `origin` makes of `sources`: those with most cases first, and then
/// the newest. Where a run's files were watched, they may have had other names.
pub fn equal_runs(
    project: &Project,
    origin: &Origin,
    main: &MainFile,
    sources: &[PathBuf],
) -> Result<Vec<StoredRun>> {
    let describe = |path: &PathBuf| {
        let key = origin.in_project(path).to_string_lossy().into();
        Ok(SourceFile { key, hash: files::short_hash_of(path)? })
    };
    let sources = sources.iter().map(describe).collect::<Result<Vec<_>>>()?;
    let SolverCommands { build, run: command, env } = &origin.commands;
    let recipe = config::recipe(build, command, env);
    let wanted = settings_in(build, command);
    let mut equal = Vec::new();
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
            && main.has_made(&identity)
            && has_files(project, &run, &identity, &sources)
            && identity.values.iter().all(|(name, it)| variables::of_shell().get(name) == Some(it))
            && let Ok(results) = run.results()
            && !results.is_empty()
        {
            equal.push((results.len(), run));
        }
    }
    equal.sort_by_key(|&(cases, _)| Reverse(cases));
    Ok(equal.into_iter().map(|(_, run)| run).collect())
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

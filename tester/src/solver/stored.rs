//! Storing the files that a run ran, and running them again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::recipe::{self, Recipe};
use super::{Notice, Origin, Site, Solver, Workspace};
use crate::config::Config;
use crate::model::{StoredRun, Variables};
use crate::process::Scratch;
use crate::store::history::History;
use crate::store::source::Source;

/// Holds the Nth word's file under `N/`, where that file has no place of its own in the project.
const BY_WORD: &str = ".tester/program";

impl Solver {
    /// Stores the files that are run. `None` if the solver would have to be built again anyway.
    pub fn store_program(&self, history: &History) -> Result<Option<Source>> {
        let Some((workspace, snapshot)) = &self.frozen else { return Ok(None) };
        if !snapshot.has_product() && !workspace.recipe.build.is_empty() {
            return Ok(None);
        }
        let mut files = Vec::new();
        for copy in &snapshot.copies {
            let place = copy.home.clone().unwrap_or_else(|| {
                let name = copy.original.file_name().unwrap_or_default();
                Path::new(BY_WORD).join(copy.word.to_string()).join(name)
            });
            files.push((place.to_string_lossy().into_owned(), copy.path.clone()));
        }
        for path in snapshot.watched.paths() {
            files.extend(
                snapshot
                    .home_of(path)
                    .map(|home| (home.to_string_lossy().into_owned(), path.clone())),
            );
        }
        files.sort();
        files.dedup_by(|one, other| one.0 == other.0);
        history.sources().store_files(&files)
    }
}

/// The solver of `run`, in a folder of its own, with `env` added to its variables.
pub fn again(site: Site<'_>, run: &StoredRun, env: &Variables) -> Result<Solver> {
    let record = &run.info.record;
    let refusal = || format!("cannot run the solver of {} again", run.id);
    let source = run.source(site.history).with_context(refusal)?;
    let program = record.program.as_ref().map(|id| site.history.sources().open(id));
    let program = program.transpose()?.flatten();
    let scratch = Scratch::new()?;
    let folder = scratch.path().join("source");
    source.restore(&folder)?;

    let mut recipe = Recipe {
        name: record.solver.name.clone(),
        run: record.solver.command.clone(),
        env: record.solver.env.clone(),
        ..Recipe::default()
    };
    let config = Config::load(&folder).ok().flatten().unwrap_or_else(|| site.config.clone());
    let own = recipe::configured(&config, recipe.name.as_deref()).unwrap_or_default();
    if let Some(own) = own.filter(|own| own.run.0 == recipe.run || record.solver.revision.is_some())
    {
        recipe.build = own.build.iter().map(|words| words.0.clone()).collect();
    }
    if let Some(program) = &program {
        program.write_into(&folder)?;
    }
    recipe.located = Some(relocate(&recipe.run, site.root, &folder)?);
    let is_rebuilt = program.is_none() && !recipe.build.is_empty();
    let is_changed = |name: &String| recipe.env.get(name) != env.get(name);
    if let Some(name) = env.keys().find(|name| is_changed(name) && recipe.builds_with(name)) {
        bail!("{}: {name} is fixed when it is built; `tester restore` gives its source", refusal());
    }
    if !is_rebuilt {
        recipe.build.clear();
    }

    let mut workspace = Workspace::new(site, recipe)?;
    workspace.revision.clone_from(&record.solver.revision);
    workspace.move_to(folder, scratch);
    let stored_env = record.solver.env.clone();
    let mut snapshot = workspace.freeze(&stored_env, Some(site.notify)).with_context(refusal)?;
    snapshot.add_modules(Some(&source))?;
    let solver = Solver::assemble(workspace.into(), snapshot.into(), stored_env)?;
    if solver.info.fingerprint != record.solver.fingerprint {
        ensure!(
            is_rebuilt,
            "{}: it used a file that was not stored, being outside this folder or too large, and \
             that file is now missing or changed",
            refusal()
        );
        (site.notify)(Notice::Rebuilt(run.id.clone()));
    }
    let commit = record.commit.clone();
    let origin = Origin { commit, dirty: record.dirty, patch: run.diff()?, source: Some(source) };
    Ok(Solver { origin, ..solver.variant(env)? })
}

/// `command` with each of its stored files where it lies in `folder`.
fn relocate(command: &[String], root: &Path, folder: &Path) -> Result<Vec<String>> {
    let root = fs::canonicalize(root)?;
    let place = |(number, word): (usize, &String)| -> Option<PathBuf> {
        if let Ok(mut files) = fs::read_dir(folder.join(BY_WORD).join(number.to_string())) {
            return Some(files.next()?.ok()?.path());
        }
        if let Ok(inner) = Path::new(word).strip_prefix(&root) {
            return Some(folder.join(inner)).filter(|path| path.is_file());
        }
        // An interpreter in a virtual environment is no source, and stays where it is.
        let is_left_behind = number == 0 && word.contains('/') && !folder.join(word).exists();
        Some(root.join(word)).filter(|path| is_left_behind && super::snapshot::is_runtime(path))
    };
    let located = command.iter().enumerate().map(|numbered| {
        place(numbered).map_or(numbered.1.clone(), |path| path.to_string_lossy().into_owned())
    });
    Ok(located.collect())
}

//! The folder that workers start in. It holds this program, the settings, and a tree for the problem
//! and for each solver. A copy lies there at the path that it has here, so relative paths still hold.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf, absolute};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use treant_process::{Scratch, files};

use super::shipped::Shipped;
use crate::config::{self, Config, Words};
use crate::engine::Work;
use crate::inputs::View;
use crate::problem::Program;
use crate::solver::Solver;
use crate::store::source::is_secret;

const PROJECT: &str = "root";
const SETTINGS_FILE: &str = "settings.json";
/// The most that is copied for a run, beside this program and cases.
const MAX_MIB: u64 = 4096;

/// How workers reach the user's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Copies,
    SharedFolder,
}

/// What every worker of a run is told. Relative paths start from the archive.
#[derive(Serialize, Deserialize)]
pub struct WorkerSettings {
    pub project: PathBuf,
    pub in_dir: PathBuf,
    pub time_limit: Duration,
    pub memory_limit_mib: u64,
    /// In place of those in the problem's settings.
    pub judge: Option<Vec<String>>,
    pub generator: Option<Vec<String>>,
}

impl WorkerSettings {
    pub fn read(archive: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&files::read(&archive.join(SETTINGS_FILE), 16)?)?)
    }

    /// The settings in `archive`, with a problem that needs no building.
    pub fn config(&self, archive: &Path) -> Result<Config> {
        let mut config = Config::load(archive)?.unwrap_or_default();
        if let (Some(problem), Some(judge)) = (&mut config.problem, self.judge.clone()) {
            (problem.tools, problem.build) = (None, None);
            (problem.judge, problem.generator) = (Words(judge), self.generator.clone().map(Words));
        }
        // The script is not sent, and the tester at home has its features already.
        config.problem.iter_mut().for_each(|problem| problem.feature_command = None);
        Ok(config)
    }
}

pub struct Archive {
    folder: Scratch,
    reach: Reach,
    pub in_dir: PathBuf,
    bytes: u64,
    rounds: u32,
    /// What the user named with `--ship`.
    extras: Vec<PathBuf>,
    trees: Vec<Arc<View>>,
    /// What has been added since the last tar file.
    unsent: Vec<PathBuf>,
}

impl Archive {
    /// Gathers what `work` needs, and the `extras` that the user named.
    pub fn pack(work: Work<'_>, reach: Reach, extras: &[PathBuf]) -> Result<Self> {
        let folder = Scratch::within(work.scratch)?;
        let here = absolute(work.root)?;
        let mut archive = Self {
            folder,
            reach,
            in_dir: absolute(work.in_dir)?,
            bytes: 0,
            rounds: 0,
            extras: extras.iter().map(|extra| here.join(extra)).collect(),
            trees: Vec::new(),
            unsent: Vec::new(),
        };
        let tester = std::env::current_exe()?;
        fs::copy(&tester, archive.path().join("tester"))
            .with_context(|| format!("cannot copy {}", tester.display()))?;

        let problem = work.config.problem.as_ref();
        let mut settings = WorkerSettings {
            project: here.clone(),
            in_dir: archive.in_dir.clone(),
            time_limit: work.limits.time,
            memory_limit_mib: work.limits.memory_mib,
            judge: problem.map(|problem| problem.judge.0.clone()),
            generator: problem.and_then(|problem| Some(problem.generator.clone()?.0)),
        };
        Shipped::of(work.solver, &mut archive)?;
        if reach == Reach::Copies {
            (settings.project, settings.in_dir) = (mirror(PROJECT, &here), "in".into());
            files::make_folder(&archive.path().join(&settings.project))?;
            for word in settings.judge.iter_mut().chain(&mut settings.generator).flatten() {
                archive.add_named(word, &here)?;
            }
            for extra in archive.extras.clone().into_iter().filter(|_| problem.is_some()) {
                archive.add(&extra, &mirror(PROJECT, &extra))?;
            }
        }
        if problem.is_some() {
            fs::copy(here.join(config::FILE), archive.path().join(config::FILE))?;
        }
        fs::write(archive.path().join(SETTINGS_FILE), serde_json::to_vec(&settings)?)?;
        Ok(archive)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes the whole archive as a tar file.
    pub fn tar(&mut self, to: &Path) -> Result<()> {
        self.unsent.clear();
        tar(to, |builder| builder.append_dir_all(".", self.path()))
    }

    /// Writes what has been added since as a tar file. Says whether there was anything.
    pub fn tar_unsent(&mut self, to: &Path) -> Result<bool> {
        let names = std::mem::take(&mut self.unsent);
        let whole = |name| self.path().join(name);
        tar(to, |tar| names.iter().try_for_each(|it| tar.append_path_with_name(whole(it), it)))?;
        Ok(!names.is_empty())
    }

    /// Copies cases that some host cannot make.
    pub fn add_cases(&mut self, seeds: &[u64]) -> Result<()> {
        files::make_folder(&self.path().join("in"))?;
        for name in seeds.iter().map(|&seed| treant_seeds::file_name(seed)) {
            let case = self.in_dir.join(&name);
            let copy = Path::new("in").join(name);
            fs::copy(&case, self.path().join(&copy))
                .with_context(|| format!("cannot copy {}", case.display()))?;
            self.unsent.push(copy);
        }
        Ok(())
    }

    /// Adds the solvers of a round, and what they and the judge have been found to read. Returns
    /// the name of the file that lists them.
    pub fn add_solvers(&mut self, solvers: &[&Solver], judge: Option<&Program>) -> Result<String> {
        if let Some(judge) = judge.filter(|_| self.reach == Reach::Copies) {
            let view = &judge.view;
            for key in view.suspects().iter().chain(view.inputs.pinned().keys()) {
                let path = view.physical(key);
                self.add(&path, &mirror(PROJECT, &path))?;
            }
        }
        let shipped = solvers.iter().map(|solver| Shipped::of(solver, self));
        let shipped = shipped.collect::<Result<Vec<_>>>()?;
        self.rounds += 1;
        let name = format!("solvers-{}.json", self.rounds);
        fs::write(self.path().join(&name), serde_json::to_vec(&shipped)?)?;
        self.unsent.push(name.clone().into());
        Ok(name)
    }

    /// The folder that holds the copies of a solver's files, or `None` if it needs none. Each
    /// solver has its own, since two may have different files at one path.
    pub fn tree_of(&mut self, solver: &Solver) -> Result<Option<String>> {
        // A checkout, or a stored solver, lies outside the shared folder.
        if self.reach == Reach::SharedFolder && solver.launch.folder.is_none() {
            return Ok(None);
        }
        let known = self.trees.iter().position(|view| Arc::ptr_eq(view, &solver.view));
        let tree = format!("solver-{}", known.unwrap_or(self.trees.len()));
        if known.is_none() {
            self.trees.push(solver.view.clone());
            let folder = mirror(&tree, &solver.view.inputs.places.root);
            files::make_folder(&self.path().join(&folder))?;
            self.unsent.push(folder);
            for extra in self.extras.clone() {
                self.add(&extra, &mirror(&tree, &extra))?;
            }
        }
        Ok(Some(tree))
    }

    /// Copies the file that a word of a problem's command names, and points the word at it.
    fn add_named(&mut self, word: &mut String, here: &Path) -> Result<()> {
        let path = here.join(&*word);
        if path.is_file() && !files::is_system_program(&path) {
            self.add(&path, &mirror(PROJECT, &path))?;
            if word.starts_with('/') {
                *word = route(here, &path).to_string_lossy().into();
            }
        }
        Ok(())
    }

    /// Copies the file or folder at `path` to `copy` in the archive, unless it is there.
    pub fn add(&mut self, path: &Path, copy: &Path) -> Result<()> {
        let failed = || format!("cannot ship {}", path.display());
        let (meta, whole) = (fs::metadata(path).with_context(failed)?, self.path().join(copy));
        if meta.is_dir() {
            files::make_folder(&whole)?;
            for entry in fs::read_dir(path).with_context(failed)? {
                let name = entry?.file_name();
                // The history holds this very archive. A key is sent once the solver misses it.
                if name != ".tester" && name != ".git" && !is_secret(path, name.as_ref()) {
                    self.add(&path.join(&name), &copy.join(&name))?;
                }
            }
        } else if meta.is_file() && !whole.exists() {
            self.bytes += meta.len();
            ensure!(self.bytes <= MAX_MIB << 20, "{}: the limit is {MAX_MIB} MiB in all", failed());
            files::copy(path, &whole).with_context(failed)?;
            self.unsent.push(copy.into());
        }
        Ok(())
    }
}

/// Where the copy of an absolute path lies in a `tree` of the archive.
pub fn mirror(tree: &str, path: &Path) -> PathBuf {
    let mut inner = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => inner.push(name),
            Component::ParentDir => _ = inner.pop(),
            _ => {}
        }
    }
    Path::new(tree).join(inner)
}

/// The way from the copy of `folder` to the copy of `file`, in one tree.
pub fn route(folder: &Path, file: &Path) -> PathBuf {
    let up: PathBuf = mirror("", folder).components().map(|_| Component::ParentDir).collect();
    up.join(mirror("", file))
}

fn tar(to: &Path, fill: impl FnOnce(&mut tar::Builder<File>) -> io::Result<()>) -> Result<()> {
    let mut builder = tar::Builder::new(File::create(to)?);
    // Not every `tar` unpacks sparse entries.
    builder.sparse(false);
    fill(&mut builder)?;
    Ok(builder.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_stay_inside_the_archive() {
        assert_eq!(mirror("root", Path::new("/a/./b/../../../c")), Path::new("root/c"));
        assert_eq!(route(Path::new("/a"), Path::new("/b/c")), Path::new("../b/c"));
    }
}

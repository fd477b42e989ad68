//! The folder that workers start in. It holds this program, the order, and under `root/` a copy of
//! each file that they need, at the path that it has here, so that relative paths still hold.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf, absolute};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::{self, Config, Words};
use crate::engine::Work;
use crate::model::Variables;
use crate::process::Scratch;
use crate::solver::Solver;
use crate::util::files;

const ORDER_FILE: &str = "order.json";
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
pub struct Order {
    pub project: PathBuf,
    pub in_dir: PathBuf,
    pub time_limit: Duration,
    pub memory_limit_mib: u64,
    /// In place of those in the problem's settings.
    pub judge: Option<Vec<String>>,
    pub generator: Option<Vec<String>>,
}

/// A solver as workers call it. Relative paths start from the archive.
#[derive(Serialize, Deserialize)]
pub struct Shipped {
    pub folder: PathBuf,
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: Variables,
    pub stderr_kib: Option<usize>,
}

impl Order {
    pub fn read(archive: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&files::read(&archive.join(ORDER_FILE), 16)?)?)
    }

    /// The settings in `archive`, with a problem that needs no building.
    pub fn config(&self, archive: &Path) -> Result<Config> {
        let mut config = Config::load(archive)?.unwrap_or_default();
        if let (Some(problem), Some(judge)) = (&mut config.problem, self.judge.clone()) {
            (problem.tools, problem.build) = (None, None);
            (problem.judge, problem.generator) = (Words(judge), self.generator.clone().map(Words));
        }
        Ok(config)
    }
}

pub struct Archive {
    folder: Scratch,
    reach: Reach,
    root: PathBuf,
    in_dir: PathBuf,
    bytes: u64,
    batches: u32,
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
            root: here.clone(),
            in_dir: absolute(work.in_dir)?,
            bytes: 0,
            batches: 0,
            unsent: Vec::new(),
        };
        let tester = std::env::current_exe()?;
        fs::copy(&tester, archive.path().join("tester"))
            .with_context(|| format!("cannot copy {}", tester.display()))?;

        let problem = work.config.problem.as_ref();
        let mut order = Order {
            project: here.clone(),
            in_dir: archive.in_dir.clone(),
            time_limit: work.limits.time,
            memory_limit_mib: work.limits.memory_mib,
            judge: problem.map(|problem| problem.judge.0.clone()),
            generator: problem.and_then(|problem| Some(problem.generator.clone()?.0)),
        };
        archive.add_solver(work.solver)?;
        if reach == Reach::Copies {
            (order.project, order.in_dir) = (mirror(&here), "in".into());
            files::make_folder(&archive.path().join(&order.project))?;
            for word in order.judge.iter_mut().chain(&mut order.generator).flatten() {
                archive.add_named(word, &here)?;
            }
            for extra in extras {
                archive.add(&here.join(extra))?;
            }
        }
        if problem.is_some() {
            fs::copy(here.join(config::FILE), archive.path().join(config::FILE))?;
        }
        fs::write(archive.path().join(ORDER_FILE), serde_json::to_vec(&order)?)?;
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
        tar(to, |builder| {
            names
                .iter()
                .try_for_each(|name| builder.append_path_with_name(self.path().join(name), name))
        })?;
        Ok(!names.is_empty())
    }

    /// Copies cases that some host cannot make.
    pub fn add_cases(&mut self, seeds: &[u64]) -> Result<()> {
        files::make_folder(&self.path().join("in"))?;
        for name in seeds.iter().map(|&seed| treant_gen::file_name(seed)) {
            let case = self.in_dir.join(&name);
            let copy = Path::new("in").join(name);
            fs::copy(&case, self.path().join(&copy))
                .with_context(|| format!("cannot copy {}", case.display()))?;
            self.unsent.push(copy);
        }
        Ok(())
    }

    /// Adds the solvers of a batch. Returns the name of the file that lists them.
    pub fn add_solvers(&mut self, solvers: &[&Solver]) -> Result<String> {
        let shipped =
            solvers.iter().map(|solver| self.add_solver(solver)).collect::<Result<Vec<_>>>()?;
        self.batches += 1;
        let name = format!("solvers-{}.json", self.batches);
        fs::write(self.path().join(&name), serde_json::to_vec(&shipped)?)?;
        self.unsent.push(name.clone().into());
        Ok(name)
    }

    /// Copies the solver's own files and those that its arguments name.
    fn add_solver(&mut self, solver: &Solver) -> Result<Shipped> {
        let launch = solver.launch.clone();
        // A checkout, or a stored solver, lies outside the shared folder.
        let is_shared = self.reach == Reach::SharedFolder && launch.folder.is_none();
        let folder = launch.folder.unwrap_or_else(|| self.root.clone());
        let mut shipped = Shipped {
            folder,
            program: launch.program,
            args: launch.args,
            env: launch.env,
            stderr_kib: launch.stderr_kib,
        };
        if is_shared {
            return Ok(shipped);
        }
        let own = solver.files();
        for file in &own {
            self.add(file)?;
        }
        let is_own = |path: &Path| own.iter().any(|file| path.starts_with(file));
        if is_own(&shipped.program) {
            shipped.program = mirror(&shipped.program);
        }
        for word in &mut shipped.args {
            let path = shipped.folder.join(&*word);
            if is_own(&path) {
                *word = route(&shipped.folder, &path).into();
            } else if Path::new(word).is_relative() && path.is_file() {
                self.add(&path)?;
            }
        }
        shipped.folder = mirror(&shipped.folder);
        files::make_folder(&self.path().join(&shipped.folder))?;
        self.unsent.push(shipped.folder.clone());
        Ok(shipped)
    }

    /// Copies the file that a word of a problem's command names, and points the word at it.
    fn add_named(&mut self, word: &mut String, here: &Path) -> Result<()> {
        let path = here.join(&*word);
        if path.is_file() && !files::is_system_program(&path) {
            self.add(&path)?;
            if word.starts_with('/') {
                *word = route(here, &path).to_string_lossy().into();
            }
        }
        Ok(())
    }

    /// Copies the file or folder at an absolute path.
    fn add(&mut self, path: &Path) -> Result<()> {
        let failed = || format!("cannot ship {}", path.display());
        let (meta, copy) = (fs::metadata(path).with_context(failed)?, mirror(path));
        let copy = self.path().join(copy);
        if meta.is_dir() {
            files::make_folder(&copy)?;
            for entry in fs::read_dir(path).with_context(failed)? {
                let entry = entry?;
                // The history holds this very archive.
                if entry.file_name() != ".tester" && entry.file_name() != ".git" {
                    self.add(&entry.path())?;
                }
            }
        } else if meta.is_file() && !copy.exists() {
            self.bytes += meta.len();
            ensure!(self.bytes <= MAX_MIB << 20, "{}: the limit is {MAX_MIB} MiB in all", failed());
            files::make_folder(files::folder_of(&copy))?;
            fs::copy(path, copy).with_context(failed)?;
            self.unsent.push(mirror(path));
        }
        Ok(())
    }
}

/// Where the copy of an absolute path lies in the archive.
fn mirror(path: &Path) -> PathBuf {
    let mut inner = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => inner.push(name),
            Component::ParentDir => _ = inner.pop(),
            _ => {}
        }
    }
    Path::new("root").join(inner)
}

/// The way from the copy of `folder` to the copy of `file`.
fn route(folder: &Path, file: &Path) -> PathBuf {
    let up: PathBuf = mirror(folder).components().map(|_| Component::ParentDir).collect();
    up.join(mirror(file))
}

fn tar(
    to: &Path,
    fill: impl FnOnce(&mut tar::Builder<fs::File>) -> std::io::Result<()>,
) -> Result<()> {
    let mut builder = tar::Builder::new(fs::File::create(to)?);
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
        assert_eq!(mirror(Path::new("/a/./b/../../../c")), Path::new("root/c"));
        assert_eq!(route(Path::new("/a"), Path::new("/b/c")), Path::new("../../root/b/c"));
    }
}

//! A problem that `tester.toml` describes, made and judged by the contest's own programs.

mod batch;
pub mod cases;
mod interactive;
mod judge;
mod programs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use self::cases::Cases;
use self::judge::Judge;
use super::{Attempt, CaseInfo, Problem, Site};
use crate::config::ProblemConfig;
use crate::model::Limits;
pub use crate::process::stand_in;
use crate::process::{self, Ending, Launch, Supervisor, guardian};

/// The name under which runs are stored if `tester.toml` gives none.
pub const NAME: &str = "custom";
/// The most that a solver or a judge may write to standard output.
const MAX_ANSWER_MIB: usize = 64;

/// Any contest's problem.
pub struct External {
    cases: Cases,
    judge: Judge,
    /// This program, which stands in for the solver of an interactive problem.
    stand_in: Option<PathBuf>,
    scratch: TempDir,
}

/// One solver's try at one case, before it starts.
struct Trial<'a> {
    judge: &'a Judge,
    solver: &'a Launch,
    limits: Limits,
    supervisor: &'a Supervisor,
    /// The judge's working folder, which no other case shares.
    folder: &'a Path,
    /// The clean form of the case, in `folder`.
    case: &'a Path,
}

impl External {
    /// Builds the contest's programs, unless they are up to date.
    pub fn open(config: &ProblemConfig, site: Site<'_>) -> Result<Self> {
        programs::build(config, site.root)?;
        let scratch = scratch_folder().context("cannot make a scratch folder")?;
        guardian::remove_later(scratch.path());
        Ok(Self {
            cases: Cases::new(config, site),
            judge: Judge::new(config, site.root)?,
            stand_in: config.interactive.then(std::env::current_exe).transpose()?,
            scratch,
        })
    }
}

/// A private folder whose path leaves room for a socket's, which may have about 100 bytes.
fn scratch_folder() -> std::io::Result<TempDir> {
    let usual = std::path::absolute(std::env::temp_dir())?;
    let parent = if usual.as_os_str().len() <= 64 { &usual } else { Path::new("/tmp") };
    process::private_folder(parent)
}

impl Problem for External {
    fn prepare(&self, seeds: &[u64]) -> Result<Vec<CaseInfo>> {
        self.cases.prepare(seeds, self.scratch.path())
    }

    fn attempt(
        &self,
        info: &CaseInfo,
        solver: &Launch,
        limits: Limits,
        supervisor: &Supervisor,
    ) -> Result<Attempt> {
        let scratch = tempfile::tempdir_in(self.scratch.path())?;
        let (folder, case) =
            (scratch.path(), &scratch.path().join(treant_gen::file_name(info.seed)));
        write(case, self.cases.read_unchanged(info)?.as_bytes())?;
        let trial = Trial { judge: &self.judge, solver, limits, supervisor, folder, case };
        let mut attempt = match &self.stand_in {
            Some(stand_in) => interactive::play(&trial, stand_in)?,
            None => batch::play(&trial)?,
        };
        // What the case says of itself outranks what a solver says of it.
        info.features.iter().for_each(|(name, value)| attempt.features.set(name, value));
        Ok(attempt)
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn is_too_long(ending: &Ending) -> bool {
    ending.stdout.len() > MAX_ANSWER_MIB << 20
}

fn too_long() -> String {
    format!("the output passed {MAX_ANSWER_MIB} MiB")
}

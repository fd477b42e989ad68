//! `run.json`: how a run was made. A field added later needs a default, so that old runs still open.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::result::Objective;

/// All that is needed to tell runs apart and to resume one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunInfo {
    pub started: jiff::Timestamp,
    pub comment: Option<String>,
    pub commit: Option<String>,
    /// Whether tracked source differed from the commit.
    pub dirty: bool,
    /// The tester's own arguments.
    pub arguments: Vec<String>,
    pub solver: SolverInfo,
    /// `ahc054` for the built-in problem.
    pub problem: String,
    pub objective: Objective,
    /// The seeds that the run set out to cover, as a seed list.
    pub seeds: String,
    /// In seconds.
    pub time_limit: f64,
    pub memory_limit_mib: u64,
    pub in_dir: PathBuf,
    pub out_dir: PathBuf,
    /// The file that `--csv` named.
    pub csv: Option<PathBuf>,
    /// Whether `--stop-early` ended it, so that its missing seeds are no accident.
    pub stopped_early: bool,
    /// The value of `-j`.
    #[serde(default)]
    pub jobs: Option<NonZeroU16>,
    /// The other machines that it runs on, if any.
    #[serde(default)]
    pub remote: crate::remote::Args,
}

/// The solver of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SolverInfo {
    pub command: Vec<String>,
    /// Variables set for the solver, beyond those it inherits.
    pub env: BTreeMap<String, String>,
    /// The commit that `--rev` built it from.
    pub revision: Option<String>,
    /// A hash of its files, arguments and `env`.
    pub fingerprint: String,
}

impl RunInfo {
    pub fn seed_list(&self) -> anyhow::Result<treant_gen::SeedList> {
        Ok(self.seeds.parse()?)
    }
}

//! `run.json`: how a run was made. A field added later needs a default, so that old runs still open.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Objective, Placement, SeedList};

/// Environment variables, by name.
pub type Variables = BTreeMap<String, String>;

/// All that is needed to tell runs apart and to resume one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunInfo {
    #[serde(flatten)]
    pub request: RunRequest,
    #[serde(flatten)]
    pub record: RunRecord,
}

/// What was asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunRequest {
    pub comment: Option<String>,
    /// The tester's own arguments.
    pub arguments: Vec<String>,
    /// The seeds that the run set out to cover, as a seed list.
    pub seeds: String,
    /// In seconds.
    pub time_limit: f64,
    pub memory_limit_mib: u64,
    pub in_dir: PathBuf,
    pub out_dir: PathBuf,
    /// The file that `--csv` named.
    pub csv: Option<PathBuf>,
    /// The value of `-j`.
    pub jobs: Option<NonZeroU16>,
    #[serde(default)]
    pub remote: Placement,
}

/// What happened.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunRecord {
    pub started: jiff::Timestamp,
    pub commit: Option<String>,
    /// Whether tracked source differed from the commit.
    pub dirty: bool,
    pub solver: SolverInfo,
    /// `ahc054` for the built-in problem.
    pub problem: String,
    pub objective: Objective,
    /// Whether `--stop-early` ended it, so that its missing seeds are no accident.
    pub stopped_early: bool,
}

/// The solver of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SolverInfo {
    pub command: Vec<String>,
    /// Variables set for the solver, beyond those it inherits.
    pub env: Variables,
    /// The commit that `--rev` built it from.
    pub revision: Option<String>,
    /// A hash of its files, arguments and `env`.
    pub fingerprint: String,
}

impl RunInfo {
    pub fn seed_list(&self) -> anyhow::Result<SeedList> {
        Ok(self.request.seeds.parse()?)
    }
}

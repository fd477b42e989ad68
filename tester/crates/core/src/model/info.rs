//! `run.json`: how a run was made. A field added later needs a default, so that old runs still open.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Measure, Objective, Placement, RunEntry, SeedList, StandIn, Timing, Warning};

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
    pub name: Option<String>,
    pub comment: Option<String>,
    /// The tester's own arguments. They are only ever shown.
    pub arguments: Vec<String>,
    /// The seeds that the run set out to cover, as a seed list.
    pub seeds: String,
    /// In seconds.
    pub time_limit: f64,
    pub memory_limit_mib: u64,
    #[serde(default)]
    pub timing: Timing,
    pub in_dir: PathBuf,
    pub out_dir: PathBuf,
    /// The file that `--csv` named.
    pub csv: Option<PathBuf>,
    /// The value of `-j`.
    pub jobs: Option<NonZeroU16>,
    #[serde(default)]
    pub remote: Placement,
    /// The baseline: a stored run's id, or else its name as the user gave it.
    pub against: Option<String>,
    /// The value of `--against`, which may since have come to mean another run.
    pub against_as_typed: Option<String>,
    /// Whether the solver was given after `--`.
    #[serde(default)]
    pub has_typed_command: bool,
    #[serde(default)]
    pub stop_early: bool,
    /// Whether the baseline's solver runs again beside this one.
    #[serde(default)]
    pub interleave: bool,
    /// The change that is too small to matter, as a fraction.
    pub tolerance: Option<f64>,
    /// The value of `--measure`.
    pub measure: Option<Measure>,
    /// The id of the run whose stored solver `--again` named.
    pub again: Option<String>,
    #[serde(default)]
    pub no_build: bool,
    /// Whether the seeds were chosen by what a solver did on them, as by `--failed`.
    #[serde(default)]
    pub is_picked: bool,
    /// Whether `--where` kept only one kind of case.
    #[serde(default)]
    pub is_filtered: bool,
    /// Whether `--env` was given.
    #[serde(default)]
    pub sets_variables: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
}

/// A run's part in a race. Each repeat of each entrant is a run of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The race's id, which has the form of a run's.
    pub race: String,
    pub race_name: Option<String>,
    /// What the user called the entrant, such as `V=6`.
    pub label: String,
    pub is_baseline: bool,
    /// Which of the entrant's `repeats` it is, from 0.
    pub repeat: usize,
    pub repeats: usize,
    /// Its place among the race's runs, from 0, and how many those are.
    pub place: usize,
    pub runs: usize,
}

impl Entry {
    /// The race's name, or else the last four letters of its id.
    pub fn race_title(&self) -> &str {
        self.race_name.as_deref().unwrap_or(RunEntry::short_id(&self.race))
    }

    /// Whether `name` is the race's id, its name or its four letters.
    pub fn is_race_called(&self, name: &str) -> bool {
        self.race == name
            || self.race_name.as_deref() == Some(name)
            || RunEntry::short_id(&self.race) == name
    }

    /// The entrant, as commands take it: `RACE/LABEL`.
    pub fn title(&self) -> String {
        format!("{}/{}", self.race_title(), self.label)
    }

    /// Whether `name` is the entrant's `RACE/LABEL`, or `RACE` if it is alone there. Its first repeat
    /// stands for it.
    pub fn is_called(&self, name: &str) -> bool {
        let race = name.strip_suffix(&self.label).and_then(|rest| rest.strip_suffix('/'));
        let race = race.or((self.runs == self.repeats).then_some(name));
        self.repeat == 0 && race.is_some_and(|race| self.is_race_called(race))
    }
}

/// What happened.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunRecord {
    pub started: jiff::Timestamp,
    pub commit: Option<String>,
    /// Whether the project's source differed from the commit.
    pub dirty: bool,
    pub solver: SolverInfo,
    /// `ahc054` for the built-in problem.
    pub problem: String,
    pub objective: Objective,
    /// Whether `--stop-early` ended it, so that its missing seeds are no accident.
    pub stopped_early: bool,
    /// The size of collapse that early stopping guards against. It is fixed at the start, so that
    /// every later reading repeats the same test.
    pub collapse: Option<f64>,
    /// When the solver was frozen, if it is that of an earlier run.
    pub as_of: Option<jiff::Timestamp>,
    /// The id of the stored source.
    pub source: Option<String>,
    /// In format 2, the id of the stored copies of the files that were run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// Hashes of their commands, settings and programs. The built-in problem has none.
    pub judge: Option<String>,
    pub generator: Option<String>,
    /// The names of the features that were read from its cases.
    pub features: Option<Vec<String>>,
    /// The id of the run in which the baseline's solver played beside this one, and the other way.
    pub partner: Option<String>,
    /// What the user called the baseline, if this run is its replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_of: Option<String>,
    /// The id of the stored run that had the baseline's results.
    pub baseline: Option<String>,
    /// The commit that the baseline named, and whose results were taken for its own.
    pub baseline_commit: Option<String>,
    pub stand_in: Option<StandIn>,
    /// Whether the baseline's solver gave its stored answers again.
    #[serde(default)]
    pub baseline_repeats: bool,
    /// The share of its score that the solver was seen to lose with each share of its speed.
    pub sensitivity: Option<f64>,
    /// The seeds that have no result because the judge was killed.
    #[serde(default)]
    pub unjudged: Vec<u64>,
    /// After how many seeds it left its race, known to be behind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_after: Option<usize>,
    /// When `--extend` gave it seeds that it had not planned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extended: Vec<jiff::Timestamp>,
    pub load: Option<Load>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

/// How busy the machine was during a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// Cases at a time, on all hosts together.
    pub jobs: usize,
    /// `None` for a run on other machines.
    pub cores: Option<usize>,
    /// The mean number of cores that other programs kept busy, where that was measured.
    pub others: Option<f64>,
}

/// The solver of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SolverInfo {
    /// What `--solver` named: a `[solvers.NAME]`, a file or a folder.
    pub name: Option<String>,
    pub command: Vec<String>,
    /// The steps that built it, in which `{NAME}` stands for a variable. Earlier versions kept none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub build: Vec<Vec<String>>,
    /// Its main source, if `--solver` named a file or a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Variables set for the solver, beyond those it inherits.
    pub env: Variables,
    /// The commit that `--rev` built it from.
    pub revision: Option<String>,
    /// A hash of all that it is known to be.
    pub fingerprint: String,
}

impl RunInfo {
    pub fn seed_list(&self) -> anyhow::Result<SeedList> {
        Ok(self.request.seeds.parse()?)
    }
}

//! `study.json`: what a study belongs to, what it was asked for, and which run is which.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use treant_core::model::{Measure, Objective, Placement, Timing};

use crate::config::tune::{Parameter, Setting, Space};

pub(super) const FORMAT: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StudyRecord {
    pub(super) format: u32,
    pub started: jiff::Timestamp,
    pub terms: Terms,
    /// `None` until the study first runs.
    pub goal: Option<Goal>,
    pub placement: Placement,
    /// Seconds, over all the times that it has run.
    pub spent: f64,
    /// By number. The defaults are trial 0.
    pub trials: Vec<TrialRecord>,
    pub confirmations: Vec<Confirmation>,
    /// `None` until the search is over.
    pub choice: Option<Choice>,
}

/// What is known of a study before it runs. Other terms make another study, and so do other files
/// under the same commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// Hashes of the three commands.
    pub solver: String,
    pub judge: Option<String>,
    pub generator: Option<String>,
    pub objective: Objective,
    pub measure: Measure,
    #[serde(deserialize_with = "stored_space")]
    pub parameters: Space,
    pub seeds: String,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// In seconds.
    #[serde(rename = "time limit")]
    pub time_limit: f64,
    /// In MiB.
    #[serde(rename = "memory limit")]
    pub memory_limit: u64,
    /// Left out when it is the usual one, since a hash of the terms names a study.
    #[serde(default, skip_serializing_if = "Timing::is_real")]
    pub timing: Timing,
}

impl Terms {
    /// The name of the first term in which they differ, of those that its runs may not show.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let changes = [
            ("objective", self.objective != other.objective),
            ("measure", self.measure != other.measure),
            ("parameters", self.parameters != other.parameters),
            ("seeds", self.seeds != other.seeds),
            ("--where", self.filter != other.filter),
            ("time scale", self.timing.time_scale != other.timing.time_scale),
            ("clock", self.timing.clock != other.timing.clock),
        ];
        changes.into_iter().find(|&(_, has_changed)| has_changed).map(|(name, _)| name)
    }
}

/// How far to search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub trials: Option<usize>,
    /// In seconds.
    pub budget: Option<f64>,
    /// Settings to try first.
    pub starts: Vec<Setting>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TrialRecord {
    pub setting: Setting,
    /// The id of its run on the study's seeds.
    pub run: Option<String>,
    pub has_failed_to_build: bool,
}

/// Runs on seeds that the search never saw.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Confirmation {
    /// How many seeds were asked for.
    pub size: u64,
    pub seeds: String,
    /// Ids, by the number of their trial.
    pub runs: BTreeMap<usize, String>,
}

/// What the search put forward.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Choice {
    pub winner: Option<usize>,
    pub split: Option<Split>,
    /// Its place in [`StudyRecord::confirmations`].
    pub confirmation: Option<usize>,
}

impl Choice {
    /// The trials that need fresh seeds, with the defaults first, or none.
    pub fn trials(&self) -> Vec<usize> {
        let bands = self.split.iter().flat_map(|split| split.trials);
        let mut trials = vec![0];
        for trial in self.winner.into_iter().chain(bands) {
            if !trials.contains(&trial) {
                trials.push(trial);
            }
        }
        if trials.len() == 1 { Vec::new() } else { trials }
    }
}

/// Two trials that seem best on either side of a feature's value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub feature: String,
    /// The highest value of the lower band.
    pub limit: f64,
    /// For the lower band and the upper.
    pub trials: [usize; 2],
}

/// Reads parameters as they are written, which is not as `tester.toml` has them.
pub(super) fn stored_space<'de, D: Deserializer<'de>>(source: D) -> Result<Space, D::Error> {
    #[derive(Deserialize)]
    #[serde(remote = "Parameter")]
    enum Variants {
        Range { low: f64, high: f64, is_whole: bool, is_log: bool },
        Choice(Vec<String>),
    }
    #[derive(Deserialize)]
    struct Stored(#[serde(with = "Variants")] Parameter);

    let stored = BTreeMap::<String, Stored>::deserialize(source)?.into_iter();
    stored.map(|(name, it)| Ok((name, it.0.checked().map_err(serde::de::Error::custom)?))).collect()
}

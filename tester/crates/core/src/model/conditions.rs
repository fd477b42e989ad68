//! What a run's scores depend on, and how that differs between two runs.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Clock, Identity, Load, Mismatch, SeedList, Timing};

/// The conditions of one run. What differs by case is in its results: the case's hash, the host,
/// and the fingerprint of the judge with the files that it read on that case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    pub solver: Identity,
    /// Unknown for the built-in problem, as is its generator.
    pub judge: Identity,
    pub generator: Identity,
    /// In seconds on the solver's clock.
    pub time_limit: Option<f64>,
    pub timing: Timing,
    pub memory_limit_mib: Option<u64>,
    pub load: Option<Load>,
    /// The names of the features that were read from its cases. A solver printed any others.
    pub features: Option<Vec<String>>,
    /// Whether its seeds were chosen by what a solver did on them.
    pub is_picked: bool,
    pub stopped: Option<Stop>,
}

/// How a run that `--stop-early` ended was to be judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stop {
    /// Those that it planned, as a seed list.
    pub seeds: String,
    pub collapse: Option<f64>,
    pub tolerance: Option<f64>,
}

/// One of a run's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Solver,
    Judge,
    Generator,
}

/// A condition that is known on both sides and is not the same, with the first side's value first.
/// Its text is a reason not to go on from the first side.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Disparity {
    #[error("the {0} has changed ({1})")]
    Program(Role, Mismatch),
    #[error("it had other limits ({0} s)")]
    TimeLimit(f64, f64),
    #[error("it had another time scale ({0})")]
    TimeScale(f64, f64),
    #[error("it ran on {0}")]
    Clock(Clock, Clock),
    #[error("it had other limits ({0} MiB)")]
    MemoryLimit(u64, u64),
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Solver, Self::Judge, Self::Generator];

    pub fn name(self) -> &'static str {
        ["solver", "judge", "generator"][self as usize]
    }
}

impl Conditions {
    pub fn of(&self, role: Role) -> &Identity {
        [&self.solver, &self.judge, &self.generator][role as usize]
    }

    pub fn of_mut(&mut self, role: Role) -> &mut Identity {
        match role {
            Role::Solver => &mut self.solver,
            Role::Judge => &mut self.judge,
            Role::Generator => &mut self.generator,
        }
    }

    /// The time limit in this machine's seconds, by which one run had more time than another.
    pub fn real_time_limit(&self) -> Option<f64> {
        self.time_limit.map(|seconds| self.timing.real_seconds(seconds))
    }

    /// Whether it had this clock and, as far as is known, this time limit.
    pub fn has_time(&self, time_limit: f64, timing: Timing) -> bool {
        self.time_limit.is_none_or(|own| own == time_limit) && self.timing == timing
    }

    /// The seeds that it planned, if `--stop-early` ended it.
    pub fn cut_plan(&self) -> Option<SeedList> {
        self.stopped.as_ref()?.seeds.parse().ok()
    }

    /// All that would make it wrong to take results under `other` for results under these.
    pub fn disparities(&self, other: &Self) -> Vec<Disparity> {
        let mut found = Vec::new();
        for role in Role::ALL {
            let mismatch = self.of(role).mismatch(other.of(role));
            found.extend(mismatch.map(|mismatch| Disparity::Program(role, mismatch)));
        }
        let times = self.time_limit.zip(other.time_limit).filter(|(a, b)| a != b);
        found.extend(times.map(|(a, b)| Disparity::TimeLimit(a, b)));
        let [ours, theirs] = [self.timing, other.timing];
        if ours.time_scale != theirs.time_scale {
            found.push(Disparity::TimeScale(ours.time_scale, theirs.time_scale));
        }
        if ours.clock != theirs.clock {
            found.push(Disparity::Clock(ours.clock, theirs.clock));
        }
        let memories = self.memory_limit_mib.zip(other.memory_limit_mib).filter(|(a, b)| a != b);
        found.extend(memories.map(|(a, b)| Disparity::MemoryLimit(a, b)));
        found
    }

    /// Takes in the conditions of another part of the same run.
    pub fn join(&mut self, mut other: Self) {
        for role in Role::ALL {
            self.of_mut(role).join(std::mem::take(other.of_mut(role)));
        }
        self.features = self.features.take().or(other.features);
        self.is_picked |= other.is_picked;
        self.time_limit = self.time_limit.or(other.time_limit);
        if self.timing.is_real() {
            self.timing = other.timing;
        }
        self.memory_limit_mib = self.memory_limit_mib.or(other.memory_limit_mib);
    }
}

impl Disparity {
    /// The program that it is about.
    pub fn role(&self) -> Option<Role> {
        if let Self::Program(role, _) = self { Some(*role) } else { None }
    }

    /// In words, for two sides with these names.
    pub fn between(&self, first: &str, second: &str) -> String {
        let contrast = |what: &str, one: String, other: String| {
            format!("different {what}: {one} in {first}, but {other} in {second}")
        };
        match self {
            Self::Program(role, mismatch) => {
                format!("different {role}s: {first} and {second} differ in {mismatch}")
            }
            Self::TimeLimit(one, other) => {
                contrast("time limits", format!("{one} s"), format!("{other} s"))
            }
            Self::TimeScale(one, other) => {
                contrast("time scales", one.to_string(), other.to_string())
            }
            Self::Clock(one, other) => contrast("clocks", one.to_string(), other.to_string()),
            Self::MemoryLimit(one, other) => {
                contrast("memory limits", format!("{one} MiB"), format!("{other} MiB"))
            }
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

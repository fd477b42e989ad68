//! Trouble that does not stop a command.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Measure, Objective};

/// Why a run's figures may not be what they seem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Warning {
    #[error("within 5% of the time limit: {cases} of the cases (seeds {seeds})")]
    NearTimeLimit { cases: usize, seeds: String },
    #[error("the machine was overloaded ({jobs} jobs shared {cores} cores), {UNTRUSTED}")]
    TooManyJobs { jobs: usize, cores: usize },
    #[error("the machine was overloaded ({0:.1} tasks wanted each core), {UNTRUSTED}")]
    Overloaded(f64),
    #[error("a program met an illegal instruction: was it built for another CPU?")]
    IllegalInstruction,
    #[error(
        "the judge was killed on {0}, so there is no result; `tester run --resume` tries again"
    )]
    Unjudged(String),
    #[error("{0}")]
    Assumed(String),
    #[error("lost the host {host}{log}")]
    LostHost { host: String, log: String },
    #[error("on {0}, {1}")]
    OnHost(String, Box<Warning>),
}

const UNTRUSTED: &str =
    "so the times cannot be trusted, nor the scores of a solver that watches the clock";

/// A setting that `tester init` assumed, and that the user has neither confirmed nor corrected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("the objective `{}` {ASSUMED}", .0.name())]
    Objective(Objective),
    #[error("the measure `{}` {ASSUMED}", Measure::default())]
    Measure,
    #[error("the time limit of {} s {ASSUMED}", .0.as_secs_f64())]
    TimeLimit(Duration),
    #[error("the solver `{0}` {ASSUMED}")]
    Solver(String),
    #[error("the judge's command {ASSUMED}")]
    Judge,
}

const ASSUMED: &str =
    "is only assumed; correct it in tester.toml, or delete its line under [assumed]";

//! Trouble that does not stop a command.

use serde::{Deserialize, Serialize};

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

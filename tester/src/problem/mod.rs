//! What the runner needs from a problem.

pub mod ahc054;
pub mod external;

use anyhow::Result;

use crate::process::{Ending, Failure, Launch, Limits, Supervisor};
use crate::result::{Features, Score};

/// What is known of a case before any solver has run.
#[derive(Clone, Debug, Default)]
pub struct CaseInfo {
    pub seed: u64,
    pub hash: String,
    pub features: Features,
}

/// One solver's try at one case.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub outcome: Result<Score, Failure>,
    /// How the solver ended. Its standard output is the answer.
    pub ending: Ending,
    pub target: Option<f64>,
    /// Features that only the run shows.
    pub features: Features,
}

/// A contest's problem, with its folder of cases.
pub trait Problem: Sync {
    /// Makes the cases that are missing and checks them all. Returns them in the order of `seeds`.
    fn prepare(&self, seeds: &[u64]) -> Result<Vec<CaseInfo>>;

    /// Runs and judges a solver. Whatever the solver does is an `Ok`; an error ends the batch.
    fn attempt(
        &self,
        case: &CaseInfo,
        solver: &Launch,
        limits: Limits,
        supervisor: &Supervisor,
    ) -> Result<Attempt>;
}

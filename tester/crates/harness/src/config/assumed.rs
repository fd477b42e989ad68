//! The `[assumed]` table: what `tester init` wrote with no evidence.

use std::time::Duration;

use serde::Deserialize;
use treant_core::model::{Doubt, Measure, Objective};

use super::{Config, Words, values};

/// Each value is kept, so that correcting the real setting also ends the doubt.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an [assumed] table")]
pub struct Assumed {
    objective: Option<Objective>,
    measure: Option<Measure>,
    #[serde(deserialize_with = "values::seconds")]
    time_limit: Option<Duration>,
    /// A word of the solver's commands, such as its source's path.
    solver: Option<String>,
    judge: Option<Words>,
}

impl Config {
    /// What every result of this project should come with a warning of.
    pub fn doubts(&self) -> Vec<Doubt> {
        let assumed = &self.assumed;
        let mut doubts = Vec::new();
        if let Some(problem) = &self.problem {
            if assumed.objective == Some(problem.objective) {
                doubts.push(Doubt::Objective(problem.objective));
            }
            if assumed.measure.is_some() && problem.measure.is_none() {
                doubts.push(Doubt::Measure);
            }
            if assumed.judge.as_ref() == Some(&problem.judge) {
                doubts.push(Doubt::Judge);
            }
        }
        if assumed.time_limit == self.run.time_limit {
            doubts.extend(assumed.time_limit.map(Doubt::TimeLimit));
        }
        if let (Some(name), Some(solver)) = (&assumed.solver, &self.solver)
            && solver.build.iter().chain([&solver.run]).any(|words| words.0.contains(name))
        {
            doubts.push(Doubt::Solver(name.clone()));
        }
        doubts
    }
}

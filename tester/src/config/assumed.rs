//! The `[assumed]` table: what `tester init` wrote with no evidence.

use std::time::Duration;

use serde::Deserialize;

use super::{Config, FILE, Words, values};
use crate::model::{Measure, Objective};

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

/// A setting that the user has neither confirmed nor corrected.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    Objective(Objective),
    Measure,
    TimeLimit(Duration),
    Solver(String),
    Judge,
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

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Objective(Objective::Max) => write!(f, "the objective `max`"),
            Self::Objective(Objective::Min) => write!(f, "the objective `min`"),
            Self::Measure => write!(f, "the measure `geometric`"),
            Self::TimeLimit(limit) => write!(f, "the time limit of {} s", limit.as_secs_f64()),
            Self::Solver(name) => write!(f, "the solver `{name}`"),
            Self::Judge => write!(f, "the judge's command"),
        }?;
        write!(f, " is only assumed; correct it in {FILE}, or delete its line under [assumed]")
    }
}

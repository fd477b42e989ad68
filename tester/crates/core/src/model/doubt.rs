//! Settings that `tester init` only assumed.

use std::time::Duration;

use super::{Measure, Objective};

/// A setting that the user has neither confirmed nor corrected.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    Objective(Objective),
    Measure,
    TimeLimit(Duration),
    Solver(String),
    Judge,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Objective(objective) => write!(f, "the objective `{}`", objective.name()),
            Self::Measure => write!(f, "the measure `{}`", Measure::default()),
            Self::TimeLimit(limit) => write!(f, "the time limit of {} s", limit.as_secs_f64()),
            Self::Solver(name) => write!(f, "the solver `{name}`"),
            Self::Judge => write!(f, "the judge's command"),
        }?;
        write!(f, " is only assumed; correct it in tester.toml, or delete its line under [assumed]")
    }
}

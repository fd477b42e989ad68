//! The objective, the measure and the time limit, each with its evidence.

use std::fmt::Display;

use treant_core::model::{Limits, Measure, Objective};

use super::args::Args;
use super::ask;
use super::contests::Identity;
use super::pahcer::Pahcer;
use super::statement::{self, Statement};
use super::survey::Survey;
use super::tools::Tools;
use crate::commands::parse_time_limit;

/// A value, and how far it can be trusted.
pub struct Found<T> {
    pub value: T,
    pub evidence: Evidence,
}

#[derive(Default, PartialEq)]
pub enum Evidence {
    /// The user said so.
    #[default]
    Given,
    From(String),
    Assumed,
}

/// What only the problem's statement can settle.
pub struct Facts {
    pub objective: Found<Objective>,
    pub measure: Found<Measure>,
    /// In seconds.
    pub time_limit: Found<f64>,
    pub identity: Option<Identity>,
    /// A disagreement among the sources.
    pub conflict: Option<String>,
}

impl Facts {
    /// Takes each from the flags, a pahcer file, the table, a statement or the user, in that order.
    pub fn gather(args: &Args, pahcer: Option<&Pahcer>, tools: &Tools, survey: &Survey) -> Self {
        let identity = Identity::find(tools, pahcer.and_then(Pahcer::name));
        let contest = identity.as_ref().and_then(Identity::contest);
        let table = || "the table of past contests".to_string();
        let statements = statement::find(tools, survey);

        let objective = Found::first(
            args.objective,
            [
                pahcer.map(|file| (file.objective(), file.path.display().to_string())),
                contest.as_ref().map(|row| (row.objective, table())),
                statements.iter().find_map(Statement::objective),
            ],
        )
        .unwrap_or_else(|| {
            let usual = statements.iter().find_map(Statement::leaning).unwrap_or(Objective::Max);
            Found::asked(
                "Is the judge's score better high or low? (max, min)",
                |it| it.parse().ok(),
                usual,
            )
        });
        let measure = Found::first(
            args.measure,
            [
                contest.as_ref().map(|row| (row.measure, table())),
                statements.iter().find_map(Statement::measure),
            ],
        )
        .unwrap_or_else(|| {
            let question = "What does the contest add up over the cases? (sum, relative, rank)";
            Found::asked(question, |it| it.parse().ok(), Measure::Geometric)
        });
        let time_limit = Found::first(
            args.time_limit.map(|limit| limit.as_secs_f64()),
            [
                contest.as_ref().and_then(|row| Some((row.time_limit?, table()))),
                statements.iter().find_map(Statement::time_limit),
            ],
        )
        .unwrap_or_else(|| {
            let seconds = |text: &str| Some(parse_time_limit(text).ok()?.as_secs_f64());
            Found::asked(
                "What is the time limit, in seconds?",
                seconds,
                Limits::CONTEST.time.as_secs_f64(),
            )
        });

        let conflict = contest.filter(|row| row.objective != objective.value).map(|row| {
            format!(
                "Take care: the table of past contests gives the objective as {}.",
                row.objective.name().to_string()
            )
        });
        Self { objective, measure, time_limit, identity, conflict }
    }
}

impl<T> Found<T> {
    pub fn is_assumed(&self) -> bool {
        self.evidence == Evidence::Assumed
    }

    fn first<const COUNT: usize>(
        given: Option<T>,
        sources: [Option<(T, String)>; COUNT],
    ) -> Option<Self> {
        if let Some(value) = given {
            return Some(Self { value, evidence: Evidence::Given });
        }
        let (value, source) = sources.into_iter().flatten().next()?;
        Some(Self { value, evidence: Evidence::From(source) })
    }

    fn asked(question: &str, read: impl Fn(&str) -> Option<T>, usual: T) -> Self {
        match ask::ask(question, read) {
            Some(value) => Self { value, evidence: Evidence::Given },
            None => Self { value: usual, evidence: Evidence::Assumed },
        }
    }
}

/// To follow the value.
impl Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Given => Ok(()),
            Self::From(source) => write!(f, " (from {source})"),
            Self::Assumed => write!(f, " (assumed)"),
        }
    }
}

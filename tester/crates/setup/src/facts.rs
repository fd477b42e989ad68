//! The objective, the measure and the time limit, each with its evidence.

use std::time::Duration;

use treant_core::model::{Limits, Measure, Objective};

use super::contests::Identity;
use super::pahcer::Pahcer;
use super::statement::{self, Statement};
use super::survey::Survey;
use super::tools::Tools;
use crate::InitOptions;

/// A value, and how far it can be trusted.
pub struct Found<T> {
    pub value: T,
    pub evidence: Evidence,
}

#[derive(PartialEq)]
pub enum Evidence {
    /// The user said so.
    Given,
    From(String),
    Assumed,
}

/// What only the problem's statement can settle.
pub struct Facts {
    pub objective: Found<Objective>,
    pub measure: Found<Measure>,
    pub time_limit: Found<Duration>,
    pub identity: Option<Identity>,
    /// A disagreement among the sources.
    pub conflict: Option<String>,
}

impl Facts {
    /// Takes each from the flags, a pahcer file, the table, a statement or the user, in that order.
    pub fn gather(
        options: &InitOptions,
        pahcer: Option<&Pahcer>,
        tools: &Tools,
        survey: &Survey,
    ) -> Self {
        let identity = Identity::find(tools, pahcer.and_then(Pahcer::name));
        let contest = identity.as_ref().and_then(Identity::contest);
        let table = || "the table of past contests".to_string();
        let statements = statement::find(tools, survey);

        let objective = Found::first(
            options.objective,
            [
                pahcer.map(|file| (file.objective(), file.path.display().to_string())),
                contest.as_ref().map(|row| (row.objective, table())),
                statements.iter().find_map(Statement::objective),
            ],
        )
        .unwrap_or_else(|| {
            let usual = statements.iter().find_map(Statement::leaning).unwrap_or(Objective::Max);
            let question = "Is the judge's score better high or low? (max, min)";
            Found::answered(options.ask(question, |it| it.parse().ok()), usual)
        });
        let measure = Found::first(
            options.measure,
            [
                contest.as_ref().map(|row| (row.measure, table())),
                statements.iter().find_map(Statement::measure),
            ],
        )
        .unwrap_or_else(|| {
            let question = "What does the contest add up over the cases? (sum, relative, rank)";
            Found::answered(options.ask(question, |it| it.parse().ok()), Measure::Geometric)
        });
        let time_limit = Found::first(
            options.time_limit,
            [
                contest
                    .as_ref()
                    .and_then(|row| Some((Limits::time_from(row.time_limit?).ok()?, table()))),
                statements.iter().find_map(Statement::time_limit),
            ],
        )
        .unwrap_or_else(|| {
            let read = |text: &str| Limits::time_from(text.parse().ok()?).ok();
            let answer = options.ask("What is the time limit, in seconds?", read);
            Found::answered(answer, Limits::CONTEST.time)
        });

        let conflict = contest.filter(|row| row.objective != objective.value).map(|row| {
            format!(
                "Take care: the table of past contests gives the objective as {}.",
                row.objective.name()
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

    fn answered(answer: Option<T>, usual: T) -> Self {
        match answer {
            Some(value) => Self { value, evidence: Evidence::Given },
            None => Self { value: usual, evidence: Evidence::Assumed },
        }
    }
}

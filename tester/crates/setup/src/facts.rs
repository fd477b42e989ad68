//! The objective, the measure and the time limit, each with its evidence.

use std::time::Duration;

use treant_core::model::{Limits, Measure, Objective};

use super::contests::ContestName;
use super::pahcer::PahcerFile;
use super::statement::{self, Statement};
use super::survey::Survey;
use super::tools::Tools;
use crate::InitOptions;

/// A value, and how far it can be trusted.
pub struct Inferred<T> {
    pub value: T,
    pub basis: Basis,
}

#[derive(PartialEq)]
pub enum Basis {
    /// The user said so.
    Given,
    From(String),
    Assumed,
}

/// What only the problem's statement can settle.
pub struct ContestFacts {
    pub objective: Inferred<Objective>,
    pub measure: Inferred<Measure>,
    pub time_limit: Inferred<Duration>,
    pub contest_name: Option<ContestName>,
    /// A disagreement among the sources.
    pub conflict: Option<String>,
}

impl ContestFacts {
    /// Takes each from the flags, a pahcer file, the table, a statement or the user, in that order.
    pub fn gather(
        options: &InitOptions,
        pahcer: Option<&PahcerFile>,
        tools: &Tools,
        survey: &Survey,
    ) -> Self {
        let contest_name = ContestName::find(tools, pahcer.and_then(PahcerFile::name));
        let contest = contest_name.as_ref().and_then(ContestName::contest);
        let table = || "the table of past contests".to_string();
        let statements = statement::find(tools, survey);

        let objective = Inferred::first(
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
            Inferred::answered(options.ask(question, |it| it.parse().ok()), usual)
        });
        let measure = Inferred::first(
            options.measure,
            [
                contest.as_ref().map(|row| (row.measure, table())),
                statements.iter().find_map(Statement::measure),
            ],
        )
        .unwrap_or_else(|| {
            let question = "What does the contest add up over the cases? (sum, relative, rank)";
            Inferred::answered(options.ask(question, |it| it.parse().ok()), Measure::Geometric)
        });
        let time_limit = Inferred::first(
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
            Inferred::answered(answer, Limits::CONTEST.time)
        });

        let conflict = contest.filter(|row| row.objective != objective.value).map(|row| {
            format!(
                "Take care: the table of past contests gives the objective as {}.",
                row.objective.name()
            )
        });
        Self { objective, measure, time_limit, contest_name, conflict }
    }
}

impl<T> Inferred<T> {
    pub fn is_assumed(&self) -> bool {
        self.basis == Basis::Assumed
    }

    fn first<const COUNT: usize>(
        given: Option<T>,
        sources: [Option<(T, String)>; COUNT],
    ) -> Option<Self> {
        if let Some(value) = given {
            return Some(Self { value, basis: Basis::Given });
        }
        let (value, source) = sources.into_iter().flatten().next()?;
        Some(Self { value, basis: Basis::From(source) })
    }

    fn answered(answer: Option<T>, usual: T) -> Self {
        match answer {
            Some(value) => Self { value, basis: Basis::Given },
            None => Self { value: usual, basis: Basis::Assumed },
        }
    }
}

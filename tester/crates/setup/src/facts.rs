//! The objective, the measure and the time limit, each with its evidence.

use std::time::Duration;

use treant_core::model::{Limits, Measure, Objective};

use super::contests::{Contest, ContestName};
use super::pahcer::PahcerFile;
use super::statement::{self, Statement};
use super::survey::Survey;
use super::tools::Tools;
use crate::InitOptions;

const TABLE: &str = "the table of past contests";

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
    /// What says that one failed case makes a submission 0, if anything does.
    pub all_or_nothing: Option<Basis>,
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
        let pahcer_name = pahcer.and_then(|file| file.problem.problem_name.as_deref());
        let contest_name = ContestName::find(tools, pahcer_name);
        let contest = contest_name.as_ref().and_then(ContestName::contest);
        let table = || TABLE.to_string();
        let statements = statement::find(tools, survey);

        let found = pahcer
            .map(|file| (file.problem.objective, file.path.display().to_string()))
            .or(contest.as_ref().map(|row| (row.objective, table())))
            .or(statements.iter().find_map(Statement::objective));
        let question = "Is the judge's score better high or low? (max, min)";
        let ask = || options.ask(question, |it| it.parse().ok());
        let usual = statements.iter().find_map(Statement::leaning).unwrap_or(Objective::Max);
        let objective = Inferred::first(options.objective, found, ask, usual);

        let found = contest.as_ref().map(|row| (row.measure, table()));
        let found = found.or(statements.iter().find_map(Statement::measure));
        let question = "What does the contest add up over the cases? (sum, relative, rank)";
        let ask = || options.ask(question, |it| it.parse().ok());
        let measure = Inferred::first(options.measure, found, ask, Measure::Geometric);

        let time = |seconds| Limits::time_from(seconds).ok();
        let found = contest.as_ref().and_then(|row| Some((time(row.time_limit?)?, table())));
        let found = found.or(statements.iter().find_map(Statement::time_limit));
        let question = "What is the time limit, in seconds?";
        let ask = || options.ask(question, |it| time(it.parse().ok()?));
        let time_limit = Inferred::first(options.time_limit, found, ask, Limits::CONTEST.time);

        let found = all_or_nothing(contest.as_ref(), &statements).map(Basis::From);
        let all_or_nothing = options.all_or_nothing.then_some(Basis::Given).or(found);

        let conflict = contest.filter(|row| row.objective != objective.value).map(|row| {
            let known = row.objective.name();
            format!("Take care: the table of past contests gives the objective as {known}.")
        });
        Self { objective, measure, time_limit, all_or_nothing, contest_name, conflict }
    }
}

/// The source which says that one failed case makes a submission 0.
pub fn all_or_nothing(contest: Option<&Contest>, statements: &[Statement]) -> Option<String> {
    match contest.and_then(|row| row.all_or_nothing) {
        Some(is_so) => is_so.then(|| TABLE.into()),
        None => statements.iter().find_map(Statement::all_or_nothing),
    }
}

impl<T> Inferred<T> {
    pub fn if_assumed(&self) -> Option<&T> {
        (self.basis == Basis::Assumed).then_some(&self.value)
    }

    /// The user is asked only for what was neither `given` nor `found`.
    fn first(
        given: Option<T>,
        found: Option<(T, String)>,
        ask: impl FnOnce() -> Option<T>,
        usual: T,
    ) -> Self {
        let said = |value| Self { value, basis: Basis::Given };
        let found = found.map(|(value, source)| Self { value, basis: Basis::From(source) });
        let known = given.map(said).or(found).or_else(|| ask().map(said));
        known.unwrap_or(Self { value: usual, basis: Basis::Assumed })
    }
}

//! When a search last improved, in figures and in words.

use serde::Serialize;

use super::{CaseSeries, MAX_SERIES, Trace, Traces, mean, median, timed};
use crate::model::{CaseResult, Objective};
use crate::text::{count, grouped};

/// A series with one of these words in its name is best when it is lowest.
const COST_WORDS: [&str; 5] = ["cost", "energy", "error", "loss", "penalty"];
/// One with one of these has a best too, but solvers use them for either direction.
const SCORE_WORDS: [&str; 2] = ["best", "score"];

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TraceSummary {
    pub series: Vec<SeriesSummary>,
    /// Whether there were more names than are kept.
    pub has_more_names: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeriesSummary {
    pub name: String,
    pub cases: usize,
    /// The means of the first values and of the last.
    pub first: f64,
    pub last: f64,
    /// `None` for a series that has no best, such as a temperature.
    pub objective: Option<Objective>,
    /// The cases whose times are not known.
    pub buffered_cases: usize,
    /// `None` if it has no best, or no case has times.
    pub improvement: Option<Improvement>,
}

/// Of the cases that have times.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Improvement {
    pub cases: usize,
    /// The mean of the best values.
    pub best: f64,
    /// The medians of when the best value was reached, and of when the solver ended.
    pub last_improved_seconds: f64,
    pub seconds: f64,
    /// The cases that ever beat their first value.
    pub improved_cases: usize,
    /// Those that improved in the last tenth of their time.
    pub late_cases: usize,
}

impl Traces {
    pub fn summary(&self) -> TraceSummary {
        let names = self.names();
        let has_more_names = self.cases.iter().any(|(_, trace)| {
            trace.lines_left_out > 0 || trace.series.iter().any(|it| !names.contains(&&*it.name))
        });
        let series = names.iter().map(|name| SeriesSummary::new(self, name)).collect();
        TraceSummary { series, has_more_names }
    }
}

impl TraceSummary {
    /// From one case's stored standard error.
    pub fn of_case(result: &CaseResult, stderr: &[u8], objective: Objective) -> Self {
        let cases = Vec::from_iter(Trace::split(stderr).0.map(|trace| (result.clone(), trace)));
        Traces { objective, cases }.summary()
    }

    pub fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    /// A line for each series that has something to say, and one that names the rest.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut others = Vec::new();
        for series in &self.series {
            match series.sentence() {
                Some(sentence) => lines.push(format!("Trace {}: {sentence}", series.name)),
                None => others.push(&*series.name),
            }
        }
        if !others.is_empty() {
            let title = if lines.is_empty() { "Traced" } else { "Also traced" };
            lines.push(format!("{title}: {}", others.join(", ")));
        }
        lines.extend(self.remark());
        lines
    }

    /// What is to be said of the series as a whole.
    pub fn remark(&self) -> Option<String> {
        self.has_more_names.then(|| format!("Only {MAX_SERIES} of the traced names are shown"))
    }
}

impl SeriesSummary {
    fn new(traces: &Traces, name: &str) -> Self {
        let cases = traces.having(name);
        let objective = objective_of(name, &cases, traces.objective);
        let timed = timed(&cases);
        Self {
            name: name.into(),
            cases: cases.len(),
            first: mean(cases.iter().map(|case| case.series.first()[1])),
            last: mean(cases.iter().map(|case| case.series.last()[1])),
            objective,
            buffered_cases: cases.len() - timed.len(),
            improvement: objective.and_then(|objective| Improvement::new(&timed, objective)),
        }
    }

    /// When it last improved, or why that is not known. `None` if it has no best.
    pub fn sentence(&self) -> Option<String> {
        if self.buffered_cases == self.cases {
            let remedy = "flush each line, or end it with `@ SECONDS`";
            return Some(format!("no times, since its lines came in bursts; {remedy}"));
        }
        let Improvement {
            cases, last_improved_seconds, seconds, improved_cases, late_cases, ..
        } = *self.improvement.as_ref()?;
        let direction = (self.objective == Some(Objective::Min)).then_some("lower is better");
        let is_median = cases > 1 && improved_cases > 0;
        let asides = Vec::from_iter(is_median.then_some("median").into_iter().chain(direction));
        let aside =
            if asides.is_empty() { String::new() } else { format!(" ({})", asides.join(", ")) };
        if improved_cases == 0 {
            return Some(format!("never improved on its first value{aside}"));
        }
        let digits = (2.0 - seconds.max(0.001).log10().floor()).max(0.0) as usize;
        let time = format!("{last_improved_seconds:.digits$} of {seconds:.digits$} s");
        if cases == 1 {
            return Some(format!("last improved at {time}{aside}"));
        }
        let late = format!("{} of {}", grouped(late_cases), count(cases, "case"));
        Some(format!("last improved at {time}{aside}; in the last tenth on {late}"))
    }
}

impl Improvement {
    fn new(cases: &[CaseSeries<'_>], objective: Objective) -> Option<Self> {
        let best = |case: &CaseSeries<'_>| case.series.best(objective);
        let improved = cases.iter().filter(|case| best(case) != case.series.first());
        (!cases.is_empty()).then(|| Self {
            cases: cases.len(),
            best: mean(cases.iter().map(|case| best(case)[1])),
            last_improved_seconds: median(cases.iter().map(|case| best(case)[0])),
            seconds: median(cases.iter().map(|case| case.seconds)),
            improved_cases: improved.clone().count(),
            late_cases: improved.filter(|case| best(case)[0] > 0.9 * case.seconds).count(),
        })
    }
}

/// Which way a series is better, if any. `problem` is the way of the judge's score.
fn objective_of(name: &str, cases: &[CaseSeries<'_>], problem: Objective) -> Option<Objective> {
    let on_most = |holds: &dyn Fn(&CaseSeries<'_>) -> bool| {
        2 * cases.iter().filter(|case| holds(case)).count() > cases.len()
    };
    // Any series may end at 0 or 1 by chance.
    let reaches_score = |case: &CaseSeries<'_>| {
        let score = case.result.score.value();
        score.abs() > 1.0 && case.series.best(problem)[1] == score
    };
    let has_word = |words: &[&str]| {
        name.split(|letter: char| !letter.is_ascii_alphabetic()).any(|word| words.contains(&word))
    };
    let change = |case: &CaseSeries<'_>| case.series.last()[1] - case.series.first()[1];
    if on_most(&reaches_score) {
        Some(problem)
    } else if has_word(&COST_WORDS) {
        Some(Objective::Min)
    } else if !has_word(&SCORE_WORDS) {
        None
    } else if on_most(&|case| change(case) > 0.0) {
        Some(Objective::Max)
    } else if on_most(&|case| change(case) < 0.0) {
        Some(Objective::Min)
    } else {
        Some(problem)
    }
}

#[cfg(test)]
mod tests {
    use Objective::{Max, Min};

    use super::*;
    use crate::model::Verdict;
    use crate::trace::Point;
    use crate::trace::examples::run;

    const FALLING: &[Point] = &[[0.0, 90.0], [0.5, 40.0], [1.0, 50.0], [2.0, 40.0]];

    #[test]
    fn the_way_of_a_series_comes_from_the_judge_or_else_from_its_name_and_its_course() {
        let sentence = |objective, name, score| {
            run(objective, name, score, &[FALLING]).summary().series[0].sentence()
        };
        let fell = Some("last improved at 0.50 of 2.00 s (lower is better)".to_string());
        assert_eq!(sentence(Min, "len", 40), fell);
        assert_eq!(sentence(Max, "score", 7), fell);
        assert_eq!(sentence(Max, "l2_cost", 7), fell);
        assert_eq!(sentence(Max, "score", 90).unwrap(), "never improved on its first value");
        assert_eq!(sentence(Min, "temperature", 7), None);
    }

    #[test]
    fn a_run_gives_medians_over_its_accepted_cases() {
        let late: &[Point] = &[[0.0, 9.0], [1.9, 3.0], [2.0, 3.0]];
        let mut traces = run(Min, "best", 7, &[FALLING, late, FALLING, late]);
        traces.cases[3].0.verdict = Verdict::TimeLimit;
        let line = "Trace best: last improved at 0.50 of 2.00 s (median, lower is better); in the \
                    last tenth on 1 of 3 cases";
        assert_eq!(traces.summary().lines(), [line]);
    }
}

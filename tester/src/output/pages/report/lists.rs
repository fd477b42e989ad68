//! The short lists of cases that most deserve a look.

use std::collections::HashSet;

use serde::Serialize;

use super::{Reference, Subject};
use crate::analysis::compare::Outcome;
use crate::model::{CaseResult, Measure};
use crate::util::text::{figure, percent};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct List {
    title: &'static str,
    picks: Vec<Pick>,
    /// How many cases it has before it is cut short.
    total: usize,
    /// How the table shows them all.
    filter: String,
    sort: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
struct Pick {
    /// As text, since JavaScript would round a 64-bit seed.
    seed: String,
    /// What got it picked: a verdict, a gain or a ratio.
    figure: String,
}

/// Each list that has cases, with the first `length` of them.
pub fn lists(subject: &Subject, length: usize) -> Vec<List> {
    let lists = [failures(subject, length), regressions(subject, length), worst(subject, length)];
    lists.into_iter().filter(|list| !list.picks.is_empty()).collect()
}

/// The lists' seeds, one from each in turn.
pub fn seeds(lists: &[List]) -> Vec<u64> {
    let mut picks: Vec<_> = lists.iter().flat_map(|list| list.picks.iter().enumerate()).collect();
    picks.sort_by_key(|&(place, _)| place);
    let mut met = HashSet::new();
    let seeds = picks.iter().filter_map(|(_, pick)| pick.seed.parse().ok());
    seeds.filter(|&seed| met.insert(seed)).collect()
}

/// New failures come first.
fn failures(subject: &Subject, length: usize) -> List {
    let merit = |result: &CaseResult| {
        let before = subject.baseline.and_then(|baseline| baseline.get(result.seed));
        (!result.is_accepted()).then(|| f64::from(!before.is_some_and(CaseResult::is_accepted)))
    };
    let (picks, total) = lowest(subject, length, merit, |result| result.verdict.to_string());
    List { title: "Failures", picks, total, filter: "verdict!=AC".into(), sort: String::new() }
}

fn regressions(subject: &Subject, length: usize) -> List {
    let scale = subject.scale;
    let is_sum = scale.measure() == Measure::Sum;
    let before = |result: &CaseResult| subject.baseline?.get(result.seed);
    let merit = |result: &CaseResult| {
        let outcome = Outcome::of(scale.objective(), before(result)?, result);
        let is_loss = super::table::in_words(outcome) == "loss";
        is_loss.then_some(scale.merit(before(result)?, result))
    };
    let show = |result: &CaseResult| {
        let gain = before(result).and_then(|before| match is_sum {
            true => scale.gain(before, result).map(points),
            false => scale.gain_fraction(before, result).map(percent),
        });
        gain.unwrap_or_else(|| format!("to {}", result.score))
    };
    let (picks, total) = lowest(subject, length, merit, show);
    let sort = if is_sum { "points" } else { "change" }.into();
    List { title: "Largest regressions", picks, total, filter: "loss".into(), sort }
}

fn points(gain: f64) -> String {
    if gain.fract() == 0.0 { gain.to_string() } else { figure(gain) }
}

fn worst(subject: &Subject, length: usize) -> List {
    let key = subject.figure_key();
    let descends = subject.is_by_score() && subject.minimises();
    // A case that holds the best score seen is no worst case.
    let is_capped = !subject.is_by_score()
        && (subject.reference != Reference::Target
            || subject.scale.measure() != Measure::Geometric);
    let merit = |result: &CaseResult| {
        let figure = subject.figure(result);
        let is_listed = result.is_accepted() && !(is_capped && figure >= 1.0);
        is_listed.then_some(if descends { -figure } else { figure })
    };
    let show = |result: &CaseResult| match subject.scale.measure() {
        _ if subject.is_by_score() => result.score.to_string(),
        Measure::Geometric => format!("{:.3}", subject.figure(result)),
        _ => format!("{:.1}%", 100.0 * subject.figure(result)),
    };
    let (picks, total) = lowest(subject, length, merit, show);
    let filter = if is_capped { format!("verdict=AC {key}<1") } else { "verdict=AC".into() };
    let column = if subject.is_by_score() && subject.baseline.is_some() { "b" } else { key };
    let sort = format!("{}{column}", if descends { "-" } else { "" });
    List { title: "Worst cases", picks, total, filter, sort }
}

/// The `length` cases of least `merit`, and the number of all that have one.
fn lowest(
    subject: &Subject,
    length: usize,
    merit: impl Fn(&CaseResult) -> Option<f64>,
    show: impl Fn(&CaseResult) -> String,
) -> (Vec<Pick>, usize) {
    let results = subject.run.results.iter();
    let mut merits: Vec<_> = results.filter_map(|result| Some((merit(result)?, result))).collect();
    merits.sort_by(|one, other| one.0.total_cmp(&other.0));
    let pick = |&(_, result): &(f64, &CaseResult)| Pick {
        seed: result.seed.to_string(),
        figure: show(result),
    };
    (merits.iter().take(length).map(pick).collect(), merits.len())
}

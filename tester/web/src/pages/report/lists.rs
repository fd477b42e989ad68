//! The short lists of cases that most deserve a look.

use std::cmp::Ordering;

use treant_core::model::CaseResult;

use super::{Reference, Subject};

page_data! { in "types.ts":
    pub struct List {
        title: &'static str,
        /// As text, since JavaScript would round a 64-bit seed.
        pub seeds: Vec<String>,
        /// How many cases it has before it is cut short.
        total: usize,
        /// The column that got them picked.
        column: &'static str,
        /// With this filter and order, the table shows them all.
        filter: String,
        sort: String,
    }
}

/// Each list that has cases, with the first `length` of them.
pub fn lists(subject: &Subject, length: usize) -> Vec<List> {
    let lists = [
        failures(subject, length),
        largest(subject, length, Ordering::Less),
        largest(subject, length, Ordering::Greater),
        worst(subject, length),
    ];
    lists.into_iter().filter(|list| !list.seeds.is_empty()).collect()
}

fn failures(subject: &Subject, length: usize) -> List {
    let (seeds, total) = lowest(subject, length, |result| {
        let before = subject.baseline.and_then(|baseline| baseline.get(result.seed));
        let is_new = before.is_some_and(CaseResult::is_accepted);
        (!result.is_accepted()).then_some(if is_new { 0.0 } else { 1.0 })
    });
    let (filter, sort) = ("verdict!=AC".into(), String::new());
    List { title: "Failures", seeds, total, column: "verdict", filter, sort }
}

/// The largest gains if `side` is `Greater`, and the largest regressions if it is `Less`.
fn largest(subject: &Subject, length: usize, side: Ordering) -> List {
    let scale = subject.scale;
    let (seeds, total) = lowest(subject, length, |result| {
        let before = subject.baseline?.get(result.seed)?;
        let is_on_side = before.is_accepted()
            && result.is_accepted()
            && scale.objective().rank(result.score, before.score) == side;
        is_on_side.then(|| -scale.merit(before, result).abs())
    });
    let column = if scale.measure().is_score() { "points" } else { "change" };
    let (title, filter, sort) = match side {
        Ordering::Less => ("Largest regressions", "loss", column.into()),
        _ => ("Largest gains", "win", format!("-{column}")),
    };
    List { title, seeds, total, column, filter: filter.into(), sort }
}

fn worst(subject: &Subject, length: usize) -> List {
    let is_by_score = subject.is_by_score();
    let descends = is_by_score && subject.minimises();
    // A case that holds the best score seen is no worst case. One at its target may be.
    let is_to_target = subject.figure_key() == "ratio" && subject.reference == Reference::Target;
    let is_capped = !is_by_score && !is_to_target;
    let (seeds, total) = lowest(subject, length, |result| {
        let figure = subject.figure(result);
        let is_listed = result.is_accepted() && !(is_capped && figure >= 1.0);
        is_listed.then_some(if descends { -figure } else { figure })
    });
    let column = if is_by_score && subject.baseline.is_some() { "b" } else { subject.figure_key() };
    let filter = if is_capped { format!("verdict=AC {column}<1") } else { "verdict=AC".into() };
    let sort = if descends { format!("-{column}") } else { column.into() };
    List { title: "Worst cases", seeds, total, column, filter, sort }
}

/// The `length` seeds of least `merit`, and the number of all that have one.
fn lowest(
    subject: &Subject,
    length: usize,
    merit: impl Fn(&CaseResult) -> Option<f64>,
) -> (Vec<String>, usize) {
    let results = subject.run.results.iter();
    let mut merits: Vec<_> = results.filter_map(|row| Some((merit(row)?, row.seed))).collect();
    merits.sort_by(|one, other| one.0.total_cmp(&other.0));
    (merits.iter().take(length).map(|(_, seed)| seed.to_string()).collect(), merits.len())
}

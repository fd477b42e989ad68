//! Every case of a report, by column: far smaller as JSON than by row.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::Value;
use treant_core::analysis::compare::Outcome;
use treant_core::model::{CaseResult, Objective, Score, column_names, metric_names};

use super::{Reference, Subject};

/// JavaScript rounds whole numbers from here on.
const FIRST_INEXACT: f64 = (1u64 << 53) as f64;

page_data! { in "types.ts":
    pub struct Column {
        /// Its name in a filter.
        key: String,
        title: String,
        kind: ColumnKind,
        lower_is_better: bool,
        /// A number that a double cannot hold comes as a string of digits.
        #[cfg_attr(test, ts(type = "(number | string | null)[]"))]
        values: Vec<Value>,
    }

    /// How a column is printed, and what a filter may ask of it.
    #[derive(Clone, Copy, PartialEq)]
    enum ColumnKind {
        Seed,
        Score,
        Number,
        Ratio,
        /// From 0 to 1, printed as a percentage.
        Share,
        /// 1 and a gain.
        Change,
        Verdict,
        Outcome,
        Prose,
    }
}

/// One seed. At least one of the runs has it.
struct SeedRow<'a> {
    seed: u64,
    baseline: Option<&'a CaseResult>,
    result: Option<&'a CaseResult>,
}

/// The seed comes first. The page leaves out a column that has no values.
pub fn columns(subject: &Subject) -> Vec<Column> {
    let Subject { baseline, run, scale, .. } = *subject;
    let seeds: BTreeSet<u64> =
        subject.runs().flat_map(|run| &run.results).map(|result| result.seed).collect();
    let row = |seed| SeedRow {
        seed,
        baseline: baseline.and_then(|baseline| baseline.get(seed)),
        result: run.get(seed),
    };
    let rows: Vec<SeedRow> = seeds.into_iter().map(row).collect();
    let mut columns: Vec<Column> = Vec::new();
    let mut add = |key: &str, title: &str, kind, value: &dyn Fn(&SeedRow) -> Option<Value>| {
        // A filter must still be able to name a feature that is called `a` or `change`.
        let is_taken = columns.iter().any(|column| column.key == key);
        let key = if is_taken { format!("feature_{key}") } else { key.into() };
        let values = rows.iter().map(|row| value(row).unwrap_or_default()).collect();
        let lower_is_better = subject.minimises() && kind == ColumnKind::Score;
        columns.push(Column { key, title: title.into(), kind, lower_is_better, values });
    };
    let is_pair = baseline.is_some();
    let of_run = |title: &str| if is_pair { format!("B {title}") } else { capitalised(title) };

    add("seed", "Seed", ColumnKind::Seed, &|row| Some(exact(row.seed.into())));
    if is_pair {
        add("a", "A score", ColumnKind::Score, &|row| Some(exact(row.baseline?.score)));
        add("b", "B score", ColumnKind::Score, &|row| Some(exact(row.result?.score)));
        add("change", subject.change_word(), ColumnKind::Change, &|row| {
            Some(rounded(1.0 + scale.gain_fraction(row.baseline?, row.result?)?, 9))
        });
        add("points", "Points gained", ColumnKind::Number, &|row| {
            let points = match scale.measure().is_score() {
                true => scale.gain(row.baseline?, row.result?)?,
                false => points_gained(run.objective, row.baseline?, row.result?)?,
            };
            Some(rounded(points, 11))
        });
        add("outcome", "Outcome", ColumnKind::Outcome, &|row| {
            let words = match (row.baseline, row.result) {
                (Some(before), Some(after)) => in_words(Outcome::of(run.objective, before, after)),
                (Some(_), None) => "only in A",
                (None, _) => "only in B",
            };
            Some(words.into())
        });
    } else {
        add("score", "Score", ColumnKind::Score, &|row| Some(exact(row.result?.score)));
    }
    add("target", "Target", ColumnKind::Score, &|row| {
        Some(exact(Score::real(row.result.iter().chain(&row.baseline).find_map(|r| r.target)?)?))
    });
    if subject.reference == Reference::Best {
        add("best", "Best seen", ColumnKind::Score, &|row| {
            Some(exact(scale.bests().best(row.result?)?))
        });
    }
    if !subject.is_by_score() {
        let key = subject.figure_key();
        let kind = if scale.measure().is_ratio() { ColumnKind::Ratio } else { ColumnKind::Share };
        add(key, &of_run(key), kind, &|row| Some(rounded(subject.figure(row.result?), 9)));
    }

    let verdict = |result: Option<&CaseResult>| Some(result?.verdict.code().into());
    let time = |result: Option<&CaseResult>| Some(exact(Score::real(result?.time_ms?)?));
    let reason = |result: Option<&CaseResult>| Some(result?.reason.as_deref()?.into());
    if is_pair {
        add("a_verdict", "A verdict", ColumnKind::Verdict, &|row| verdict(row.baseline));
    }
    add("verdict", &of_run("verdict"), ColumnKind::Verdict, &|row| verdict(row.result));
    add("reason", &of_run("reason"), ColumnKind::Prose, &|row| reason(row.result));
    if is_pair {
        add("a_reason", "A reason", ColumnKind::Prose, &|row| reason(row.baseline));
        add("a_time_ms", "A ms", ColumnKind::Number, &|row| time(row.baseline));
    }
    add("time_ms", if is_pair { "B ms" } else { "Time, ms" }, ColumnKind::Number, &|row| {
        time(row.result)
    });
    let runs = Vec::from_iter(subject.runs());
    let metrics = metric_names(&runs);
    for name in column_names(&runs) {
        let number =
            |result: Option<&CaseResult>| Some(exact(Score::real(result?.features.get(name)?)?));
        if is_pair && metrics.contains(&name) {
            add(&format!("a_{name}"), &format!("A {name}"), ColumnKind::Number, &|row| {
                number(row.baseline)
            });
            add(name, &of_run(name), ColumnKind::Number, &|row| number(row.result));
        } else {
            add(name, name, ColumnKind::Number, &|row| number(row.baseline).or(number(row.result)));
        }
    }
    columns
}

/// `None` unless both passed. Whole scores are subtracted before an `f64` can round them.
fn points_gained(objective: Objective, before: &CaseResult, after: &CaseResult) -> Option<f64> {
    let [old, new] = [before.accepted_score()?, after.accepted_score()?];
    let [old, new] = if objective == Objective::Min { [new, old] } else { [old, new] };
    let whole = old.whole().zip(new.whole()).map(|(old, new)| (new - old) as f64);
    Some(whole.unwrap_or(new.value() - old.value()))
}

fn in_words(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Gain(0.0) => "tie",
        Outcome::Gain(0.0..) | Outcome::NoRatio(Ordering::Greater) => "win",
        Outcome::Gain(_) | Outcome::NoRatio(_) => "loss",
        Outcome::NewFailure => "new failure",
        Outcome::FixedFailure => "fixed",
        Outcome::BothFailed => "both fail",
    }
}

pub fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// A number, or its digits where JavaScript would lose some.
fn exact(number: Score) -> Value {
    if number.value().abs() < FIRST_INEXACT {
        serde_json::json!(number)
    } else {
        number.to_string().into()
    }
}

fn rounded(value: f64, digits: usize) -> Value {
    format!("{value:.digits$e}").parse::<f64>().unwrap_or(value).into()
}

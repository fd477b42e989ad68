//! Every case of a report, by column: far smaller as JSON than by row.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{Measure, Subject};
use crate::analysis::compare::{Outcome, feature_names};
use crate::model::{CaseResult, Objective, Score};

/// What sets the keys of the baseline's columns apart.
pub const BASELINE_PREFIX: &str = "a_";
/// JavaScript rounds whole numbers from here on.
const FIRST_INEXACT: f64 = (1u64 << 53) as f64;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct Column {
    key: String,
    title: String,
    kind: &'static str,
    /// A number that a double cannot hold comes as a string of digits.
    #[cfg_attr(test, ts(type = "(number | string | null)[]"))]
    values: Vec<Value>,
}

/// One seed. At least one of the runs has it.
struct Row<'a> {
    seed: u64,
    baseline: Option<&'a CaseResult>,
    result: Option<&'a CaseResult>,
}

struct Table<'a> {
    rows: Vec<Row<'a>>,
    columns: Vec<Column>,
}

impl Table<'_> {
    fn add(
        &mut self,
        (key, title, kind): (&str, &str, &'static str),
        value: impl Fn(&Row) -> Option<Value>,
    ) {
        let values = self.rows.iter().map(|row| value(row).unwrap_or_default()).collect();
        self.columns.push(Column { key: key.into(), title: title.into(), kind, values });
    }
}

/// The seed comes first. The page leaves out a column that has no values.
pub fn columns(subject: &Subject) -> Vec<Column> {
    let Subject { baseline, run, bests, measure } = subject;
    let seeds: BTreeSet<u64> =
        subject.runs().flat_map(|run| &run.results).map(|result| result.seed).collect();
    let row = |seed| Row {
        seed,
        baseline: baseline.as_ref().and_then(|baseline| baseline.get(seed)),
        result: run.get(seed),
    };
    let mut table = Table { rows: seeds.into_iter().map(row).collect(), columns: Vec::new() };
    let is_pair = baseline.is_some();
    let of_run = |title: &str| if is_pair { format!("B {title}") } else { capitalised(title) };
    let of_baseline = |key: &str| format!("{BASELINE_PREFIX}{key}");

    table.add(("seed", "Seed", "seed"), |row| Some(exact(row.seed.into())));
    if is_pair {
        let outcome = |row: &Row| Some(Outcome::of(run.objective, row.baseline?, row.result?));
        table.add(("a", "A score", "number"), |row| Some(exact(row.baseline?.score)));
        table.add(("b", "B score", "number"), |row| Some(exact(row.result?.score)));
        table.add(("change", "Change", "change"), |row| {
            Some(rounded(factor(run.objective, outcome(row)?.gain()?), 9))
        });
        table.add(("outcome", "Outcome", "text"), |row| {
            let alone = if row.result.is_some() { "only in B" } else { "only in A" };
            Some(outcome(row).map_or(alone, in_words).into())
        });
    } else {
        table.add(("score", "Score", "number"), |row| Some(exact(row.result?.score)));
    }
    table.add(("target", "Target", "number"), |row| {
        Some(exact(Score::real(row.result.iter().chain(&row.baseline).find_map(|r| r.target)?)?))
    });
    if *measure == Measure::RatioToBest {
        table.add(("best", "Best seen", "number"), |row| Some(exact(bests.best(row.result?)?)));
    }
    if *measure != Measure::Score {
        table.add(("ratio", &of_run("ratio"), "ratio"), |row| {
            Some(rounded(bests.ratio(row.result?), 7))
        });
    }

    let verdict = |result: Option<&CaseResult>| Some(result?.verdict.code().into());
    let time = |result: Option<&CaseResult>| Some(exact(Score::real(result?.time_ms?)?));
    let reason = |result: Option<&CaseResult>| Some(result?.reason.as_deref()?.into());
    if is_pair {
        table.add((&of_baseline("verdict"), "A", "text"), |row| verdict(row.baseline));
    }
    table
        .add(("verdict", if is_pair { "B" } else { "Verdict" }, "text"), |row| verdict(row.result));
    table.add(("reason", &of_run("reason"), "prose"), |row| reason(row.result));
    if is_pair {
        table.add((&of_baseline("reason"), "A reason", "prose"), |row| reason(row.baseline));
        table.add((&of_baseline("time_ms"), "A ms", "number"), |row| time(row.baseline));
    }
    table.add(("time_ms", if is_pair { "B ms" } else { "Time, ms" }, "number"), |row| {
        time(row.result)
    });
    for name in feature_names(&subject.runs().collect::<Vec<_>>()) {
        // A filter must still be able to name a feature that is called `a` or `change`.
        let is_taken = table.columns.iter().any(|column| column.key == name);
        let key = if is_taken { format!("feature_{name}") } else { name.to_string() };
        table.add((&key, name, "number"), |row| {
            let mut results = row.baseline.iter().chain(&row.result);
            Some(exact(Score::real(results.find_map(|result| result.features.get(name))?)?))
        });
    }
    table.columns
}

/// B's score over A's, from the gain between them.
fn factor(objective: Objective, gain: f64) -> f64 {
    if objective == Objective::Max { gain.exp() } else { (-gain).exp() }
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

fn capitalised(word: &str) -> String {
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

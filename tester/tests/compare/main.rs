//! `tester compare`, `list` and `merge`, the files that they read, and the tests' error rates.

mod command;
mod conditions;
mod error_rates;
mod files;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod headlines;
mod list;
mod live;
mod measures;
mod merge;
mod simulation;
mod standings;

use std::path::PathBuf;

use treant_core::analysis::compare::Comparison;
use treant_core::model::{CaseResult, Run, Verdict};

/// A case with this score, where 0 is a failure.
fn case(seed: u64, score: f64) -> CaseResult {
    let verdict = if score == 0.0 { Verdict::WrongAnswer } else { Verdict::Accepted };
    let score = treant_core::model::Score::real(score).unwrap();
    CaseResult { seed, score, verdict, ..Default::default() }
}

/// A run with these scores on seeds from 0.
fn run_of(scores: impl IntoIterator<Item = f64>) -> Run {
    let results = (0..).zip(scores).map(|(seed, score)| case(seed, score)).collect();
    Run { results, ..Default::default() }
}

fn compare(baseline: &Run, candidate: &Run) -> Comparison {
    Comparison::new(baseline, candidate, &Default::default(), &Default::default()).unwrap()
}

/// CSV text with one row for each of the first `rows` seeds.
fn csv(header: &str, rows: u64, row: impl Fn(u64) -> String) -> String {
    (0..rows)
        .fold(format!("seed,{header}\n"), |text, seed| text + &format!("{seed},{}\n", row(seed)))
}

/// A folder of real results that lies outside the repository, if it is there.
fn real_data(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

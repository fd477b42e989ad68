//! Writing `scores.csv`.

use anyhow::Result;
use treant_core::model::{CaseResult, Objective, Run, column_names};

use super::cell::guard;
use super::columns::{FIXED, Fixed, feature_heading};
use super::{MAX_FEATURES, conditions};
use crate::store::history::has_facts;

/// The run as `scores.csv` holds it, with each result's `ratio`.
pub fn to_csv(run: &Run, ratio: impl Fn(&CaseResult) -> f64) -> Result<Vec<u8>> {
    let mut features = run.feature_names();
    if features.len() > MAX_FEATURES {
        features = column_names(&[run]);
    }
    // An earlier version's results are written as it wrote them.
    let is_known = run.conditions.time_limit.is_some() && run.stored.as_ref().is_none_or(has_facts);
    let conditions =
        conditions::cells(&run.conditions, if is_known { run.results.len() } else { 0 });
    let is_written = |column: &Fixed| match column {
        Fixed::Objective => run.objective == Objective::Min,
        Fixed::JudgeHash => run.results.iter().any(|result| result.judge.is_some()),
        Fixed::GenHash => run.results.iter().any(|result| result.generator.is_some()),
        Fixed::AnswerHash => is_known && run.results.iter().any(|it| it.answer_hash.is_some()),
        Fixed::Conditions => !conditions.is_empty(),
        _ => true,
    };
    let fixed: Vec<Fixed> = FIXED.iter().map(|&(column, _)| column).filter(is_written).collect();
    let (before, after) = fixed.split_at(Fixed::Host as usize);
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write_row = |fixed: &dyn Fn(Fixed) -> String, feature: &dyn Fn(&str) -> String| {
        let cells = before.iter().map(|&column| fixed(column));
        let cells = cells.chain(features.iter().map(|name| feature(name)));
        writer.write_record(cells.chain(after.iter().map(|&column| fixed(column))))
    };
    write_row(&|column| column.name().into(), &feature_heading)?;
    for (row, result) in run.results.iter().enumerate() {
        let fixed = |column| cell(column, result, &ratio, conditions.get(row).map(String::as_str));
        write_row(&fixed, &|name| number(result.features.get(name)))?;
    }
    Ok(writer.into_inner()?)
}

fn cell(
    column: Fixed,
    result: &CaseResult,
    ratio: impl Fn(&CaseResult) -> f64,
    conditions: Option<&str>,
) -> String {
    let text = |text: Option<&str>| guard(text.unwrap_or_default()).into_owned();
    match column {
        Fixed::Seed => result.seed.to_string(),
        Fixed::Score => result.score.to_string(),
        Fixed::Target => number(result.target),
        Fixed::Ratio => format!("{:.6}", ratio(result)),
        Fixed::Verdict => result.verdict.to_string(),
        Fixed::TimeMs => number(result.time_ms.map(to_microseconds)),
        Fixed::CpuMs => number(result.cpu_ms.map(to_microseconds)),
        Fixed::MemoryKib => number(result.memory_kib),
        Fixed::CaseHash => text(result.case_hash.as_deref()),
        Fixed::Host => text(result.host.as_deref()),
        Fixed::Solver => text(result.solver.as_deref()),
        Fixed::Reason => text(result.reason.as_deref()),
        Fixed::Objective => "min".into(),
        Fixed::JudgeHash => text(result.judge.as_deref()),
        Fixed::GenHash => text(result.generator.as_deref()),
        Fixed::AnswerHash => number(result.answer_hash.map(|hash| format!("{hash:016x}"))),
        Fixed::Conditions => text(conditions),
    }
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn to_microseconds(milliseconds: f64) -> f64 {
    (milliseconds * 1000.0).round() / 1000.0
}

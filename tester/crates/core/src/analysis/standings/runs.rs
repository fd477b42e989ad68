//! Our runs as entrants.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::warnings::StandingsWarning;
use crate::analysis::compare::{check_same_cases, check_same_judge};
use crate::model::sheet::{Entrant, FAILED, MAX_SCORES, Sheet, SheetCase, USUAL_BASE};
use crate::model::{Features, Measure, Run, case_features};

pub(super) fn entrant(run: &Run, cases: &[SheetCase]) -> Entrant {
    let score = |case: &SheetCase| match case.seed.and_then(|seed| run.get(seed)) {
        Some(result) if result.is_accepted() => result.score.value(),
        Some(_) => FAILED,
        None => f64::NAN,
    };
    let name = run.stored.as_ref().and_then(|stored| stored.info.request.name.as_ref());
    Entrant { name: name.unwrap_or(&run.label).clone(), scores: cases.iter().map(score).collect() }
}

pub(super) fn has_negative_scores(run: &Run) -> bool {
    run.accepted().any(|result| result.score.value() < 0.0)
}

/// The standings of `runs` alone, on every seed that one of them has.
pub fn sheet_of(runs: &[&Run], measure: Measure) -> Result<Sheet> {
    let mut features = BTreeMap::<u64, Features>::new();
    let names = case_features(runs);
    for run in runs {
        ensure!(!run.results.is_empty(), "{} has no results", run.label);
        ensure!(!has_negative_scores(run), StandingsWarning::Negative(run.label.clone()));
        for result in &run.results {
            let known = features.entry(result.seed).or_default();
            for (name, value) in result.features.iter().filter(|(name, _)| names.contains(name)) {
                if known.get(name).is_none() {
                    known.set(name, value);
                }
            }
        }
    }
    ensure!(
        runs.len() * features.len() <= MAX_SCORES,
        "more than the limit of {MAX_SCORES} scores; name fewer runs"
    );
    check_same_cases(runs)?;
    check_same_judge(runs)?;
    let case = |(seed, features)| SheetCase { seed: Some(seed), features };
    let cases = Vec::from_iter(features.into_iter().map(case));
    let entrants = runs.iter().map(|run| entrant(run, &cases)).collect();
    let objective = runs.first().map(|run| run.objective).unwrap_or_default();
    Ok(Sheet { measure, objective, base: USUAL_BASE, cases, entrants, odd_names: Vec::new() })
}

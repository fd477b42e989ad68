//! The figures of whole runs, and their order when there are three or more.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::pairs::{check_comparable, no_common_seed, passes, refuse_clashes};
use super::warnings::{self, Caveat};
use crate::analysis::Scale;
use crate::analysis::ratio::share_of;
use crate::model::{CaseResult, Filter, Measure, Objective, Run, Score, same_case};

/// The figures of a whole run, whichever of its seeds are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    pub label: String,
    pub cases: usize,
    pub failures: usize,
    /// Over accepted cases.
    pub mean_score: Option<f64>,
    /// The geometric mean of the ratio over accepted cases.
    pub ratio: Option<f64>,
    /// The headline in the measure.
    pub figure: Option<f64>,
}

impl Overview {
    pub fn new(run: &Run, scale: &Scale) -> Self {
        let scores: Vec<f64> = run.accepted().map(|result| result.score.value()).collect();
        let ratio = scale.bests().mean_ratio(&run.results);
        let is_ratio = scale.measure() == Measure::Geometric;
        Self {
            label: run.label.clone(),
            cases: run.results.len(),
            failures: run.results.len() - scores.len(),
            mean_score: (!scores.is_empty())
                .then(|| scores.iter().sum::<f64>() / scores.len() as f64),
            ratio,
            figure: if is_ratio { ratio } else { scale.headline(&run.results) },
        }
    }
}

/// Runs in the order of their figures on the seeds that all of them have.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    pub measure: Measure,
    /// If not, the runs are ranked by their relative score among themselves.
    #[serde(skip)]
    pub is_named: bool,
    pub objective: Objective,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// How many seeds every run has and the filter passes.
    pub seeds: usize,
    /// The seeds that some run has and another lacks.
    pub left_out: Vec<u64>,
    /// Best first.
    pub ranking: Vec<Standing>,
    #[serde(serialize_with = "crate::util::text::as_texts")]
    pub warnings: Vec<Caveat>,
}

/// One run's place.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// From 1. Equal runs share a rank.
    pub rank: usize,
    /// The figure that it is ranked by.
    pub ranked_by: Option<f64>,
    /// The mean of score / best score among the ranked runs, with failures as 0.
    pub relative: f64,
    /// On how many seeds no run beat it.
    pub bests: usize,
    #[serde(flatten)]
    pub run: Overview,
}

impl Ranking {
    pub fn new(runs: &[&Run], filter: &Filter, scale: &Scale) -> Result<Self> {
        ensure!(!runs.is_empty(), "there are no runs to rank");
        check_comparable(runs, filter)?;
        let objective = runs[0].objective;
        let (columns, left_out) = shared_seeds(runs, filter);
        let seeds = columns[0].len();
        ensure!(seeds > 0, no_common_seed(runs, filter));
        check_cases(runs, &columns)?;
        let row = |place: usize| columns.iter().map(move |column| column[place]);
        let best_in = |place: usize| {
            let scores = row(place).filter(|case| case.is_accepted()).map(|case| case.score);
            scores.max_by(|&a, &b| objective.rank(a, b)).unwrap_or_default()
        };
        let best_scores: Vec<Score> = (0..seeds).map(best_in).collect();
        // A geometric mean has no figure for a failure. So that failing a hard case cannot help,
        // failures come first, and the mean is of the cases that every run passed.
        let measure = if scale.is_named() { scale.measure() } else { Measure::Relative };
        let is_geometric = measure == Measure::Geometric;
        let counts = |&place: &usize| !is_geometric || row(place).all(CaseResult::is_accepted);
        let counted: Vec<usize> = (0..seeds).filter(counts).collect();

        let mut keyed = Vec::new();
        for (run, column) in runs.iter().zip(&columns) {
            let accepted = column.iter().zip(&best_scores).filter(|(case, _)| case.is_accepted());
            let shares =
                accepted.clone().map(|(case, best)| share_of(objective, case, best.value()));
            let relative = shares.fold(0.0, |sum, share| sum + share) / seeds as f64;
            let ranked_by = if scale.is_named() {
                scale.headline(counted.iter().map(|&place| column[place]))
            } else {
                Some(relative)
            };
            let failures = if is_geometric { seeds - accepted.clone().count() } else { 0 };
            let shortfall =
                ranked_by.map(|figure| if scale.lower_is_better() { figure } else { -figure });
            let bests =
                accepted.filter(|&(case, &best)| objective.rank(case.score, best).is_eq()).count();
            let standing =
                Standing { rank: 0, ranked_by, relative, bests, run: Overview::new(run, scale) };
            keyed.push(((failures, shortfall.unwrap_or(f64::INFINITY)), standing));
        }
        let keys: Vec<(usize, f64)> = keyed.iter().map(|&(key, _)| key).collect();
        let mut ranking = Vec::new();
        for (key, standing) in keyed {
            ranking.push(Standing {
                rank: 1 + keys.iter().filter(|&&other| other < key).count(),
                ..standing
            });
        }
        ranking.sort_by_key(|standing| standing.rank);
        Ok(Self {
            measure,
            is_named: scale.is_named(),
            objective,
            filter: (!filter.is_empty()).then(|| filter.to_string()),
            seeds,
            left_out,
            ranking,
            warnings: warnings::of_several(runs, &columns),
        })
    }
}

/// Each run's results on the seeds that all have and that pass, and the seeds that only some have.
fn shared_seeds<'a>(runs: &[&'a Run], filter: &Filter) -> (Vec<Vec<&'a CaseResult>>, Vec<u64>) {
    let mut columns = vec![Vec::new(); runs.len()];
    let mut met = HashSet::new();
    let mut left_out = Vec::new();
    let seeds = runs.iter().flat_map(|run| &run.results).map(|result| result.seed);
    for seed in seeds.filter(|&seed| met.insert(seed)) {
        let row: Vec<&CaseResult> = runs.iter().filter_map(|run| run.get(seed)).collect();
        if !passes(filter, &row) {
            continue;
        }
        if row.len() < runs.len() {
            left_out.push(seed);
            continue;
        }
        for (column, result) in columns.iter_mut().zip(row) {
            column.push(result);
        }
    }
    left_out.sort_unstable();
    (columns, left_out)
}

fn check_cases(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Result<()> {
    for later in 1..runs.len() {
        for earlier in 0..later {
            let rows = columns[earlier].iter().zip(&columns[later]);
            let clashes = rows.filter(|(a, b)| !same_case(a, b)).map(|(result, _)| result.seed);
            refuse_clashes(runs[earlier], runs[later], &clashes.collect::<Vec<_>>())?;
        }
    }
    Ok(())
}

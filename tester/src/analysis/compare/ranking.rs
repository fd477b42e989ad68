//! Three or more runs, ranked as the contest would rank them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::pairs::{check_comparable, no_common_seed, passes, refuse_clashes};
use super::{Caveat, Overview, warnings};
use crate::analysis::ratio::share_of;
use crate::model::{Bests, CaseResult, Filter, Objective, Run, same_case};

/// Runs in order of their relative score on the seeds that all of them have.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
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
    /// The mean of score / best score among the ranked runs, with failures as 0.
    pub relative: f64,
    /// On how many seeds no run beat it.
    pub bests: usize,
    #[serde(flatten)]
    pub run: Overview,
}

impl Ranking {
    /// `bests` serves only the headline ratios.
    pub fn new(runs: &[&Run], filter: &Filter, bests: &Bests) -> Result<Self> {
        ensure!(!runs.is_empty(), "there are no runs to rank");
        check_comparable(runs, filter)?;
        let objective = runs[0].objective;
        let mut columns: Vec<Vec<&CaseResult>> = vec![Vec::new(); runs.len()];
        let (mut met, mut left_out) = (HashSet::new(), Vec::new());
        let seeds = runs.iter().flat_map(|run| &run.results).map(|result| result.seed);
        for seed in seeds.filter(|&seed| met.insert(seed)) {
            let row: Vec<&CaseResult> = runs.iter().filter_map(|run| run.get(seed)).collect();
            match passes(filter, &row) {
                true if row.len() < runs.len() => left_out.push(seed),
                true => {
                    columns.iter_mut().zip(row).for_each(|(column, result)| column.push(result))
                }
                false => {}
            }
        }
        left_out.sort_unstable();
        let seeds = columns[0].len();
        ensure!(seeds > 0, no_common_seed(runs, filter));
        check_cases(runs, &columns)?;
        let best_in = |row: usize| {
            let accepted =
                columns.iter().map(|column| column[row]).filter(|case| case.is_accepted());
            accepted
                .map(|case| case.score)
                .max_by(|&a, &b| objective.rank(a, b))
                .unwrap_or_default()
        };
        let best_scores: Vec<_> = (0..seeds).map(best_in).collect();
        let standing = |(run, column): (&&Run, &Vec<&CaseResult>)| {
            let accepted = column.iter().zip(&best_scores).filter(|(case, _)| case.is_accepted());
            let shares =
                accepted.clone().map(|(case, best)| share_of(objective, case, best.value()));
            Standing {
                rank: 0,
                relative: shares.fold(0.0, |sum, share| sum + share) / seeds as f64,
                bests: accepted
                    .filter(|&(case, &best)| objective.rank(case.score, best).is_eq())
                    .count(),
                run: Overview::new(run, bests),
            }
        };
        let mut ranking: Vec<Standing> = runs.iter().zip(&columns).map(standing).collect();
        ranking.sort_by(|a, b| b.relative.total_cmp(&a.relative));
        for place in 0..ranking.len() {
            let relative = ranking[place].relative;
            ranking[place].rank = 1 + ranking.partition_point(|other| other.relative > relative);
        }
        let warnings = Vec::from_iter(warnings::hosts(runs, &columns));
        let filter = (!filter.is_empty()).then(|| filter.to_string());
        Ok(Self { objective, filter, seeds, left_out, ranking, warnings })
    }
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

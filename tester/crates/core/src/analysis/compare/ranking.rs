//! The figures of whole runs, and their order when there are three or more.

use std::cmp::Ordering;
use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::pairs::{Pair, check_comparable, no_common_seed, passes, refuse_clashes};
use super::{Comparison, ComparisonWarning, Conclusion, Withheld, qualifiers};
use crate::analysis::Scale;
use crate::model::{CaseResult, Filter, Measure, Objective, Run};

/// The figures of a whole run, whichever of its seeds are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    pub label: String,
    /// What to call it before people.
    pub name: String,
    /// Those that tell it from the runs beside it. Some may be from the user's shell.
    #[serde(skip)]
    pub variables: String,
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
        let start = scale.start_headline().also_in(Measure::Geometric);
        let headline = scale.sum_up(start, &run.results);
        Self {
            label: run.label.clone(),
            name: run.called().to_string(),
            variables: String::new(),
            cases: headline.cases,
            failures: headline.failures,
            mean_score: headline.mean_score(),
            ratio: headline.value_in(Measure::Geometric),
            figure: headline.value(),
        }
    }

    /// Of one of `runs`, which stand side by side.
    pub fn among(run: &Run, runs: &[&Run], scale: &Scale) -> Self {
        let mut overview = Self::new(run, scale);
        if runs.iter().any(|other| other.called() == run.called() && other.label != run.label) {
            overview.name.clone_from(&run.label);
        }
        // A file does not have the values, so it would seem to lack them.
        if runs.iter().all(|run| run.stored.is_some()) {
            overview.variables = Run::told_apart(&[&[run], runs].concat()).swap_remove(0);
        }
        overview
    }
}

/// Runs in the order of their figures on the seeds that all of them have.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    pub measure: Measure,
    pub objective: Objective,
    /// Whether one failed case makes a whole submission 0, and so puts a run behind all with none.
    pub all_or_nothing: bool,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// How many seeds every run has and the filter passes.
    pub seeds: usize,
    /// The seeds that some run has and another lacks.
    pub left_out: Vec<u64>,
    /// What differs beside the solvers, by each run's label.
    #[serde(rename = "conditions")]
    pub qualifiers: Vec<String>,
    /// Whether some run stands above one with a better figure, since it beats that in a pair.
    #[serde(skip)]
    pub is_reordered: bool,
    /// Best first.
    pub ranking: Vec<RankedRun>,
    #[serde(serialize_with = "crate::text::as_texts")]
    pub warnings: Vec<ComparisonWarning>,
}

/// One run's place.
#[derive(Clone, Debug, Serialize)]
pub struct RankedRun {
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
    /// `verdict` compares two runs as they would be alone, if they can be.
    pub fn new(
        runs: &[&Run],
        filter: &Filter,
        scale: &Scale,
        verdict: impl Fn(&Run, &Run) -> Result<Option<Comparison>>,
    ) -> Result<Self> {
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
        let best_scores = Vec::from_iter((0..seeds).map(best_in));
        // A geometric mean has no figure for a failure. So that failing a hard case cannot help,
        // failures come first, and the mean is of the cases that every run passed.
        let measure = scale.measure();
        let counts =
            |&place: &usize| !measure.is_ratio() || row(place).all(CaseResult::is_accepted);
        let counted: Vec<usize> = (0..seeds).filter(counts).collect();

        let mut keyed = Vec::new();
        for (run, column) in runs.iter().zip(&columns) {
            let accepted = column.iter().zip(&best_scores).filter(|(case, _)| case.is_accepted());
            let shares =
                accepted.clone().map(|(it, best)| objective.share(it.score.value(), best.value()));
            let relative = shares.fold(0.0, |sum, share| sum + share) / seeds as f64;
            let ranked_by = scale.headline(counted.iter().map(|&place| column[place]));
            let failures = if measure.is_ratio() { seeds - accepted.clone().count() } else { 0 };
            let shortfall =
                ranked_by.map(|figure| if scale.lower_is_better() { figure } else { -figure });
            let bests =
                accepted.filter(|&(case, &best)| objective.rank(case.score, best).is_eq()).count();
            let ranked = RankedRun {
                rank: 0,
                ranked_by,
                relative,
                bests,
                run: Overview::among(run, runs, scale),
            };
            let is_void = scale.is_all_or_nothing && ranked.run.failures > 0;
            keyed.push(((is_void, failures, shortfall.unwrap_or(f64::INFINITY)), ranked));
        }
        let mut waiting = Vec::from_iter(0..runs.len());
        waiting.sort_by(|&a, &b| keyed[a].0.partial_cmp(&keyed[b].0).unwrap_or(Ordering::Equal));
        let (mut beats, mut qualifiers) = victories(runs, verdict)?;
        let is_void = |place: usize| keyed[place].0.0;
        beats.retain(|&(winner, loser)| is_void(winner) == is_void(loser));
        let mut ranking = Vec::<RankedRun>::new();
        let mut is_reordered = false;
        let mut last = None;
        while !waiting.is_empty() {
            // Only a circle of victories leaves none unbeaten, and then the figures decide.
            let is_unbeaten =
                |&one: &usize| !waiting.iter().any(|&other| beats.contains(&(other, one)));
            let mut peers = waiting.iter().take_while(|&&it| is_void(it) == is_void(waiting[0]));
            let place = peers.position(is_unbeaten).unwrap_or(0);
            let next = waiting.remove(place);
            is_reordered |= place > 0;
            let is_tied =
                |last: usize| keyed[last].0 == keyed[next].0 && !beats.contains(&(last, next));
            let above = ranking.last().filter(|_| last.is_some_and(is_tied));
            let rank = above.map_or(ranking.len() + 1, |above| above.rank);
            ranking.push(RankedRun { rank, ..keyed[next].1.clone() });
            last = Some(next);
        }
        for (run, column) in runs.iter().zip(&columns) {
            let rows = columns[0].iter().zip(column);
            let pairs =
                Vec::from_iter(rows.map(|(&baseline, &candidate)| Pair { baseline, candidate }));
            let found =
                [qualifiers::of_run(run, false), qualifiers::between([runs[0], run], &pairs)];
            qualifiers.extend(found.concat().iter().map(|it| format!("{} {it}", run.called())));
            if run.conditions.is_picked {
                qualifiers.push(format!("{} on seeds that results picked", run.called()));
            }
        }
        Ok(Self {
            measure,
            qualifiers,
            is_reordered,
            objective,
            all_or_nothing: scale.is_all_or_nothing,
            filter: (!filter.is_empty()).then(|| filter.to_string()),
            seeds,
            left_out,
            ranking,
            warnings: scale.assumed.iter().cloned().map(ComparisonWarning::Assumed).collect(),
        })
    }
}

/// The places of a winner and a loser.
type Victory = (usize, usize);

/// Also names the runs that the machine may have favoured.
fn victories(
    runs: &[&Run],
    verdict: impl Fn(&Run, &Run) -> Result<Option<Comparison>>,
) -> Result<(HashSet<Victory>, Vec<String>)> {
    let mut beats = HashSet::new();
    let mut favoured = Vec::new();
    for (old, baseline) in runs.iter().enumerate() {
        for (new, candidate) in runs.iter().enumerate().filter(|&(new, _)| new != old) {
            let Some(found) = verdict(baseline, candidate)? else { continue };
            match found.verdict {
                Conclusion::Better => _ = beats.insert((new, old)),
                // Failing a hard case must never lift a run.
                Conclusion::Worse if found.fixed_failures.is_empty() => {
                    _ = beats.insert((old, new))
                }
                _ if found.withheld == Some(Withheld::Speed) && found.change.gain > Some(0.0) => {
                    let [ahead, behind] = [candidate, baseline].map(|run| run.called());
                    favoured.push(format!("{ahead} with more of the processor than {behind}, which could explain its lead"));
                }
                Conclusion::Worse | Conclusion::Unclear => {}
            }
        }
    }
    Ok((beats, favoured))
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
            refuse_clashes([runs[earlier], runs[later]], rows.map(|(&a, &b)| [a, b]))?;
        }
    }
    Ok(())
}

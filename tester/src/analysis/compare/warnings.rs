//! What a reader should know before trusting a comparison.

use std::collections::BTreeSet;

use super::drift::{self, Drift};
use super::pairs::Pair;
use super::tally::Conclusion;
use super::trial::first_gap;
use crate::config::Doubt;
use crate::model::{CaseResult, Disparity, Measure, Run};
use crate::util::text::{count, percent};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Caveat {
    #[error(
        "the hosts differ on {} ({hosts}). A time-limited solver scores differently on different \
         hardware.",
        count(*.seeds, "seed")
    )]
    Hosts { seeds: usize, hosts: String },
    #[error(
        "{0} was stopped early, which a fixed-size test would mistake for evidence. The verdict \
         and the intervals are the sequential test's."
    )]
    StoppedEarly(String),
    #[error("the time limits differ: {0} s and {1} s.")]
    TimeLimits(f64, f64),
    #[error(
        "the judges differ: {0} and {1} were scored by different programs or settings, so their \
         scores may not be comparable."
    )]
    Judges(String, String),
    #[error(
        "the machine was not equally busy ({}). A solver that watches the clock scores lower on a \
         busy machine. {INTERLEAVE}",
        .0.iter().map(Drift::to_string).collect::<Vec<_>>().join("; ")
    )]
    Drift(Vec<Drift>),
    #[error(
        "both sides are the same solver, so any difference comes from chance or the machine. {INTERLEAVE}"
    )]
    OneSolver,
    #[error("both sides are the same solver, so any difference comes from chance.")]
    OneSolverByChance,
    #[error(
        "the candidate is {verdict} by {}. Name the contest's measure with --measure, or with \
         `measure` under [problem] in tester.toml.",
        .gains.iter().map(describe_gain).collect::<Vec<_>>().join(", and by ")
    )]
    OtherMeasures { verdict: Conclusion, gains: Vec<(Measure, Option<f64>)> },
    #[error("{0}.")]
    Assumed(Doubt),
}

const INTERLEAVE: &str = "`tester run --against RUN --interleave` runs both under the same load.";

fn describe_gain(&(measure, gain): &(Measure, Option<f64>)) -> String {
    let among = if measure == Measure::Rank { " between these two runs" } else { "" };
    let gain = gain.map(|gain| format!(" ({})", percent(gain))).unwrap_or_default();
    format!("`{measure}`{among}{gain}")
}

pub fn of_pair(runs: [&Run; 2], pairs: &[Pair]) -> Vec<Caveat> {
    let baseline: Vec<&CaseResult> = pairs.iter().map(|pair| pair.baseline).collect();
    let candidate: Vec<&CaseResult> = pairs.iter().map(|pair| pair.candidate).collect();
    let mut warnings = of_several(&runs, &[baseline, candidate]);
    let is_interleaved = drift::are_partners(runs);
    if first_gap(runs[1], runs[0]).is_some() {
        warnings.push(Caveat::StoppedEarly(runs[1].label.clone()));
    } else if first_gap(runs[0], runs[1]).is_some() {
        warnings.push(Caveat::StoppedEarly(runs[0].label.clone()));
    }
    for disparity in runs[0].conditions.disparities(&runs[1].conditions) {
        if let Disparity::TimeLimit(one, other) = disparity {
            warnings.push(Caveat::TimeLimits(one, other));
        }
    }
    // If no result differs, the load had no effect.
    let differs = pairs.iter().any(|pair| {
        (pair.baseline.score, pair.baseline.verdict)
            != (pair.candidate.score, pair.candidate.verdict)
    });
    let drifts = if differs && !is_interleaved { drift::between(runs, pairs) } else { Vec::new() };
    if runs[0].conditions.solver.is_same(&runs[1].conditions.solver) {
        let may_be_load = differs && !is_interleaved;
        warnings.push(if may_be_load { Caveat::OneSolver } else { Caveat::OneSolverByChance });
    }
    warnings.extend((!drifts.is_empty()).then_some(Caveat::Drift(drifts)));
    warnings
}

/// `columns` holds each run's results on the same seeds.
pub fn of_several(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Vec<Caveat> {
    hosts(runs, columns).into_iter().chain(judges(runs, columns)).collect()
}

fn judges(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Option<Caveat> {
    (0..columns.first()?.len()).find_map(|row| {
        let judged = runs.iter().zip(columns);
        let mut judged =
            judged.filter_map(|(run, column)| Some((run, column[row].judge.as_ref()?)));
        let (one, first) = judged.next()?;
        let (other, _) = judged.find(|(_, judge)| *judge != first)?;
        Some(Caveat::Judges(one.label.clone(), other.label.clone()))
    })
}

/// Warns if some seed ran on different hosts.
fn hosts(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Option<Caveat> {
    let has_moved = |&row: &usize| {
        let mut hosts = columns.iter().filter_map(|column| column[row].host.as_deref());
        hosts.next().is_some_and(|first| hosts.any(|host| host != first))
    };
    let moved = (0..columns.first()?.len()).filter(has_moved).count();
    let describe = |(run, column): (&&Run, &Vec<&CaseResult>)| {
        let hosts: BTreeSet<&str> = column.iter().filter_map(|case| case.host.as_deref()).collect();
        let named = hosts.iter().take(4).copied().chain((hosts.len() > 4).then_some("…"));
        let named = named.collect::<Vec<_>>().join(", ");
        (!hosts.is_empty()).then(|| format!("{} ran on {named}", run.label))
    };
    let hosts = runs.iter().zip(columns).filter_map(describe).collect::<Vec<_>>().join("; ");
    (moved > 0).then_some(Caveat::Hosts { seeds: moved, hosts })
}

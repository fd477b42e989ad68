//! What a reader should know before trusting a comparison.

use std::collections::BTreeSet;

use super::first_gap;
use super::pairs::Pair;
use crate::model::{CaseResult, Run};
use crate::util::text::count;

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
}

pub fn of_pair(runs: [&Run; 2], pairs: &[Pair]) -> Vec<Caveat> {
    let baseline: Vec<&CaseResult> = pairs.iter().map(|pair| pair.baseline).collect();
    let candidate: Vec<&CaseResult> = pairs.iter().map(|pair| pair.candidate).collect();
    let mut warnings = Vec::from_iter(hosts(&runs, &[baseline, candidate]));
    for (run, other) in [(runs[0], runs[1]), (runs[1], runs[0])] {
        warnings.extend(first_gap(run, other).map(|_| Caveat::StoppedEarly(run.label.clone())));
    }
    if let [Some(one), Some(other)] =
        runs.map(|run| run.stored.as_ref().map(|stored| &stored.info.request))
        && one.time_limit != other.time_limit
    {
        warnings.push(Caveat::TimeLimits(one.time_limit, other.time_limit));
    }
    warnings
}

/// Warns if some seed ran on different hosts. `columns` holds each run's results on the same seeds.
pub fn hosts(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Option<Caveat> {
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

//! What a reader should know before trusting a comparison.

use std::collections::BTreeSet;

use super::pairs::Pair;
use super::{count, first_gap};
use crate::result::{CaseResult, Run};

pub fn of_pair(runs: [&Run; 2], pairs: &[Pair]) -> Vec<String> {
    let baseline: Vec<&CaseResult> = pairs.iter().map(|pair| pair.baseline).collect();
    let candidate: Vec<&CaseResult> = pairs.iter().map(|pair| pair.candidate).collect();
    let mut warnings = Vec::from_iter(hosts(&runs, &[baseline, candidate]));
    for (run, other) in [(runs[0], runs[1]), (runs[1], runs[0])] {
        warnings.extend(first_gap(run, other).map(|_| {
            format!(
                "{} was stopped early, which a fixed-size test would mistake for evidence. The \
                 verdict and the intervals are the sequential test's.",
                run.label
            )
        }));
    }
    if let [Some(one), Some(other)] = runs.map(|run| run.stored.as_ref().map(|stored| &stored.info))
        && one.time_limit != other.time_limit
    {
        let (one, other) = (one.time_limit, other.time_limit);
        warnings.push(format!("the time limits differ: {one} s and {other} s."));
    }
    warnings
}

/// Warns if some seed ran on different hosts. `columns` holds each run's results on the same seeds.
pub fn hosts(runs: &[&Run], columns: &[Vec<&CaseResult>]) -> Option<String> {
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
    (moved > 0).then(|| {
        format!(
            "the hosts differ on {} ({}). A time-limited solver scores differently on different \
             hardware.",
            count(moved, "seed"),
            runs.iter().zip(columns).filter_map(describe).collect::<Vec<_>>().join("; ")
        )
    })
}

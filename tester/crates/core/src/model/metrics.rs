//! Which of the numbers on a result are the case's own.
//!
//! A number that a solver prints may be an outcome. The cases on which it is high are then those on
//! which that run was lucky, so choosing cases by it shows effects where there are none.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Result, bail};

use super::{CaseResult, Filter, Run, feature_names};

/// Up to this many names, each gets a column, however few cases have it.
const FEW_NAMES: usize = 64;
const MAX_COLUMNS: usize = 256;
/// Of more names, one is common if a run has it on one case in this many.
const COMMON: usize = 20;

/// What the runs show of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberKind {
    /// It is read from the case, or two runs agree on it.
    Feature,
    /// A solver printed it, and no second run has it on any seed.
    Unconfirmed,
    /// It differs between two runs on this seed.
    Metric(u64),
}

pub fn kind_of(name: &str, runs: &[&Run]) -> NumberKind {
    let is_read = |run: &&Run| run.conditions.features.iter().flatten().any(|known| known == name);
    if runs.iter().any(is_read) {
        return NumberKind::Feature;
    }
    let has_it = |run: &&&Run| run.results.iter().any(|result| result.features.get(name).is_some());
    let holders = Vec::from_iter(runs.iter().filter(has_it));
    let mut is_confirmed = false;
    for (place, later) in holders.iter().enumerate().skip(1) {
        for result in &later.results {
            let earlier = holders[..place].iter().find_map(|run| run.get(result.seed));
            let Some(earlier) = earlier.filter(|&it| super::same_case(it, result)) else {
                continue;
            };
            match agree(name, earlier, result) {
                Some(false) => return NumberKind::Metric(result.seed),
                agreed => is_confirmed |= agreed.is_some() && later.label != holders[0].label,
            }
        }
    }
    // Nothing says where a column of another harness's file came from.
    let is_printed = holders.iter().any(|run| run.conditions.features.is_some());
    if is_confirmed || !is_printed { NumberKind::Feature } else { NumberKind::Unconfirmed }
}

/// `None` if there is nothing to compare. A solver that fails may not get as far as printing it.
fn agree(name: &str, one: &CaseResult, other: &CaseResult) -> Option<bool> {
    match [one, other].map(|result| result.features.get(name)) {
        // A spreadsheet may have rounded one.
        [Some(a), Some(b)] => Some((a - b).abs() <= 1e-9 * a.abs()),
        [None, None] => None,
        _ => (one.is_accepted() && other.is_accepted()).then_some(false),
    }
}

/// The names that are worth a column, in the order first met. A solver that makes up new names on
/// each case would otherwise give a table that grows with the square of the seeds.
pub fn column_names<'a>(runs: &[&'a Run]) -> Vec<&'a str> {
    let mut names = feature_names(runs);
    if names.len() <= FEW_NAMES {
        return names;
    }
    let mut common = HashMap::<&str, usize>::new();
    for run in runs {
        let mut cases = HashMap::<&str, usize>::new();
        for (name, _) in run.results.iter().flat_map(|result| result.features.iter()) {
            *cases.entry(name).or_default() += 1;
        }
        let least = run.results.len().div_ceil(COMMON).max(2).min(run.results.len());
        for (name, count) in cases.into_iter().filter(|&(_, count)| count >= least) {
            *common.entry(name).or_default() += count;
        }
    }
    names.retain(|name| common.contains_key(name));
    if names.len() > MAX_COLUMNS {
        names.sort_by_key(|name| Reverse(common[name]));
        names.truncate(MAX_COLUMNS);
    }
    names
}

/// The [`column_names`] that are not known to be features of the cases.
pub fn metric_names<'a>(runs: &[&'a Run]) -> Vec<&'a str> {
    let mut names = column_names(runs);
    names.retain(|name| kind_of(name, runs) != NumberKind::Feature);
    names
}

/// The [`column_names`] by which these runs' cases may be chosen or cut into bands.
pub fn case_features<'a>(runs: &[&'a Run]) -> Vec<&'a str> {
    let mut names = column_names(runs);
    names.retain(|name| kind_of(name, runs) == NumberKind::Feature);
    names
}

impl Filter {
    /// Refuses a condition on a name that is known to be an outcome.
    pub fn refuse_metrics(&self, runs: &[&Run]) -> Result<()> {
        for name in self.features() {
            if let NumberKind::Metric(seed) = kind_of(name, runs) {
                bail!(
                    "--where: `{name}` is an outcome, not a feature of the case: it differs between \
                     runs on seed {seed}. Choosing cases by it would show effects that are not there"
                );
            }
        }
        Ok(())
    }

    /// Refuses a condition on any name that is not among [`case_features`].
    pub fn check_features(&self, runs: &[&Run]) -> Result<()> {
        self.check(&feature_names(runs))?;
        self.refuse_metrics(runs)?;
        if let Some(name) = self.features().find(|it| kind_of(it, runs) != NumberKind::Feature) {
            bail!(
                "--where: only one run printed `{name}`, so it may be an outcome of that run and not \
                 a feature of the case; choosing cases by it could show effects that are not there"
            );
        }
        Ok(())
    }
}

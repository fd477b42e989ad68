//! Which cases a run takes, and in what order.

use std::collections::BTreeSet;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use treant_core::model::{Filter, NumberKind, Run, SeedList, column_names, kind_of};
use treant_core::text::count;

use crate::problem::CaseInfo;
use crate::project::Project;

/// One of several equal shares of a seed list: every Nth seed, so that all are equally hard.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => Ok(Self { number, count }),
            _ => bail!("write it as I/N, with I from 1 to N"),
        }
    }
}

impl Shard {
    pub fn share(self, seeds: &SeedList) -> Result<SeedList> {
        let Self { number, count } = self;
        let all = seeds.as_slice();
        ensure!(number <= all.len(), "shard {number}/{count} of seeds {seeds} is empty");
        Ok(all.iter().copied().skip(number - 1).step_by(count).collect())
    }
}

/// How many runs that have a printed value are searched for a sign that it is an outcome.
const WITNESSES: usize = 4;

/// Drops the cases that fail `filter`. Says whether it went by values that may be one run's outcomes.
pub fn keep_matching(
    cases: &mut Vec<CaseInfo>,
    filter: &Filter,
    project: &Project,
) -> Result<bool> {
    let mut known = cases.clone();
    let mut witnesses = Vec::new();
    if check_names(filter, &known).is_err() {
        // A feature that the solver prints is known only from runs before.
        for stored in project.store.history.newest_first()? {
            let run = stored.load()?;
            recall(&mut known, &run, filter);
            if filter.features().any(|name| run.feature_names().contains(&name))
                && witnesses.len() < WITNESSES
            {
                witnesses.push(run);
            }
            let is_known =
                |case: &CaseInfo| filter.features().all(|name| case.features.get(name).is_some());
            if known.iter().all(is_known) && witnesses.len() == WITNESSES {
                break;
            }
        }
        check_names(filter, &known)?;
    }
    let witnesses = Vec::from_iter(&witnesses);
    filter.refuse_metrics(&witnesses)?;
    let lacks = |case: &&CaseInfo| filter.features().any(|name| case.features.get(name).is_none());
    if let unknown @ 1.. = known.iter().filter(lacks).count() {
        let seeds = count(unknown, "seed");
        project
            .events
            .note(format!("--where leaves out {seeds} for which its value is not known."));
    }
    let mut passes = known.iter().map(|case| filter.matches(case.seed, &case.features));
    cases.retain(|_| passes.next() == Some(true));
    ensure!(!cases.is_empty(), "none of the seeds passes --where");
    Ok(filter.features().any(|name| kind_of(name, &witnesses) == NumberKind::Unconfirmed))
}

/// Gives each case the features that it lacks and `run` has, but for rare ones that `filter` does
/// not need.
fn recall(cases: &mut [CaseInfo], run: &Run, filter: &Filter) {
    let wanted = BTreeSet::from_iter(filter.features().chain(column_names(&[run])));
    for CaseInfo { seed, hash, features } in cases {
        let earlier = run.get(*seed).filter(|row| row.case_hash.as_deref() == Some(hash));
        let found = earlier.iter().flat_map(|row| row.features.iter());
        for (name, value) in found.filter(|(name, _)| wanted.contains(name)) {
            features.set(name, features.get(name).unwrap_or(value));
        }
    }
}

fn check_names(filter: &Filter, cases: &[CaseInfo]) -> Result<()> {
    let names = cases.iter().flat_map(|case| case.features.iter()).map(|(name, _)| name);
    filter.check(&Vec::from_iter(BTreeSet::from_iter(names)))
}

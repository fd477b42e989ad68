//! Which cases a run takes, and in what order.

use std::str::FromStr;

use crate::analysis::compare::live::{LiveComparison, turn};
use crate::commands::project::Project;
use crate::engine::check_same_cases;
use crate::model::{Features, Filter, Run, SeedList};
use crate::problem::CaseInfo;
use anyhow::{Context, Result, ensure};

/// One of several equal shares of a seed list: every Nth seed, so that all are equally hard.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.context("write it as I/N, with I from 1 to N")
    }
}

impl Shard {
    pub fn share(self, seeds: &SeedList) -> Result<SeedList> {
        let Self { number, count } = self;
        ensure!(
            number <= seeds.as_slice().len(),
            "shard {number}/{count} of seeds {seeds} is empty"
        );
        Ok(seeds.as_slice().iter().copied().skip(number - 1).step_by(count).collect())
    }
}

/// Drops the cases that fail a filter.
pub fn keep_matching(
    cases: &mut Vec<CaseInfo>,
    filters: &[Filter],
    project: &Project,
) -> Result<()> {
    if filters.is_empty() {
        return Ok(());
    }
    let mut features: Vec<Features> = cases.iter().map(|case| case.features.clone()).collect();
    if check_names(filters, &features).is_err() {
        // A feature that the solver prints is known only from runs before.
        for stored in project.store.history.runs()? {
            let run = stored.load()?;
            for (case, known) in cases.iter().zip(&mut features) {
                let earlier = run
                    .get(case.seed)
                    .filter(|result| result.case_hash.as_ref() == Some(&case.hash));
                earlier
                    .iter()
                    .flat_map(|result| result.features.iter())
                    .for_each(|(name, value)| known.set(name, value));
            }
        }
        check_names(filters, &features)?;
    }
    let mut features = features.iter();
    cases.retain(|case| {
        features
            .next()
            .is_some_and(|known| filters.iter().all(|filter| filter.matches(case.seed, known)))
    });
    ensure!(!cases.is_empty(), "none of the seeds passes --where");
    Ok(())
}

fn check_names(filters: &[Filter], features: &[Features]) -> Result<()> {
    let names: std::collections::BTreeSet<&str> =
        features.iter().flat_map(Features::iter).map(|(name, _)| name).collect();
    let names: Vec<&str> = names.into_iter().collect();
    filters.iter().try_for_each(|filter| filter.check(&names))
}

/// Starts a comparison with `baseline`, and shuffles `cases` so that any start of them is a fair
/// sample. The order is the same each time, so a resumed run continues the same test.
pub fn pair_with(baseline: &Run, cases: &mut [CaseInfo]) -> Result<LiveComparison> {
    let is_shared = |case: &CaseInfo| baseline.get(case.seed).is_some();
    ensure!(cases.iter().any(is_shared), "{} has none of these seeds", baseline.label);
    check_same_cases(baseline, cases)?;
    cases.sort_by_cached_key(|case| turn(case.seed));
    let order: Vec<u64> = cases.iter().map(|case| case.seed).collect();
    Ok(LiveComparison::new(baseline, &order))
}

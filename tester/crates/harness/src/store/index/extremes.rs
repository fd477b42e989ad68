//! The highest and the lowest accepted score on each case, so that either objective is served.
//!
//! They are stored in buckets by seed, and a command reads and writes only those of its own seeds.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use treant_core::model::{Bests, Ground, Objective, PoolId, SharedText};

use super::columns::{CaseList, IndexedProblem, IndexedScore};
use super::values::{Key, Values};

/// The key of each bucket's value, which is a `Vec<ProblemExtremes>`.
pub type Buckets = BTreeMap<u8, Key>;
type ProblemExtremes = (IndexedProblem, Vec<CaseExtremes>);

#[derive(Serialize, Deserialize)]
struct CaseExtremes {
    seed: u64,
    case_hash: Option<String>,
    judge: Option<SharedText>,
    time_limit: Option<f64>,
    scores: [IndexedScore; 2],
}

/// Neighbouring seeds share a bucket, and seeds drawn at random still fill no more than 256.
fn bucket_of(seed: u64) -> u8 {
    (seed >> 10) as u8
}

pub fn buckets_of(seeds: impl Iterator<Item = u64>) -> BTreeSet<u8> {
    let mut buckets = Vec::from_iter(seeds.map(bucket_of));
    buckets.dedup();
    buckets.into_iter().collect()
}

/// Adds what one bucket holds of each problem to the `Bests` that `bests_of` finds in `target`.
pub fn read_bucket<T>(
    values: &Values,
    key: Key,
    target: &mut T,
    bests_of: impl for<'t> Fn(&'t mut T, &IndexedProblem) -> Option<&'t mut Bests>,
) -> Result<()> {
    for (problem, cases) in values.get::<Vec<ProblemExtremes>>(key)? {
        let Some(bests) = bests_of(target, &problem) else { continue };
        for CaseExtremes { seed, case_hash, judge, time_limit, scores } in cases {
            let ground =
                Ground { seed, case_hash: case_hash.as_deref(), judge: judge.as_ref(), time_limit };
            let pool = bests.pool(ground);
            widen(bests, &[pool; 2], &scores);
        }
    }
    Ok(())
}

/// The buckets that runs are being added to.
#[derive(Default)]
pub struct Extremes {
    opened: BTreeSet<u8>,
    problems: Vec<(IndexedProblem, Bests)>,
}

impl Extremes {
    /// Reads the buckets of these cases, which must come before any is added to.
    pub fn open(&mut self, cases: &CaseList, stored: &Buckets, values: &Values) -> Result<()> {
        for bucket in buckets_of(cases.list.iter().map(|case| case.seed)) {
            if let Some(&key) = stored.get(&bucket).filter(|_| !self.opened.contains(&bucket)) {
                read_bucket(values, key, self, |own, problem| Some(own.bests(problem)))?;
            }
            self.opened.insert(bucket);
        }
        Ok(())
    }

    /// A function that takes in the scores of one run of these cases.
    pub fn adder(&mut self, cases: &CaseList) -> impl FnMut(&[IndexedScore]) {
        let bests = self.bests(&cases.problem);
        let pools = cases.pools(bests);
        move |scores| widen(bests, &pools, scores)
    }

    pub fn save(&self, stored: &mut Buckets, values: &mut Values) -> Result<()> {
        let mut buckets = BTreeMap::<u8, Vec<ProblemExtremes>>::new();
        for (problem, bests) in &self.problems {
            let mut by_bucket = BTreeMap::<u8, Vec<CaseExtremes>>::new();
            for (ground, scores) in bests.extremes() {
                by_bucket.entry(bucket_of(ground.seed)).or_default().push(CaseExtremes {
                    seed: ground.seed,
                    case_hash: ground.case_hash.map(String::from),
                    judge: ground.judge.cloned(),
                    time_limit: ground.time_limit,
                    scores: scores.map(IndexedScore::from),
                });
            }
            for (bucket, mut cases) in by_bucket {
                // A bucket that has not changed then has the same bytes, and is not written.
                cases.sort_by_key(|case| case.seed);
                buckets.entry(bucket).or_default().push((problem.clone(), cases));
            }
        }
        for (bucket, problems) in buckets {
            stored.insert(bucket, values.put(&problems)?);
        }
        Ok(())
    }

    fn bests(&mut self, problem: &IndexedProblem) -> &mut Bests {
        let place = self.problems.iter().position(|(known, _)| known == problem);
        let place = place.unwrap_or_else(|| {
            self.problems.push((problem.clone(), Bests::new(Objective::Max)));
            self.problems.len() - 1
        });
        &mut self.problems[place].1
    }
}

fn widen(bests: &mut Bests, pools: &[PoolId], scores: &[IndexedScore]) {
    for (&pool, score) in pools.iter().zip(scores) {
        if let Some(score) = score.score() {
            bests.widen(pool, score);
        }
    }
}

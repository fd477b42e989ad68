//! The highest and the lowest accepted score on each case, so that either objective is served.
//!
//! They are stored in buckets by seed, and a command reads and writes only those of its own seeds.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use treant_core::model::{Bests, PoolId};

use super::columns::{CaseList, IndexedCase, IndexedScore};
use super::values::{Key, Values};

/// The key of each [`Bucket`], by the key of its problem and its number.
pub type Buckets = BTreeMap<(Key, u8), Key>;
type Bucket = Vec<(IndexedCase, [IndexedScore; 2])>;

/// Neighbouring seeds share a bucket, and seeds drawn at random still fill no more than 256.
fn bucket_of(seed: u64) -> u8 {
    (seed >> 10) as u8
}

pub fn buckets_of(seeds: impl Iterator<Item = u64>) -> BTreeSet<u8> {
    let mut buckets = Vec::from_iter(seeds.map(bucket_of));
    buckets.dedup();
    buckets.into_iter().collect()
}

pub fn read_bucket(values: &Values, key: Key, bests: &mut Bests) -> Result<()> {
    for (case, scores) in values.get::<Bucket>(key)? {
        let pool = bests.pool(case.ground());
        widen(bests, &[pool; 2], &scores);
    }
    Ok(())
}

/// The buckets that runs are being added to.
#[derive(Default)]
pub struct Extremes {
    opened: BTreeSet<(Key, u8)>,
    by_problem: BTreeMap<Key, Bests>,
}

impl Extremes {
    /// Reads the buckets of these cases, and gives a function that adds one run's scores to them.
    pub fn adder<'a>(
        &'a mut self,
        problem: Key,
        cases: &CaseList,
        stored: &Buckets,
        values: &Values,
    ) -> Result<impl FnMut(&[IndexedScore]) + use<'a>> {
        let bests = self.by_problem.entry(problem).or_default();
        for bucket in buckets_of(cases.list.iter().map(|case| case.seed)) {
            if self.opened.insert((problem, bucket))
                && let Some(&key) = stored.get(&(problem, bucket))
            {
                read_bucket(values, key, bests)?;
            }
        }
        let pools = Vec::from_iter(cases.list.iter().map(|case| bests.pool(case.ground())));
        Ok(move |scores: &[IndexedScore]| widen(bests, &pools, scores))
    }

    pub fn save(&self, stored: &mut Buckets, values: &mut Values) -> Result<()> {
        let mut buckets = BTreeMap::<_, Bucket>::new();
        for (&problem, bests) in &self.by_problem {
            for (ground, scores) in bests.extremes() {
                let bucket = buckets.entry((problem, bucket_of(ground.seed))).or_default();
                bucket.push((IndexedCase::new(ground, None), scores.map(IndexedScore::from)));
            }
        }
        for (place, mut bucket) in buckets {
            // A bucket that has not changed then has the same bytes, and is not written.
            bucket.sort_by_key(|(case, _)| case.seed);
            stored.insert(place, values.put(&bucket)?);
        }
        Ok(())
    }
}

fn widen(bests: &mut Bests, pools: &[PoolId], scores: &[IndexedScore]) {
    for (&pool, score) in pools.iter().zip(scores) {
        if let Some(score) = score.score() {
            bests.widen(pool, score);
        }
    }
}

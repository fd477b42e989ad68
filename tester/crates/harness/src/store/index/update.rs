//! Bringing an index up to date with the runs' files.

use std::collections::HashSet;

use anyhow::Result;

use super::columns::{CaseList, IndexedCase, IndexedScore};
use super::extremes::Extremes;
use super::{Index, Indexable, IndexedRun, RunContents, Slice};

/// How many runs are indexed between commits, which is what a kill can undo.
const BATCH: usize = 500;
const SLICE_SEEDS: usize = 1024;

impl Index<'_> {
    /// Only the last `count` of the runs are looked at.
    pub(super) fn update(&mut self, runs: &impl Indexable, count: usize) -> Result<()> {
        let ids = runs.ids()?;
        let mut changed = Vec::new();
        let known = self.catalog.runs.len();
        self.catalog.runs.retain(|id, _| ids.binary_search(id).is_ok());
        for id in &ids[ids.len().saturating_sub(count)..] {
            match (runs.stamp_of(id), self.catalog.runs.get(id)) {
                (None, _) => _ = self.catalog.runs.remove(id),
                (Some(stamp), Some(run)) if stamp == run.stamp && !run.is_damaged => {}
                // A damaged run is read each time, so that each command reports it.
                (Some(stamp), _) => changed.push((id, stamp)),
            }
        }
        self.catalog.is_stale |= self.catalog.runs.len() < known;
        if changed.is_empty() && !self.catalog.is_stale {
            return Ok(());
        }

        let mut extremes = Extremes::default();
        for batch in changed.chunks(BATCH) {
            for &(id, stamp) in batch {
                match runs.contents(id) {
                    Some(contents) => self.add(id, stamp, contents, &mut extremes)?,
                    None => self.catalog.is_stale |= self.catalog.runs.remove(id).is_some(),
                }
            }
            self.commit(&extremes)?;
        }
        if self.catalog.is_stale {
            let mut extremes = Extremes::default();
            self.catalog.extremes.clear();
            self.for_each_group(|cases, group| {
                let problem = group[0].1.problem;
                let mut add =
                    extremes.adder(problem, cases, &self.catalog.extremes, &self.values)?;
                group.iter().try_for_each(|(_, run)| self.outcomes(run).map(|scores| add(&scores)))
            })?;
            self.catalog.is_stale = false;
            self.commit(&extremes)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        id: &str,
        stamp: u64,
        contents: RunContents,
        extremes: &mut Extremes,
    ) -> Result<()> {
        let RunContents { problem, results, tags, is_damaged } = contents;
        let scores = Vec::from_iter(results.iter().map(IndexedScore::of));
        let times =
            Vec::from_iter(results.iter().map(|it| Some((it.time_ms? * 1e3).round() as u64)));
        let max_time_ms = results.iter().filter_map(|result| result.time_ms).reduce(f64::max);
        let list = results.iter().map(|it| IndexedCase::new(it.into(), it.target)).collect();
        let cases = CaseList { problem, list };
        let problem = self.values.put(&cases.problem)?;
        extremes.adder(problem, &cases, &self.catalog.extremes, &self.values)?(&scores);

        let mut slices = Vec::new();
        for start in (0..scores.len()).step_by(SLICE_SEEDS) {
            let end = scores.len().min(start + SLICE_SEEDS);
            slices.push(Slice {
                first_seed: cases.list[start].seed,
                last_seed: cases.list[end - 1].seed,
                cases: self.values.put(&cases.list[start..end])?,
                scores: self.values.put(&scores[start..end])?,
                times: self.values.put(&times[start..end])?,
            });
        }
        let tags = self.values.put(&tags)?;
        let run = IndexedRun { stamp, problem, slices, tags, is_damaged, max_time_ms };

        if let Some(old) = self.catalog.runs.insert(id.into(), run) {
            let is_kept = |(case, score): (&IndexedCase, IndexedScore)| {
                let place = cases.place_of(case.seed).filter(|_| old.problem == problem);
                place.is_some_and(|place| cases.list[place] == *case && scores[place] == score)
            };
            let has_only_grown =
                self.cases(&old)?.list.iter().zip(self.outcomes(&old)?).all(is_kept);
            self.catalog.is_stale |= !has_only_grown;
        }
        Ok(())
    }

    fn commit(&mut self, extremes: &Extremes) -> Result<()> {
        extremes.save(&mut self.catalog.extremes, &mut self.values)?;
        let buckets = self.catalog.extremes.iter();
        let mut in_use = HashSet::from_iter(buckets.flat_map(|(&(problem, _), &it)| [problem, it]));
        for run in self.catalog.runs.values() {
            in_use.extend([run.problem, run.tags]);
            in_use.extend(run.slices.iter().flat_map(|it| [it.cases, it.scores, it.times]));
        }
        self.values.commit(&self.catalog, &in_use)
    }
}

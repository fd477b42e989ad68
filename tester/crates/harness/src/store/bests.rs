//! Gathering the scores that runs are measured against: the history's, pahcer's and their own.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use treant_core::model::{Bests, Ground, Objective, Run};

use super::Store;
use super::history::Family;
use super::index::Index;

/// On which cases the stored runs are entered, for ranks.
#[derive(Clone, Copy)]
pub(super) enum Entrants {
    Nowhere,
    OnSeedsGiven,
    Everywhere,
}

impl Store {
    /// The best and worst of every stored run, of what pahcer has left in this folder, and of `runs`.
    pub fn bests_seen(&self, objective: Objective, runs: &[&Run]) -> Result<Bests> {
        self.bests(objective, runs, Entrants::Nowhere)
    }

    /// As [`Store::bests_seen`], with every stored run as an entrant on the seeds of `runs`; on all
    /// seeds, if no run is given.
    pub fn bests_with_entrants(&self, objective: Objective, runs: &[&Run]) -> Result<Bests> {
        self.bests(
            objective,
            runs,
            if runs.is_empty() { Entrants::Everywhere } else { Entrants::OnSeedsGiven },
        )
    }

    /// As [`Store::bests_seen`], but reads no history if every case has a target.
    pub fn bests_for_ratios(&self, runs: &[&Run]) -> Result<Bests> {
        let objective = runs.first().map(|run| run.objective).unwrap_or_default();
        if runs.iter().flat_map(|run| run.accepted()).all(|case| case.target.is_some()) {
            return Ok(Bests::new(objective));
        }
        self.bests_seen(objective, runs)
    }

    fn bests(&self, objective: Objective, runs: &[&Run], entrants: Entrants) -> Result<Bests> {
        let is_projects = runs.is_empty() || runs.iter().any(|run| self.family_of(run).is_projects);
        let family = Family { objective, is_projects };
        Index::read(&self.history, |index| self.gather(index, family, runs, entrants))
    }

    pub(super) fn family_of(&self, run: &Run) -> Family {
        match &run.stored {
            Some(stored) => self.history.family(&stored.info.record.problem, run.objective),
            None => Family { objective: run.objective, is_projects: true },
        }
    }

    pub(super) fn gather(
        &self,
        index: &Index,
        family: Family,
        runs: &[&Run],
        entrants: Entrants,
    ) -> Result<Bests> {
        let objective = family.objective;
        let mut bests = index.bests(family);
        bests.usual_limit = self.usual.time_limit;
        // A run is one entrant, by however many names it comes.
        let mut entered = HashSet::new();
        let mut enter = |bests: &mut Bests, run: &Run| {
            if entered.insert(identity(run)) {
                bests.add(&run.results);
            }
        };
        for run in runs {
            enter(&mut bests, run);
        }
        if family.is_projects && self.pahcer_objective().is_none_or(|stated| stated == objective) {
            for run in self.pahcer_runs(objective) {
                enter(&mut bests, &run);
            }
            for result in self.pahcer_bests(objective).iter().flat_map(Run::accepted) {
                let pool = bests.pool(Ground { seed: result.seed, ..Ground::default() });
                bests.widen(pool, result.score);
            }
        }

        let seeds: Option<HashSet<u64>> = match entrants {
            Entrants::Nowhere => return Ok(bests),
            Entrants::OnSeedsGiven => {
                Some(runs.iter().flat_map(|run| &run.results).map(|result| result.seed).collect())
            }
            Entrants::Everywhere => None,
        };
        index.for_each_group(|cases, group| {
            let is_wanted = |&(place, _): &(usize, _)| {
                seeds.as_ref().is_none_or(|all| all.contains(&cases.list[place].seed))
            };
            let pools: Vec<_> =
                cases.pools(&mut bests).into_iter().enumerate().filter(is_wanted).collect();
            if pools.is_empty() || index.family(&cases.problem) != family {
                return Ok(());
            }
            for (_, entry) in group.iter().filter(|(id, _)| !entered.contains(&PathBuf::from(id))) {
                let outcomes = index.outcomes(entry)?;
                for &(place, pool) in &pools {
                    bests.enter(pool, outcomes[place].score());
                }
            }
            Ok(())
        })?;
        Ok(bests)
    }
}

/// A stored run's id, or a file's place.
fn identity(run: &Run) -> PathBuf {
    match &run.stored {
        Some(stored) => PathBuf::from(&stored.id),
        None => fs::canonicalize(&run.label).unwrap_or_else(|_| PathBuf::from(&run.label)),
    }
}

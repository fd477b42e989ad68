//! Everything that a project keeps: its history, its files of results and its best scores.

pub mod history;
mod names;
mod pahcer;
pub mod scores;

use std::path::PathBuf;

use anyhow::Result;

use self::history::History;
pub use self::names::is_copy_of;
use crate::model::{Bests, Objective, Run};

/// The results file that is committed.
pub const CSV: &str = "scores.csv";

/// The stored results of one project.
pub struct Store {
    pub root: PathBuf,
    pub history: History,
    /// The objective of files that state none.
    pub objective: Objective,
}

impl Store {
    /// The best of every stored run, of what pahcer has left in this folder, and of `runs`.
    pub fn bests_seen(&self, objective: Objective, runs: &[&Run]) -> Result<Bests> {
        let mut bests = Bests::new(objective);
        for run in runs {
            bests.add(&run.results);
        }
        for stored in
            self.history.runs()?.iter().filter(|run| run.info.record.objective == objective)
        {
            bests.add(&stored.results()?);
        }
        if self.pahcer_objective().is_none_or(|stated| stated == objective) {
            for run in self.pahcer_runs(objective).chain(self.pahcer_bests(objective)) {
                bests.add(&run.results);
            }
        }
        Ok(bests)
    }

    /// As [`Store::bests_seen`], with every stored run as an entrant.
    pub fn bests_with_entrants(&self, objective: Objective, runs: &[&Run]) -> Result<Bests> {
        let files: Vec<&Run> = runs.iter().copied().filter(|run| run.stored.is_none()).collect();
        self.bests_seen(objective, &files)
    }

    /// As [`Store::bests_seen`], but reads no history if every case has a target.
    pub fn bests_for_ratios(&self, runs: &[&Run]) -> Result<Bests> {
        let objective = runs.first().map(|run| run.objective).unwrap_or_default();
        if runs.iter().flat_map(|run| run.accepted()).all(|case| case.target.is_some()) {
            return Ok(Bests::new(objective));
        }
        self.bests_seen(objective, runs)
    }
}

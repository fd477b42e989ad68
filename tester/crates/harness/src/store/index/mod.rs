//! An index of every stored result, so that no command has to read them all.
//!
//! It holds nothing that the runs' folders do not. Each use first checks their sizes and times,
//! and reads again those that changed.

mod database;
mod extremes;
mod records;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use treant_core::model::Bests;

use self::database::{Database, Key, Update};
use self::extremes::{Extremes, Tally};
use self::records::Problem;
pub use self::records::{Cases, Outcome, Tags};
use super::history::{Family, History, Stamp, results};
use crate::store::history::StoredRun;

/// How many runs are indexed between commits, which is what a kill can undo.
const BATCH: usize = 500;

/// The index, up to date and locked against other processes.
pub struct Index<'a> {
    history: &'a History,
    database: &'a Database,
    catalog: Catalog,
}

#[derive(Default, Serialize, Deserialize)]
struct Catalog {
    runs: BTreeMap<String, Entry>,
    /// Whether `extremes` may hold a score that no run has any more.
    is_stale: bool,
    extremes: Vec<Extremes>,
}

/// One run. Its columns have one value for each of its cases.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    stamp: Stamp,
    cases: Key,
    outcomes: Key,
    times: Key,
    tags: Key,
    damaged_lines: usize,
    pub max_time_ms: Option<f64>,
}

impl Entry {
    fn keys(&self) -> [Key; 4] {
        [self.cases, self.outcomes, self.times, self.tags]
    }
}

impl Index<'_> {
    /// Calls `work` on the index of `history`; more than once, if it proves to be damaged.
    pub fn read<T>(history: &History, mut work: impl FnMut(&Index) -> Result<T>) -> Result<T> {
        let has_runs = history.run_folder("").exists();
        let folder = has_runs.then(|| history.folder("cache").ok()).flatten();
        database::with(folder.as_deref(), |database| {
            let mut index =
                Index { history, database, catalog: database.root()?.unwrap_or_default() };
            index.refresh(&History { correction: None, ..history.clone() })?;
            work(&index)
        })
    }

    /// Sorted by id.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Entry)> {
        self.catalog.runs.iter().map(|(id, entry)| (&**id, entry))
    }

    /// Visits each group of runs that have the same cases and judge.
    pub fn for_each_group(
        &self,
        mut visit: impl FnMut(&Cases, &[(&str, &Entry)]) -> Result<()>,
    ) -> Result<()> {
        let mut groups = BTreeMap::<Key, Vec<_>>::new();
        for (id, entry) in self.entries() {
            groups.entry(entry.cases).or_default().push((id, entry));
        }
        groups.iter().try_for_each(|(&cases, runs)| visit(&self.database.get(cases)?, runs))
    }

    pub fn outcomes(&self, entry: &Entry) -> Result<Vec<Outcome>> {
        self.database.get(entry.outcomes)
    }

    /// In microseconds.
    pub fn times(&self, entry: &Entry) -> Result<Vec<Option<u64>>> {
        self.database.get(entry.times)
    }

    pub fn tags(&self, entry: &Entry) -> Result<Tags> {
        self.database.get(entry.tags)
    }

    /// The best and worst scores of a family's runs, with no entrants.
    pub fn bests(&self, family: Family) -> Bests {
        let mut bests = Bests::new(family.objective);
        for extremes in &self.catalog.extremes {
            if self.family(&extremes.problem) == family {
                extremes.add_to(&mut bests);
            }
        }
        bests
    }

    pub fn family(&self, problem: &Problem) -> Family {
        self.history.family(&problem.name, problem.objective)
    }

    fn refresh(&mut self, history: &History) -> Result<()> {
        let stamps = history.stamps()?;
        let mut changed = Vec::new();
        let mut gone: HashSet<String> = self.catalog.runs.keys().cloned().collect();
        for (id, stamp) in &stamps {
            match self.catalog.runs.get(id) {
                Some(entry) if entry.stamp == *stamp => report_damage(history, id, entry),
                _ => match history.open_or_report(id) {
                    Some(run) => changed.push((run, *stamp)),
                    None => continue,
                },
            }
            gone.remove(id);
        }
        if changed.is_empty() && gone.is_empty() && !self.catalog.is_stale {
            return Ok(());
        }

        let mut tally = Tally::of(&self.catalog.extremes);
        let mut dropped: Vec<Entry> =
            gone.iter().filter_map(|id| self.catalog.runs.remove(id)).collect();
        self.catalog.is_stale |= !dropped.is_empty();
        for batch in changed.chunks(BATCH) {
            let update = self.database.update()?;
            for (run, stamp) in batch {
                dropped.extend(self.take_in(run, *stamp, &update, &mut tally)?);
            }
            self.commit(update, &tally, &std::mem::take(&mut dropped))?;
        }
        if self.catalog.is_stale {
            let mut tally = Tally::default();
            self.for_each_group(|cases, runs| {
                let mut add = tally.adder(cases);
                for (_, entry) in runs {
                    add(&self.outcomes(entry)?);
                }
                Ok(())
            })?;
            self.catalog.is_stale = false;
            self.commit(self.database.update()?, &tally, &dropped)?;
        }
        Ok(())
    }

    /// Indexes one run, and returns the entry that it had.
    fn take_in(
        &mut self,
        run: &StoredRun,
        stamp: Stamp,
        update: &Update,
        tally: &mut Tally,
    ) -> Result<Option<Entry>> {
        let mut arrivals = Vec::new();
        let mut checksums = Vec::new();
        let damaged_lines = run.follow().visit(|entry| {
            checksums.extend(entry.locations().map(|location| location.checksum));
            arrivals.push(entry.result);
        });
        let damaged_lines = damaged_lines.unwrap_or_else(|error| {
            run.events.passed_over(error.context("a run"));
            1
        });
        let results = results::by_seed(arrivals);
        let cases = Cases::of(&run.info, &results);
        let outcomes: Vec<Outcome> = results.iter().map(Outcome::of).collect();
        let times = results.iter().map(|result| result.time_ms);
        let microseconds: Vec<Option<u64>> =
            times.clone().map(|time| Some((time? * 1e3).round() as u64)).collect();
        let entry = Entry {
            stamp,
            cases: update.put(&cases)?,
            outcomes: update.put(&outcomes)?,
            times: update.put(&microseconds)?,
            tags: update.put(&Tags::of(&checksums))?,
            damaged_lines,
            max_time_ms: times.flatten().reduce(f64::max),
        };
        tally.adder(&cases)(&outcomes);

        let old = self.catalog.runs.insert(run.id.clone(), entry);
        if let Some(old) = &old {
            let old_cases: Cases = self.database.get(old.cases)?;
            let is_alike =
                cases.problem == old_cases.problem && cases.time_limit == old_cases.time_limit;
            let is_kept = |(case, outcome): (&records::Case, Outcome)| {
                let place = cases.place_of(case.seed).filter(|_| is_alike);
                place.is_some_and(|place| cases.list[place] == *case && outcomes[place] == outcome)
            };
            let has_only_grown = old_cases.list.iter().zip(self.outcomes(old)?).all(is_kept);
            self.catalog.is_stale |= !has_only_grown;
        }
        Ok(old)
    }

    fn commit(&mut self, update: Update, tally: &Tally, dropped: &[Entry]) -> Result<()> {
        self.catalog.extremes = tally.to_stored();
        let mut unused: HashSet<Key> = dropped.iter().flat_map(Entry::keys).collect();
        for key in self.catalog.runs.values().flat_map(Entry::keys) {
            unused.remove(&key);
        }
        update.commit(&self.catalog, unused)
    }
}

/// Reads a damaged run again, so that its damage is reported as it was the first time.
fn report_damage(history: &History, id: &str, entry: &Entry) {
    if entry.damaged_lines > 0
        && let Some(run) = history.open_or_report(id)
        && let Err(error) = run.results()
    {
        history.events.passed_over(error.context("a run"));
    }
}

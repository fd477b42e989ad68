//! Races, as their runs in the history make them up.

use anyhow::{Context, Result};
use treant_core::analysis::compare::race::mean_run;
use treant_core::model::{Entry, Measure, Run, SeedList};

use super::history::{History, StoredRun};

#[derive(Clone)]
pub struct Race {
    /// In the order of their entries. There is at least one.
    pub runs: Vec<StoredRun>,
    /// The entry of the first.
    pub entry: Entry,
}

impl Race {
    /// `None` unless `runs` are entries of a race.
    pub fn new(mut runs: Vec<StoredRun>) -> Option<Self> {
        runs.sort_by_key(|run| entry_of(run).map(|entry| entry.place));
        let entry = entry_of(runs.first()?)?.clone();
        Some(Self { runs, entry })
    }

    /// Each entrant's runs, one for each repeat.
    pub fn entrants(&self) -> impl Iterator<Item = &[StoredRun]> {
        self.runs.chunk_by(|one, other| label_of(one) == label_of(other))
    }

    /// The seeds that every entrant was to play. One that is extended alone has more.
    pub fn seeds(&self) -> Result<SeedList> {
        let mut seeds = self.runs[0].info.seed_list()?.as_slice().to_vec();
        for run in &self.runs[1..] {
            let own = run.info.seed_list()?;
            seeds.retain(|seed| own.as_slice().binary_search(seed).is_ok());
        }
        Ok(seeds.into_iter().collect())
    }
}

pub fn entry_of(run: &StoredRun) -> Option<&Entry> {
    run.info.request.entry.as_ref()
}

pub fn label_of(run: &StoredRun) -> &str {
    entry_of(run).map_or("", |entry| &entry.label)
}

impl History {
    /// The newest race with this id or name, or these last four letters of its id.
    pub fn find_race(&self, name: &str) -> Result<Option<Race>> {
        let mut runs = Vec::<StoredRun>::new();
        for run in self.newest_first()? {
            // A run that has since been given the name is what the name means.
            if runs.is_empty() && run.info.request.name.as_deref() == Some(name) {
                break;
            }
            let Some(entry) = entry_of(&run) else { continue };
            let found = runs.first().and_then(entry_of);
            if found.map_or(entry.is_race_called(name), |found| found.race == entry.race) {
                let is_last = runs.len() + 1 == entry.runs;
                runs.push(run);
                if is_last {
                    break;
                }
            }
        }
        Ok(Race::new(runs))
    }

    /// The results that `name` stands for, given the `run` that it was found to name. An entrant that
    /// played each seed several times has the mean of its tries.
    pub fn load_as(&self, name: &str, run: &StoredRun, measure: Option<Measure>) -> Result<Run> {
        let entry = entry_of(run).filter(|entry| entry.repeats > 1 && entry.is_called(name));
        let Some(entry) = entry else { return run.load() };
        let race = self.find_race(&entry.race)?.context("its race is gone")?;
        let own = race.entrants().find(|runs| runs[0].id == run.id).context("its race is gone")?;
        let repeats = own.iter().map(StoredRun::load).collect::<Result<Vec<_>>>()?;
        let measure = run.info.request.measure.or(measure).unwrap_or_default();
        // No stored run has these scores, or answers that gave them.
        Ok(Run { label: name.into(), stored: None, ..mean_run(measure, &repeats) })
    }
}

//! Giving a run a name, which another may have had until now.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use treant_core::model::RunEntry;

use super::{History, MAX_NAME_LETTERS, StoredRun, check_name};

/// A run that has had to give up its name.
#[derive(Clone, Debug, Serialize)]
pub struct Renamed {
    /// Its id.
    pub run: String,
    pub old_name: String,
    pub new_name: String,
}

impl fmt::Display for Renamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { run, old_name, new_name } = self;
        let run = RunEntry::short_id(run);
        write!(f, "the name `{old_name}` was that of run {run}, which is now `{new_name}`")
    }
}

impl StoredRun {
    /// As [`Self::take_name`], with a warning if the name was another run's.
    pub fn set_name(&mut self, name: Option<&str>) -> Result<()> {
        let Some(name) = name else { return self.write_name(None) };
        self.take_name(name)?.iter().for_each(|renamed| self.events.warn(renamed));
        Ok(())
    }

    /// Makes `name` this run's alone. The run that had it keeps it with a number, and so is still
    /// easy to find, and safe from `prune`.
    pub fn take_name(&mut self, name: &str) -> Result<Option<Renamed>> {
        check_name(name)?;
        let Some(history) = History::holding(&self.folder) else {
            return self.write_name(Some(name)).map(|()| None);
        };
        let _lock = history.lock()?;
        let mut named = history.runs()?;
        named.retain(|run| run.id != self.id && run.info.request.name.is_some());
        let mut taken =
            HashSet::from_iter(named.iter().flat_map(|it| it.info.request.name.clone()));
        // First, so that a kill never leaves the name without a run.
        self.write_name(Some(name))?;
        let mut renamed = None;
        // Earlier releases let several runs have one name, which meant the newest.
        for run in named.iter_mut().filter(|run| run.info.request.name.as_deref() == Some(name)) {
            let new_name = free_name(name, "", &taken);
            run.write_name(Some(&new_name))?;
            taken.insert(new_name.clone());
            renamed = Some(Renamed { run: run.id.clone(), old_name: name.into(), new_name });
        }
        Ok(renamed)
    }
}

impl History {
    /// That of the run in `folder`, unless the run has been taken out of it.
    pub(super) fn holding(folder: &Path) -> Option<Self> {
        folder.parent().filter(|runs| runs.ends_with(super::RUNS))?.parent().map(Self::at)
    }
}

/// A name like `name` that is not `taken`: with `suffix`, and with a number if need be.
pub(super) fn free_name(name: &str, suffix: &str, taken: &HashSet<String>) -> String {
    let ending_in = |end: String| {
        let room = MAX_NAME_LETTERS.saturating_sub(end.chars().count()).max(1);
        String::from_iter(name.chars().take(room)) + &end
    };
    let plain = (!suffix.is_empty()).then(|| suffix.to_string());
    let numbered = (1_u64..).map(|number| format!("{suffix}.{number}"));
    let mut names = plain.into_iter().chain(numbered).map(ending_in);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

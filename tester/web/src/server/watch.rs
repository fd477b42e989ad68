//! Noticing, cheaply, that the history has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;

use super::lock;

/// A run takes its lock a moment after it is stored, so the newest are always asked.
const NEWEST: usize = 4;

/// The project's runs, read again only when the history's stamp has moved.
#[derive(Default)]
pub struct Watch(Mutex<Option<Seen>>);

struct Seen {
    stamp: u64,
    runs: Arc<[StoredRun]>,
    /// Places in `runs`.
    running: Vec<usize>,
}

pub struct Look {
    /// Changes when a run does, when one starts or ends, and when the measure does.
    pub stamp: u64,
    /// Those of the project's problem, oldest first.
    pub runs: Arc<[StoredRun]>,
    pub running: usize,
}

impl Watch {
    pub fn look(&self, project: &Project) -> Result<Look> {
        let history = &project.store.history;
        let mut last = lock(&self.0);
        let solvers: Vec<&String> = project.config.solvers.keys().collect();
        let terms = format!("{:?}", (project.measure(), project.objective(), solvers));
        let stamp = hash((history.stamp(), project.problem_name(), terms));
        let mut seen = match last.take().filter(|seen| seen.stamp == stamp) {
            Some(seen) => seen,
            None => {
                let mut runs = history.runs()?;
                runs.retain(|run| run.info.record.problem == project.problem_name());
                Seen { stamp, running: (0..runs.len()).collect(), runs: runs.into() }
            }
        };
        let runs = seen.runs.clone();
        seen.running.extend(runs.len().saturating_sub(NEWEST)..runs.len());
        seen.running.sort_unstable();
        seen.running.dedup();
        seen.running.retain(|&place| runs[place].is_running());
        let look = Look { stamp: hash((stamp, &seen.running)), runs, running: seen.running.len() };
        *last = Some(seen);
        Ok(look)
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

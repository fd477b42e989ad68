//! The data of the dashboard's views. `web/scripts/dashboard/` draws them.

pub mod card;
pub mod case;
pub mod diff;
pub mod grid;
pub mod runs;
pub mod study;

use anyhow::{Context, Result};
use treant_core::model::Run;
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;

use crate::report::{LIST_LENGTH, assemble};

page_data! { in "dashboard/types.ts":
    pub struct ReportView {
        #[cfg_attr(test, ts(type = "import(\"../types\").Report"))]
        report: crate::pages::Report,
        /// Whether one of its runs is still growing.
        is_running: bool,
    }
}

impl ReportView {
    /// Of one run or of two, with no trend and no pictures.
    pub fn new(project: &Project, mut runs: Vec<Run>) -> Result<Self> {
        if let [baseline, candidate] = &mut runs[..]
            && let Some(own) = project.store.as_baseline(baseline, candidate)?
        {
            *baseline = own;
        }
        let mut entries = runs.iter().flat_map(|run| run.stored.clone());
        let is_running = entries.any(|entry| project.store.history.stored(entry).is_running());
        let runs = Vec::from_iter(&runs);
        let scale = project.scale(None, &runs)?;
        let time_limit = Some(project.limits().time.as_secs_f64());
        Ok(Self { report: assemble(&runs, &runs, &scale, time_limit, LIST_LENGTH)?, is_running })
    }
}

/// The stored run with this id. A request never names a file or a revision, as the command line may.
pub fn stored_run(project: &Project, id: &str) -> Result<StoredRun> {
    let found = project.store.history.find(id)?.filter(|run| run.id == id);
    found.with_context(|| format!("there is no stored run `{id}`"))
}

/// The run, labelled by its name unless a newer run has taken that.
pub fn load_run(project: &Project, id: &str) -> Result<Run> {
    let stored = stored_run(project, id)?;
    let is_its = |name: &String| project.store.history.get(name).is_ok_and(|run| run.id == id);
    let label = stored.info.request.name.clone().filter(is_its).unwrap_or_else(|| id.into());
    Ok(Run { label, ..stored.load()? })
}

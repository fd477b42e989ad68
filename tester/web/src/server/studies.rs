//! Reading studies, finished or not.

use anyhow::{Result, ensure};
use treant_harness::project::Project;
use treant_harness::store::study::Study;
use treant_tune::outcome;

use super::run_list::hash;
use crate::dashboard::{StudyRow, StudyView};

/// Changes when a study is added, removed or has run another round.
pub fn stamp(project: &Project) -> u64 {
    let history = &project.store.history;
    let saved = |name: String| (Study::saved(history, &name), name);
    hash(Vec::from_iter(Study::names(history).into_iter().map(saved)))
}

pub fn list(project: &Project) -> Vec<StudyRow> {
    let history = &project.store.history;
    let row = |name: &String| StudyRow::new(name.clone(), Study::read(history, name));
    Study::names(history).iter().map(row).collect()
}

pub fn view(project: &Project, name: &str) -> Result<StudyView> {
    let history = &project.store.history;
    ensure!(Study::names(history).iter().any(|known| known == name), "there is no study `{name}`");
    let study = Study::read(history, name)?;
    Ok(StudyView::new(&study, &outcome(project, &study)?))
}

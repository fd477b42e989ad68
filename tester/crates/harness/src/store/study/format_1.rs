//! Studies in format 1, whose `study.json` has only some of the terms. The order of their runs
//! tells the rest: the defaults, the trials one by one, and pairs of runs on fresh seeds.

use anyhow::Result;
use serde::Deserialize;

use super::record::{Choice, Confirmation, Goal, StudyRecord, Terms, TrialRecord, stored_space};
use crate::config::tune::{Setting, Space};
use crate::store::history::StoredRun;

/// The trials that such a study aimed for, unless it was told otherwise.
const TRIALS: usize = 30;

#[derive(Deserialize)]
pub(super) struct Format1Study {
    solver: String,
    #[serde(deserialize_with = "stored_space")]
    parameters: Space,
    seeds: String,
    #[serde(rename = "time limit")]
    time_limit: f64,
}

impl Format1Study {
    /// `runs` are the study's, oldest first.
    pub(super) fn record(self, runs: &[StoredRun]) -> Result<StudyRecord> {
        let Self { solver, parameters, seeds, time_limit } = self;
        let terms = Terms { solver, parameters, seeds, time_limit, ..Terms::default() };
        let mut record = StudyRecord { format: 1, terms, ..StudyRecord::default() };
        for run in runs {
            let mut setting: Setting = run.info.record.solver.env.clone();
            setting.retain(|name, _| record.terms.parameters.contains_key(name));
            if record.trials.is_empty() {
                record.started = run.info.record.started;
                record.terms.objective = run.info.record.objective;
                record.terms.memory_limit = run.info.request.memory_limit_mib;
            }
            if run.info.request.seeds == record.terms.seeds {
                let run = Some(run.id.clone());
                record.trials.push(TrialRecord { setting, run, ..TrialRecord::default() });
                record.choice = None;
            } else {
                add_confirmation(&mut record, run, &setting)?;
            }
        }
        let trials = TRIALS.max(record.trials.len().saturating_sub(1));
        record.goal = Some(Goal { trials: Some(trials), ..Goal::default() });
        Ok(record)
    }
}

fn add_confirmation(record: &mut StudyRecord, run: &StoredRun, setting: &Setting) -> Result<()> {
    let seeds = &run.info.request.seeds;
    let Some(place) = record.confirmations.iter().position(|known| known.seeds == *seeds) else {
        let size = run.info.seed_list()?.as_slice().len() as u64;
        let runs = [(0, run.id.clone())].into();
        record.confirmations.push(Confirmation { size, seeds: seeds.clone(), runs });
        return Ok(());
    };
    if let Some(winner) = record.trials.iter().rposition(|trial| trial.setting == *setting) {
        record.confirmations[place].runs.entry(winner).or_insert(run.id.clone());
        record.choice =
            Some(Choice { winner: Some(winner), split: None, confirmation: Some(place) });
    }
    Ok(())
}

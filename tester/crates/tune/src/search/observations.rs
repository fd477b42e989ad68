//! A study's results as the search reads them, and what they put forward.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use treant_core::analysis::Scale;
use treant_core::model::{CaseResult, Filter, Run};
use treant_harness::store::study::{Choice, Slot, Study};

use super::cube::Cube;
use super::model::Model;
use super::{Trial, bands};

/// The model squares merits, which must not overflow.
const MAX_MERIT: f64 = 1e100;

pub struct Observations<'a> {
    study: &'a Study,
    /// The defaults' results on the seeds that the search may use.
    pub baseline: Run,
    /// By number, from the defaults on.
    pub trials: Vec<Trial>,
}

impl<'a> Observations<'a> {
    pub fn of(study: &'a Study, scale: &Scale) -> Result<Self> {
        let baseline = defaults_in_play(study, None)?;
        let excused = baseline.results.len() - baseline.accepted().count();
        let mut trials = Vec::new();
        for (number, entry) in study.record.trials.iter().enumerate() {
            let mut trial = Trial { setting: entry.setting.clone(), ..Trial::default() };
            for (name, value) in &mut trial.setting {
                // Format 1 wrote a real without its point.
                let parameter = study.record.terms.parameters.get(name);
                *value = parameter.and_then(|known| known.spelled(value)).unwrap_or(value.clone());
            }
            let mut new_failures = 0;
            for result in study.run(Slot::search(number)).iter().flat_map(|run| &run.results) {
                let Some(defaults) = baseline.get(result.seed) else { continue };
                let merit = scale.merit(defaults, result).clamp(-MAX_MERIT, MAX_MERIT);
                trial.merits.insert(result.seed, merit);
                new_failures += usize::from(defaults.is_accepted() && !result.is_accepted());
            }
            // Where the defaults fail too, a few failures may be no fault of the setting.
            trial.has_failed = entry.has_failed_to_build || new_failures > excused;
            trials.push(trial);
        }
        Ok(Self { study, baseline, trials })
    }

    pub(super) fn model(&self) -> Option<Model<'a>> {
        Model::fit(Cube(&self.study.record.terms.parameters), &self.trials, None)
    }

    /// The winner is the model's `leader`, if that beat the defaults on its own seeds.
    pub fn choose(&self, leader: Option<usize>) -> Choice {
        let winner = leader.filter(|&leader| self.trials[leader].gain() > 0.0);
        let split =
            self.model().and_then(|model| bands::find(&model, &self.trials, &self.features()));
        Choice { winner, split, confirmation: None }
    }

    /// Each feature of the cases, by seed. One that moves with the setting, as a count of
    /// iterations does, tells nothing of the case.
    pub(super) fn features(&self) -> BTreeMap<&str, BTreeMap<u64, f64>> {
        let mut features: BTreeMap<&str, BTreeMap<u64, f64>> = BTreeMap::new();
        for result in &self.baseline.results {
            for (name, value) in result.features.iter() {
                features.entry(name).or_default().insert(result.seed, value);
            }
        }
        for result in self.study.runs.values().flat_map(|run| &run.results) {
            for (name, value) in result.features.iter() {
                let known = features.get(name).and_then(|values| values.get(&result.seed));
                if known.is_some_and(|&known| known != value) {
                    features.remove(name);
                }
            }
        }
        features.retain(|_, values| values.values().any(|at| Some(at) != values.values().next()));
        features
    }
}

/// The defaults' results that pass the study's `--where`, in the search or in a confirmation.
pub fn defaults_in_play(study: &Study, confirmation: Option<usize>) -> Result<Run> {
    let filter = study.record.terms.filter.as_deref().map(str::parse::<Filter>);
    let filter = filter.transpose().map_err(Error::msg)?.unwrap_or_default();
    let mut run = study.run(Slot { trial: 0, confirmation }).cloned().unwrap_or_default();
    run.results.retain(|result: &CaseResult| filter.matches(result.seed, &result.features));
    Ok(run)
}

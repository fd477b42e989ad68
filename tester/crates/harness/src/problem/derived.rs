//! What today's `feature_command` and `metric_regex` add to a run, whenever that was made.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rayon::prelude::*;
use treant_core::model::{CaseResult, Run};
use treant_core::text::count;
use treant_seeds::file_name;

use super::external::{FeatureCommand, cases};
use super::figures::Figures;
use crate::config::{MetricPatterns, ProblemConfig};
use crate::store::history::{History, case_files};

/// This many logs are searched for a sign that a run was made with other patterns.
const SAMPLES: usize = 3;
/// Logs held in memory at a time.
const CHUNK: usize = 2000;

/// By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Derived(Option<Arc<Sources>>);

#[derive(Debug)]
struct Sources {
    command: Option<FeatureCommand>,
    patterns: MetricPatterns,
    in_dir: PathBuf,
    history: History,
    /// One command may load a run several times.
    warnings: Mutex<HashSet<String>>,
}

impl Derived {
    pub fn new(
        config: Option<&ProblemConfig>,
        root: &Path,
        in_dir: &Path,
        history: &History,
    ) -> Self {
        let config =
            config.filter(|it| it.feature_command.is_some() || !it.metric_regex.is_empty());
        Self(config.map(|config| {
            Arc::new(Sources {
                command: FeatureCommand::new(config, root, &history.events),
                patterns: config.metric_regex.clone(),
                in_dir: in_dir.into(),
                history: history.clone(),
                warnings: Mutex::default(),
            })
        }))
    }

    /// Trouble is only warned of, since the scores are worth having without these.
    pub fn add_to(&self, run: &mut Run) {
        let Some(sources) = &self.0 else { return };
        for error in
            [sources.add_features(run), sources.add_metrics(run)].into_iter().flat_map(Result::err)
        {
            sources.warn(format!("{error:#}"));
        }
    }
}

impl Sources {
    fn warn(&self, text: String) {
        let is_new =
            self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(text.clone());
        if is_new {
            self.history.events.warn(text);
        }
    }

    fn add_features(&self, run: &mut Run) -> Result<()> {
        let Some(command) = &self.command else { return Ok(()) };
        let own = run.stored.as_ref().map(|stored| stored.info.request.in_dir.clone());
        let in_dir = own.filter(|folder| folder.is_dir()).unwrap_or_else(|| self.in_dir.clone());
        // Another harness's results name their cases only by seed.
        let hash_of = |result: &CaseResult| match &result.case_hash {
            Some(hash) => Some(hash.to_string()),
            None => Some(cases::hash(&cases::read(&in_dir.join(file_name(result.seed))).ok()?)),
        };
        let hashes: Vec<Option<String>> = run.results.par_iter().map(hash_of).collect();
        let rows = run.results.iter().zip(&hashes);
        let cases =
            Vec::from_iter(rows.filter_map(|(row, hash)| Some((row.seed, hash.as_deref()?))));
        let known = command.features_of(&cases, &in_dir, &self.history.folder("cache")?)?;

        let mut names = BTreeSet::new();
        let mut unknown = 0;
        for (result, hash) in run.results.iter_mut().zip(hashes) {
            match hash.and_then(|hash| known.get(&hash)) {
                Some(figures) => {
                    figures.add_to(&mut result.features);
                    names.extend(figures.iter().map(|(name, _)| name));
                }
                None => unknown += 1,
            }
        }
        if unknown > 0 {
            self.warn(format!(
                "`feature_command` cannot work on {} of {} that the folder `{}` does not hold",
                count(unknown, "case"),
                run.called(),
                in_dir.display()
            ));
        }
        // With no such list, every column counts as a feature already.
        if let Some(features) = &mut run.conditions.features {
            names.retain(|name| !features.iter().any(|known| known == name));
            features.extend(names.into_iter().map(String::from));
        }
        Ok(())
    }

    /// Searches the stored logs, unless the run has what the patterns find in a few of them.
    fn add_metrics(&self, run: &mut Run) -> Result<()> {
        if self.patterns.is_empty() {
            return Ok(());
        }
        let seeds = Vec::from_iter(run.accepted().map(|result| result.seed));
        let samples = Vec::from_iter(seeds.iter().copied().step_by(seeds.len() / SAMPLES + 1));
        if self.search_logs(run, &samples)? {
            let all = Vec::from_iter(run.results.iter().map(|result| result.seed));
            all.chunks(CHUNK).try_for_each(|seeds| self.search_logs(run, seeds).map(drop))?;
        }
        Ok(())
    }

    /// Says whether that changed any result.
    fn search_logs(&self, run: &mut Run, seeds: &[u64]) -> Result<bool> {
        let logs = case_files(run, seeds)?;
        let of_cases = run.conditions.features.as_deref().unwrap_or_default();
        let search = |result: &mut CaseResult| {
            let Some(files) = logs.get(&result.seed) else { return false };
            let mut has_changed = false;
            for (name, value) in Figures::of_stderr(&self.patterns, &files.stderr).iter() {
                if result.features.get(name) != value && !of_cases.iter().any(|it| it == name) {
                    result.features.set(name, value.unwrap_or(f64::NAN));
                    has_changed = true;
                }
            }
            has_changed
        };
        Ok(run.results.par_iter_mut().map(search).reduce(|| false, |one, other| one | other))
    }
}

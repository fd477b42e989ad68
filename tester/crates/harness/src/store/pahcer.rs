//! What pahcer has left in the project's folder.

use std::fs;
use std::path::{Path, PathBuf};

use treant_core::model::{Objective, Run};
use treant_process::files;

use super::{Store, scores};

impl Store {
    /// The objective in `pahcer_config.toml`. pahcer's results do not state it.
    pub fn pahcer_objective(&self) -> Option<Objective> {
        self.pahcer_setting("problem", "objective")?.try_into().ok()
    }

    /// Its runs, oldest first, each labelled by its path.
    pub fn pahcer_runs(&self, objective: Objective) -> impl Iterator<Item = Run> {
        let entries = fs::read_dir(self.pahcer_folder().join("json")).into_iter().flatten();
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        paths.into_iter().filter_map(move |path| self.read_or_warn(&path, objective))
    }

    /// Its best score on each seed.
    pub(super) fn pahcer_bests(&self, objective: Objective) -> Option<Run> {
        let path = self.pahcer_folder().join("best_scores.json");
        path.exists().then(|| self.read_or_warn(&path, objective))?
    }

    fn read_or_warn(&self, path: &Path, objective: Objective) -> Option<Run> {
        scores::read(path, objective).map_err(|error| self.history.events.passed_over(error)).ok()
    }

    fn pahcer_folder(&self) -> PathBuf {
        let folder = self.pahcer_setting("test", "out_dir");
        files::within(&self.root, folder.as_ref().and_then(toml::Value::as_str).unwrap_or("pahcer"))
    }

    fn pahcer_setting(&self, section: &str, key: &str) -> Option<toml::Value> {
        let text = files::read_text(&self.root.join("pahcer_config.toml"), 1).ok()?;
        text.parse::<toml::Table>().ok()?.get(section)?.get(key).cloned()
    }
}

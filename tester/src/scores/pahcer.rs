//! What pahcer has left in the current folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::note;
use crate::files;
use crate::result::{Objective, Run};

/// The objective in `pahcer_config.toml`. pahcer's results do not state it.
pub fn objective() -> Option<Objective> {
    setting("problem", "objective")?.try_into().ok()
}

/// Its runs, oldest first, each labelled by its path.
pub fn runs(objective: Objective) -> impl Iterator<Item = Run> {
    let entries = fs::read_dir(folder().join("json")).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths.into_iter().filter_map(move |path| read(&path, objective))
}

/// Its best score on each seed.
pub fn bests(objective: Objective) -> Option<Run> {
    let path = folder().join("best_scores.json");
    path.exists().then(|| read(&path, objective))?
}

fn read(path: &Path, objective: Objective) -> Option<Run> {
    let warn = |error| note(format_args!("warning: passing over {error:#}"));
    super::read(path, objective).map_err(warn).ok()
}

fn folder() -> PathBuf {
    let folder = setting("test", "out_dir");
    let folder = folder.as_ref().and_then(toml::Value::as_str).unwrap_or("pahcer");
    folder.trim_start_matches("./").into()
}

fn setting(section: &str, key: &str) -> Option<toml::Value> {
    let text = files::read_text(Path::new("pahcer_config.toml"), 1).ok()?;
    text.parse::<toml::Table>().ok()?.get(section)?.get(key).cloned()
}

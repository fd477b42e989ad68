//! Folders that a program lists, as `glob("models/*")` does. What they hold is then its input, and
//! so is the absence of anything else.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use treant_core::model::{Fact, Identity};

use super::{Place, View};
use crate::store::source::is_code;

/// Past this many files, only those that it opens count.
const MAX_ENTRIES: usize = 1000;

impl View {
    /// After a start has listed the folder `key` at `path`: pins what that holds, and fails if a
    /// file has come or gone. It `is_read` if the start used any file in it.
    pub(super) fn check_listing(&self, key: &str, path: &Path, is_read: bool) -> Result<Vec<Fact>> {
        let inputs = &self.inputs;
        let prefix = if key.is_empty() { String::new() } else { format!("{key}/") };
        let entries = fs::read_dir(path).into_iter().flatten().flatten().take(MAX_ENTRIES + 1);
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let names = BTreeSet::from_iter(names.filter(|name| !name.starts_with('.')));
        let is_data = |name: &str| !name.contains('/') && !is_code(name.as_ref());
        let state = inputs.state();
        let known = state.pins.iter().filter(|(_, pin)| pin.is_recorded && pin.file.is_some());
        let known = known.filter_map(|(it, _)| it.strip_prefix(&prefix)).filter(|it| is_data(it));
        let gone = known.filter(|it| !names.contains(*it)).find(|it| !path.join(it).exists());
        let gone = gone.map(|name| format!("{prefix}{name}"));
        let is_written = names.iter().any(|name| state.has_written(&format!("{prefix}{name}")));
        drop(state);
        if let Some(key) = gone {
            return inputs.changed(&key);
        }
        // An interpreter lists each folder that it may import from, and uses none of the rest.
        let is_searched = key.split('/').all(|part| matches!(part, "" | ".."))
            || names.iter().any(|name| is_code(name.as_ref()))
            || !is_read && !names.is_empty();
        if is_searched || is_written || names.len() > MAX_ENTRIES {
            return Ok(Vec::new());
        }
        let mut facts = Vec::new();
        for name in names.iter().map(String::as_str).chain([Identity::NOTHING_ELSE]) {
            let (key, path) = (format!("{prefix}{name}"), path.join(name));
            let meta = fs::metadata(&path).ok();
            if meta.as_ref().is_some_and(|meta| !meta.is_file() || fs::File::open(&path).is_err()) {
                continue;
            }
            let was_absent = inputs.pin_of(&key).map(|pin| pin.file.is_none());
            match (meta, was_absent) {
                (Some(meta), None) => inputs.check_age(&key, &path, &meta, self.works_in_mirror)?,
                (Some(_), Some(true)) => return inputs.changed(&key),
                _ => {}
            }
            inputs.pin(&key, &path, true)?;
            facts.extend(inputs.pin_of(&key).map(|pin| pin.fact(&key)));
        }
        Ok(facts)
    }

    /// The files that a start on another machine lacked, if `key` is of a folder that it listed or
    /// did not find. `theirs` is all that it used.
    pub(super) fn missed_in_listing(&self, key: &str, theirs: &[Fact]) -> Result<Vec<String>> {
        let folder =
            key.strip_suffix(Identity::NOTHING_ELSE).map_or(key, |it| it.trim_end_matches('/'));
        let places = &self.inputs.places;
        let original = places.path(folder);
        if !original.is_dir()
            || places.is_plainly_foreign(&original)
            || places.of_folder(&original) != Place::Own
            || key.starts_with("../")
        {
            return Ok(Vec::new());
        }
        let read =
            |fact: &Fact| if let Fact::Read(key, _) = fact { Some(key.clone()) } else { None };
        let theirs = BTreeSet::from_iter(theirs.iter().filter_map(read));
        let ours = self.check_listing(folder, &self.physical(folder), true)?;
        Ok(ours.iter().filter_map(read).filter(|key| !theirs.contains(key)).collect())
    }
}

//! Finding an answer that is already stored, so that it is not stored again.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::pack::{Location, Reader};
use super::{History, is_pruned, results};
use crate::store::compressed::checksum;
use crate::store::index::{FileTags, Index};

/// Shorter files take less room than finding them again is worth.
const MIN_SHARED_BYTES: usize = 64;
/// How many of the newest runs are searched, so that a case costs the same in a long history.
const RECENT_RUNS: usize = 100;

/// What one run may reuse. It only saves room, so trouble with it is never an error.
pub struct Sharing {
    folder: PathBuf,
    reader: Reader,
    /// This run's files, by checksum.
    own: HashMap<u64, Location>,
    /// The folders of recent runs, newest first. Read when first needed.
    recent: Option<Vec<(PathBuf, FileTags)>>,
}

impl Sharing {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            reader: Reader::new(folder),
            own: HashMap::new(),
            recent: None,
        }
    }

    /// Where `bytes` can now be read in this run's folder, if they are stored already.
    pub fn find(&mut self, bytes: &[u8]) -> Option<Location> {
        if bytes.len() < MIN_SHARED_BYTES {
            return None;
        }
        let checksum = checksum(bytes);
        let recent = self.recent.get_or_insert_with(|| recent_runs(&self.folder));
        let theirs = recent.iter().filter_map(|(folder, tags)| {
            Some((folder, results::location_at(folder, tags.line_of(checksum)?, checksum)?))
        });
        let own = self.own.get(&checksum).map(|location| (&self.folder, location.clone()));
        for (folder, location) in own.into_iter().chain(theirs) {
            // It is read back through this run's own link, which nothing else can take away.
            let link = self.folder.join(location.file_name());
            let is_new_link = fs::hard_link(folder.join(location.file_name()), &link).is_ok();
            if self.reader.read(&location).is_ok_and(|stored| stored == bytes) {
                return Some(location);
            } else if is_new_link {
                let _ = fs::remove_file(link);
            }
        }
        None
    }

    pub fn remember(&mut self, location: &Location) {
        self.own.insert(location.checksum, location.clone());
    }
}

/// Those in the same history as the run in `folder`.
fn recent_runs(folder: &Path) -> Vec<(PathBuf, FileTags)> {
    let Some(history) = History::around(folder) else { return Vec::new() };
    let read = |index: &Index| {
        let runs =
            index.runs().rev().take(RECENT_RUNS).map(|(id, run)| (history.run_folder(id), run));
        let whole = runs.filter(|(folder, _)| !is_pruned(folder));
        whole.map(|(folder, run)| Ok((folder, index.tags(run)?))).collect()
    };
    Index::read_newest(&history, &history, RECENT_RUNS, read).unwrap_or_default()
}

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
#[derive(Default)]
pub struct Sharing {
    reader: Reader,
    /// This run's files, by checksum.
    pub own: HashMap<u64, Location>,
    /// The folders of recent runs, newest first. Read when first needed.
    recent: Option<Vec<(PathBuf, FileTags)>>,
}

impl Sharing {
    /// Where `bytes` can now be read in this run's `folder`, if they are stored already.
    pub fn find(&mut self, folder: &Path, bytes: &[u8]) -> Option<Location> {
        if bytes.len() < MIN_SHARED_BYTES {
            return None;
        }
        let checksum = checksum(bytes);
        let recent = self.recent.get_or_insert_with(|| recent_runs(folder));
        let theirs = recent.iter().filter_map(|(holder, tags)| {
            Some((&**holder, results::location_at(holder, tags.line_of(checksum)?, checksum)?))
        });
        let own = self.own.get(&checksum).map(|location| (folder, location.clone()));
        for (holder, location) in own.into_iter().chain(theirs) {
            // It is read back through this run's own link, which nothing else can take away.
            let link = folder.join(location.file_name());
            let is_new_link = fs::hard_link(holder.join(location.file_name()), &link).is_ok();
            if self.reader.read(folder, &location).is_ok_and(|stored| stored == bytes) {
                return Some(location);
            } else if is_new_link {
                let _ = fs::remove_file(link);
            }
        }
        None
    }
}

/// Those in the same history as the run in `folder`.
fn recent_runs(folder: &Path) -> Vec<(PathBuf, FileTags)> {
    let Some(history) = History::holding(folder) else { return Vec::new() };
    let read = |index: &Index| {
        let runs =
            index.runs().rev().take(RECENT_RUNS).map(|(id, run)| (history.run_folder(id), run));
        let whole = runs.filter(|(folder, _)| !is_pruned(folder));
        whole.map(|(folder, run)| Ok((folder, index.tags(run)?))).collect()
    };
    Index::read_newest(&history, &history, RECENT_RUNS, read).unwrap_or_default()
}

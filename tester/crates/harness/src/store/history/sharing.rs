//! Finding an answer that is already stored, so that it is not stored again.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pack::{Location, Reader};
use super::{History, results};
use crate::store::compressed::checksum;
use crate::store::index::{Index, Tags};

/// Shorter files take less room than finding them again is worth.
pub const MIN_SHARED_BYTES: usize = 64;

/// What one run may reuse. It only saves room, so trouble with it is never an error.
pub struct Sharing {
    folder: PathBuf,
    reader: Reader,
    /// Files by checksum, each with the folder of a run that has it.
    known: HashMap<u64, (Arc<Path>, Location)>,
    /// The other runs whose files are not in `known` yet, newest first. Read when first needed.
    unread: Option<Vec<(PathBuf, Tags)>>,
}

impl Sharing {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            reader: Reader::new(folder),
            known: HashMap::new(),
            unread: None,
        }
    }

    /// Where `bytes` can now be read in this run's folder, if they are stored already.
    pub fn find(&mut self, bytes: &[u8]) -> Option<Location> {
        if bytes.len() < MIN_SHARED_BYTES {
            return None;
        }
        let checksum = checksum(bytes);
        loop {
            if let Some(location) = self.take_up(checksum, bytes) {
                return Some(location);
            }
            let unread = self.unread.get_or_insert_with(|| tags_beside(&self.folder));
            let place = unread.iter().position(|(_, tags)| tags.may_hold(checksum))?;
            let folder: Arc<Path> = unread.remove(place).0.into();
            for location in results::locations(&folder).unwrap_or_default() {
                self.known.entry(location.checksum).or_insert((folder.clone(), location));
            }
        }
    }

    /// Takes note of a file that this run has written.
    pub fn remember(&mut self, location: &Location) {
        self.known.insert(location.checksum, (self.folder.as_path().into(), location.clone()));
    }

    /// Reads the file back through this run's own link, which nothing else can take away.
    fn take_up(&mut self, checksum: u64, bytes: &[u8]) -> Option<Location> {
        let (folder, location) = self.known.get(&checksum)?;
        let is_new_link = !self.reader.has_pack(location) && self.reader.link(folder, location);
        if self.reader.read(location).is_ok_and(|stored| stored == bytes) {
            return Some(location.clone());
        }
        if is_new_link {
            let _ = fs::remove_file(self.folder.join(location.file_name()));
        }
        self.known.remove(&checksum);
        None
    }
}

/// The tags of the runs in the same history as the one in `folder`.
fn tags_beside(folder: &Path) -> Vec<(PathBuf, Tags)> {
    let Some(history) = History::around(folder) else { return Vec::new() };
    let read = |index: &Index| {
        let mut all = Vec::new();
        for (id, entry) in index.entries().rev() {
            let folder = history.run_folder(id);
            if !super::is_pruned(&folder) {
                all.push((folder, index.tags(entry)?));
            }
        }
        Ok(all)
    };
    Index::read(&history, read).unwrap_or_default()
}

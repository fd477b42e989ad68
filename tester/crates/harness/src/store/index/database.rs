//! The index's file: a redb table of values, each under its own checksum.
//!
//! Every value read is thus checked, and runs with equal parts share them. The file is only a
//! cache, so it is never flushed to the device, and one that fails in any way is made afresh.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use anyhow::{Context, Result, anyhow, ensure};
use redb::backends::{FileBackend, InMemoryBackend};
use redb::{ReadableDatabase, StorageBackend, TableDefinition};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::compressed::checksum;
use crate::store::disk;

/// The number in the name is the version of the values' layout.
const FILE: &str = "index-3.redb";
const VALUES: TableDefinition<Key, &[u8]> = TableDefinition::new("values");
/// Holds the key of the value that names all the others.
const ROOT: TableDefinition<(), Key> = TableDefinition::new("root");
const CACHE_BYTES: usize = 2 << 20;

pub type Key = u64;

pub struct Database(redb::Database);

/// Changes that take effect together.
pub struct Update(redb::WriteTransaction);

/// Calls `work` on the database in `folder`, one process at a time. If that fails, calls it on an
/// empty one; and where no file can be written, on one in memory.
pub fn with<T>(folder: Option<&Path>, mut work: impl FnMut(&Database) -> Result<T>) -> Result<T> {
    let mut builder = redb::Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    if let Some(folder) = folder
        && let Ok(_lock) = disk::lock(folder)
    {
        let path = folder.join(FILE);
        for _ in 0..2 {
            let outcome = without_panic(|| {
                let mut options = OpenOptions::new();
                let file =
                    options.read(true).write(true).create(true).truncate(false).open(&path)?;
                work(&Database(builder.create_with_backend(Unflushed(FileBackend::new(file)?))?))
            });
            if outcome.is_ok() {
                return outcome;
            }
            let _ = fs::remove_file(&path);
        }
    }
    work(&Database(builder.create_with_backend(InMemoryBackend::new())?))
}

/// redb trusts its pages, and panics on some damaged ones.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                usual(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_QUIET.set(false);
    outcome.map_err(|_| anyhow!("the index is damaged"))?
}

impl Database {
    /// The value last given to [`Update::commit`].
    pub fn root<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let key = match self.0.begin_read()?.open_table(ROOT) {
            Err(redb::TableError::TableDoesNotExist(_)) => return Ok(None),
            table => table?.get(())?.context("the index has no root")?.value(),
        };
        self.get(key).map(Some)
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Result<T> {
        let table = self.0.begin_read()?.open_table(VALUES)?;
        let value = table.get(key)?.context("the index lacks a value")?;
        ensure!(checksum(value.value()) == key, "the index is damaged");
        Ok(postcard::from_bytes(value.value())?)
    }

    pub fn update(&self) -> Result<Update> {
        Ok(Update(self.0.begin_write()?))
    }
}

impl Update {
    pub fn put(&self, value: &impl Serialize) -> Result<Key> {
        let bytes = postcard::to_stdvec(value)?;
        let key = checksum(&bytes);
        self.0.open_table(VALUES)?.insert(key, &*bytes)?;
        Ok(key)
    }

    /// Replaces the root, and removes the values that only the old one named.
    pub fn commit(self, root: &impl Serialize, mut unused: HashSet<Key>) -> Result<()> {
        let key = self.put(root)?;
        unused.extend(self.0.open_table(ROOT)?.insert((), key)?.map(|old| old.value()));
        unused.remove(&key);
        let mut values = self.0.open_table(VALUES)?;
        for key in unused {
            values.remove(key)?;
        }
        drop(values);
        Ok(self.0.commit()?)
    }
}

#[derive(Debug)]
struct Unflushed(FileBackend);

impl StorageBackend for Unflushed {
    fn len(&self) -> io::Result<u64> {
        self.0.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        self.0.read(offset, out)
    }

    fn set_len(&self, length: u64) -> io::Result<()> {
        self.0.set_len(length)
    }

    fn sync_data(&self) -> io::Result<()> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        self.0.write(offset, data)
    }

    fn close(&self) -> io::Result<()> {
        self.0.close()
    }
}

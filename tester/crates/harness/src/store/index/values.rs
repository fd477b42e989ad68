//! An index's two files: `values`, which grows at its end, and `catalog`, which says what is where.
//!
//! Whatever is read is checked against its checksum. So nothing is flushed to the device, and a
//! kill or a power cut at worst has the index made afresh.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::compressed::checksum;

const CATALOG: &str = "catalog";
const VALUES: &str = "values";
const DRAFT: &str = "draft";
/// `values` is written again once it has twice the bytes that are in use, and this many more.
const SLACK: u64 = 1 << 20;

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    offset: u64,
    length: u64,
    checksum: u64,
}

/// By default, they are kept only in memory.
#[derive(Default)]
pub struct Values {
    disk: Option<(PathBuf, File)>,
    file_length: u64,
    /// What is to follow the file's end.
    pending: Vec<u8>,
    /// By checksum, so that equal values are stored once.
    keys: HashMap<u64, Key>,
}

impl Values {
    /// The values in `folder`, whose lock the caller holds, and their catalog.
    pub fn open<T: DeserializeOwned + Default>(
        folder: &Path,
        is_afresh: bool,
    ) -> Result<(Self, T)> {
        let mut catalog = T::default();
        if is_afresh {
            File::create(folder.join(VALUES))?;
        } else {
            let bytes = fs::read(folder.join(CATALOG))?;
            let (body, stated) = bytes.split_last_chunk().context("the index is cut short")?;
            catalog = postcard::from_bytes(checked(body, u64::from_le_bytes(*stated))?)?;
        }
        let file = File::options().read(true).append(true).open(folder.join(VALUES))?;
        let file_length = file.metadata()?.len();
        Ok((Self { disk: Some((folder.into(), file)), file_length, ..Self::default() }, catalog))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Result<T> {
        Ok(postcard::from_bytes(checked(&self.bytes(key)?, key.checksum)?)?)
    }

    pub fn put(&mut self, value: &impl Serialize) -> Result<Key> {
        let bytes = postcard::to_stdvec(value)?;
        let checksum = checksum(&bytes);
        Ok(*self.keys.entry(checksum).or_insert_with(|| {
            let offset = self.file_length + self.pending.len() as u64;
            self.pending.extend(&bytes);
            Key { offset, length: bytes.len() as u64, checksum }
        }))
    }

    /// Tells which values are in use.
    pub fn keep(&mut self, keys: &[&mut Key]) {
        self.keys = keys.iter().map(|key| (key.checksum, **key)).collect();
    }

    /// Writes what has been put. It may move the values of `in_use`, and drop all others.
    pub fn write(&mut self, in_use: Vec<&mut Key>) -> Result<()> {
        self.keep(&in_use);
        let Some((folder, file)) = &mut self.disk else { return Ok(()) };
        file.write_all(&self.pending)?;
        self.file_length += std::mem::take(&mut self.pending).len() as u64;
        if self.file_length <= 2 * self.keys.values().map(|key| key.length).sum::<u64>() + SLACK {
            return Ok(());
        }

        let folder = folder.clone();
        let mut draft = BufWriter::new(File::create(folder.join(DRAFT))?);
        let mut moved = HashMap::new();
        let mut offset = 0;
        for &key in self.keys.values() {
            draft.write_all(&self.bytes(key)?)?;
            moved.insert(key.checksum, Key { offset, ..key });
            offset += key.length;
        }
        draft.flush()?;
        fs::rename(folder.join(DRAFT), folder.join(VALUES))?;
        in_use.into_iter().for_each(|key| *key = moved[&key.checksum]);
        let file = File::options().read(true).append(true).open(folder.join(VALUES))?;
        (self.disk, self.file_length, self.keys) = (Some((folder, file)), offset, moved);
        Ok(())
    }

    pub fn write_catalog(&self, catalog: &impl Serialize) -> Result<()> {
        let Some((folder, _)) = &self.disk else { return Ok(()) };
        let mut bytes = postcard::to_stdvec(catalog)?;
        bytes.extend(checksum(&bytes).to_le_bytes());
        fs::write(folder.join(DRAFT), bytes)?;
        Ok(fs::rename(folder.join(DRAFT), folder.join(CATALOG))?)
    }

    fn bytes(&self, key: Key) -> Result<Vec<u8>> {
        let mut bytes = vec![0; key.length as usize];
        if let Some(start) = key.offset.checked_sub(self.file_length) {
            self.pending.get(start as usize..).unwrap_or_default().read_exact(&mut bytes)?;
        } else if let Some(mut file) = self.disk.as_ref().map(|(_, file)| file) {
            file.seek(SeekFrom::Start(key.offset))?;
            file.read_exact(&mut bytes)?;
        }
        Ok(bytes)
    }
}

fn checked(bytes: &[u8], stated: u64) -> Result<&[u8]> {
    ensure!(checksum(bytes) == stated, "the index is damaged");
    Ok(bytes)
}

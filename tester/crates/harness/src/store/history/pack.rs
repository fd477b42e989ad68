//! Packs: the files that hold answers and standard errors.
//!
//! One journal writes a pack, once. A later run with one of the same answers gets a hard link to
//! it, so that each run's folder stands alone and the file system counts the users.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::store::compressed::{self, checksum};
use crate::store::disk;

/// The one pack of a run in format 1. Its blocks have no headers.
pub const FORMAT_1_PACK: &str = "files.lz4";
/// A block's checksum and length.
const HEADER: usize = 12;

/// Where a stored file is. Format 1 gives the first two fields, as an array.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    /// Where it was written. After `prune` has shrunk the pack, only its checksum finds it.
    pub offset: u64,
    /// Of the block.
    pub length: u32,
    #[serde(default)]
    pub pack: Option<Arc<str>>,
    /// Of the plain bytes.
    #[serde(default, with = "hexadecimal")]
    pub checksum: u64,
}

impl Location {
    pub fn file_name(&self) -> String {
        match &self.pack {
            Some(pack) => format!("files-{}.lz4", pack.replace(['/', '\\'], "")),
            None => FORMAT_1_PACK.into(),
        }
    }

    /// The bytes that it takes in its pack.
    pub fn size(&self) -> u64 {
        u64::from(self.length) + HEADER as u64
    }
}

pub fn is_pack(file_name: &str) -> bool {
    file_name.starts_with("files") && file_name.ends_with(".lz4")
}

/// Whether the run in `folder` seems to be the one that wrote this pack, and so to use all of it.
pub fn is_written_by(file_name: &str, folder: &Path) -> bool {
    file_name.starts_with(&format!("files-{}", letters_of(folder)))
}

/// The end of a run's id.
fn letters_of(folder: &Path) -> String {
    disk::name_of(folder).rsplit('-').next().unwrap_or_default().into()
}

/// A new pack in a run's folder.
pub struct Writer {
    name: Arc<str>,
    file: File,
    length: u64,
}

impl Writer {
    pub fn create(folder: &Path) -> Result<Self> {
        let name: Arc<str> = format!("{}{:08x}", letters_of(folder), rand::random::<u32>()).into();
        let file = File::create_new(folder.join(format!("files-{name}.lz4")))?;
        Ok(Self { name, file, length: 0 })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<Location> {
        let record = record(bytes)?;
        self.file.write_all(&record)?;
        let location = Location {
            offset: self.length,
            length: (record.len() - HEADER) as u32,
            pack: Some(self.name.clone()),
            checksum: checksum(bytes),
        };
        self.length += record.len() as u64;
        Ok(location)
    }

    pub fn sync(&self) -> std::io::Result<()> {
        self.file.sync_data()
    }
}

/// A file as a pack holds it.
pub fn record(bytes: &[u8]) -> Result<Vec<u8>> {
    let block = compressed::compress(bytes);
    let length = u32::try_from(block.len())?.to_le_bytes();
    Ok([&checksum(bytes).to_le_bytes()[..], &length, &block].concat())
}

/// Reads from the packs in runs' folders.
#[derive(Default)]
pub struct Reader {
    /// The offset and length of each block in the packs that had to be searched.
    searched: HashMap<PathBuf, HashMap<u64, (u64, u32)>>,
}

impl Reader {
    pub fn read(&mut self, folder: &Path, location: &Location) -> Result<Vec<u8>> {
        let path = folder.join(location.file_name());
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        self.read_from(&file, &path, location)
            .with_context(|| format!("{} is damaged", path.display()))
    }

    fn read_from(&mut self, file: &File, path: &Path, location: &Location) -> Result<Vec<u8>> {
        if location.pack.is_none() {
            let block = read_at(file, location.offset, location.length as usize)?;
            return compressed::decompress(&block);
        }
        let read = |(offset, length): (u64, u32)| {
            let record = read_at(file, offset, HEADER + length as usize)?;
            ensure!(header(&record) == (location.checksum, length), "a block is missing");
            let bytes = compressed::decompress(&record[HEADER..])?;
            ensure!(checksum(&bytes) == location.checksum, "a checksum does not match");
            Ok(bytes)
        };
        let known = self.searched.get(path).and_then(|blocks| blocks.get(&location.checksum));
        read(known.copied().unwrap_or((location.offset, location.length))).or_else(|error| {
            let blocks = self.searched.entry(path.into()).insert_entry(search(file));
            read(*blocks.get().get(&location.checksum).ok_or(error)?)
        })
    }
}

fn search(file: &File) -> HashMap<u64, (u64, u32)> {
    let mut blocks = HashMap::new();
    let mut offset = 0;
    while let Ok(bytes) = read_at(file, offset, HEADER) {
        let (checksum, length) = header(&bytes);
        blocks.insert(checksum, (offset, length));
        offset += HEADER as u64 + u64::from(length);
    }
    blocks
}

fn header(record: &[u8]) -> (u64, u32) {
    let checksum = u64::from_le_bytes(std::array::from_fn(|place| record[place]));
    (checksum, u32::from_le_bytes(std::array::from_fn(|place| record[8 + place])))
}

fn read_at(mut file: &File, offset: u64, length: usize) -> Result<Vec<u8>> {
    ensure!(offset.saturating_add(length as u64) <= file.metadata()?.len(), "it is cut short");
    let mut bytes = vec![0; length];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// As text, since many readers of JSON round a 64-bit number.
mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &u64, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{number:016x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(text: D) -> Result<u64, D::Error> {
        u64::from_str_radix(Deserialize::deserialize(text)?, 16).map_err(serde::de::Error::custom)
    }
}

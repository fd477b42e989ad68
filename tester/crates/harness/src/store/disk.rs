//! Listing, locking and removing, in folders that other processes change meanwhile.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, Hash};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use twox_hash::XxHash64;

/// The names in a folder, sorted; none if it does not exist.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let names = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(name).collect()),
    };
    let mut names: Vec<String> =
        names.with_context(|| format!("cannot read {}", folder.display()))?;
    names.sort_unstable();
    Ok(names)
}

pub fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(names_in(folder)?.iter().map(|name| folder.join(name)).collect())
}

/// A hash of a file's size and time. `None` if there is no such file.
pub fn stamp(path: &Path) -> Option<u64> {
    let meta = fs::metadata(path).ok()?;
    Some(hash((meta.len(), meta.modified().ok()?)))
}

/// The same in every process of one build.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<XxHash64>::default().hash_one(value)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Waits for the lock of `folder`, which lasts until the file is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let path = folder.join("lock");
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    // Some network file systems have no locks; work there goes on without one.
    let _ = file.lock();
    Ok(file)
}

/// 0 if there is no such file.
pub fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |meta| meta.len())
}

/// Removes a file if it is there, and returns its size.
pub fn remove(path: &Path, is_dry_run: bool) -> Result<u64> {
    let size = size_of(path);
    if !is_dry_run
        && let Err(error) = fs::remove_file(path)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(error).with_context(|| format!("cannot remove {}", path.display()));
    }
    Ok(size)
}

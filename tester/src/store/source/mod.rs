//! The source of each run, kept under `.tester/source/` with each content once.

mod capture;
mod checkout;
mod select;

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::capture::{Capture, Warning};
pub use self::select::Rules;
use super::history::History;
use super::{compressed, disk};
use crate::util::files;

/// The limits on one source.
pub const MAX_FILE_MIB: u64 = 4;
pub const MAX_TOTAL_MIB: u64 = 32;
pub const MAX_FILES: usize = 5000;

const FOLDER: &str = "source";
const CONTENTS: &str = "files";
const CODE_EXTENSIONS: &str = "c cc cpp cxx h hh hpp hxx inc rs py pyx cs csproj java kt go mod \
                               sh rb pl php lua jl js mjs ts nim zig d hs ml swift toml lock";

/// The files of a project at one moment. While this lives, `prune` leaves them alone.
#[derive(Debug)]
pub struct Source {
    /// A hash of the files' paths, contents and modes, and of the list of what was left out.
    pub id: String,
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    pub left_out: Vec<LeftOut>,
    folder: PathBuf,
    _in_use: File,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    /// From the project's root.
    pub path: String,
    /// The first 16 hex digits of the SHA-256 of its content.
    pub hash: String,
    pub size: u64,
    pub executable: bool,
}

/// A file, or part of a folder, that may be source and is not stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub size: u64,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    TooLarge,
    NoRoom,
    Unreadable,
    NotSearched,
}

/// A file that two sources do not have alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change<'a> {
    pub path: &'a str,
    pub old: Option<&'a SourceFile>,
    pub new: Option<&'a SourceFile>,
}

/// The content of `<id>.json`.
#[derive(Serialize, Deserialize)]
struct Manifest {
    files: Vec<SourceFile>,
    left_out: Vec<LeftOut>,
}

impl SourceFile {
    /// Whether its name is that of a program's text or of a build's settings.
    pub fn is_code(&self) -> bool {
        is_code(Path::new(&self.path))
    }
}

fn is_code(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    CODE_EXTENSIONS.split(' ').any(|code| extension.eq_ignore_ascii_case(code))
}

impl Source {
    /// The content of one of its files.
    pub fn read(&self, file: &SourceFile) -> Result<Vec<u8>> {
        read_content(&self.folder, &file.hash)
            .with_context(|| format!("the stored copy of {} is lost", file.path.escape_debug()))
    }

    /// Writes the files under `folder`, which must be new or empty.
    pub fn restore(&self, folder: &Path) -> Result<()> {
        let is_free = fs::read_dir(folder).map_or(!folder.exists(), |mut all| all.next().is_none());
        ensure!(is_free, "{} is not an empty folder; name a new one", folder.display());
        self.write_into(folder)
    }

    /// Writes the files under `folder`, over what is there. If any is damaged, it writes none.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let contents: Vec<Vec<u8>> =
            self.files.iter().map(|file| self.read(file)).collect::<Result<_>>()?;
        files::make_folder(folder)?;
        for (file, content) in self.files.iter().zip(contents) {
            let path = folder.join(&file.path);
            files::make_folder(files::folder_of(&path))?;
            fs::write(&path, content)
                .with_context(|| format!("cannot write {}", path.display()))?;
            if file.executable {
                files::make_executable(&path)?;
            }
        }
        Ok(())
    }

    /// The files that `new` adds, removes or changes, sorted by path.
    pub fn changes_to<'a>(&'a self, new: &'a Source) -> Vec<Change<'a>> {
        let mut pairs = BTreeMap::<&str, [Option<&SourceFile>; 2]>::new();
        for (side, source) in [self, new].into_iter().enumerate() {
            for file in &source.files {
                pairs.entry(&file.path).or_default()[side] = Some(file);
            }
        }
        let changed = pairs.into_iter().filter(|(_, [old, new])| old != new);
        changed.map(|(path, [old, new])| Change { path, old, new }).collect()
    }
}

/// Every source that a history holds.
pub struct Sources<'a> {
    history: &'a History,
    folder: PathBuf,
}

impl<'a> Sources<'a> {
    pub(super) fn of(history: &'a History) -> Self {
        Self { history, folder: history.root.join(FOLDER) }
    }

    /// The source with this id, or `None` if it is not, or no longer, stored.
    pub fn open(&self, id: &str) -> Result<Option<Source>> {
        // A history that can only be read has no `prune` to fear.
        let _lock = self.lock();
        self.manifest_path(id).exists().then(|| self.hold(id)).transpose()
    }

    /// Removes each source that is neither in use nor named by `wanted`, which is called when no
    /// other can be added. Returns the bytes freed.
    pub(super) fn keep_only(
        &self,
        wanted: impl FnOnce() -> Result<HashSet<String>>,
        is_dry_run: bool,
    ) -> Result<u64> {
        if !self.folder.exists() {
            return Ok(0);
        }
        let _lock = self.lock()?;
        let mut manifests = disk::paths_in(&self.folder)?;
        manifests.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        // In this order: a run names its source in `run.json` before it lets go of it.
        let in_use: HashSet<&PathBuf> = manifests.iter().filter(|path| is_held(path)).collect();
        let wanted = wanted()?;

        let mut unwanted = Vec::new();
        let mut needed = HashSet::new();
        for path in &manifests {
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            if wanted.contains(&*id) || in_use.contains(path) {
                let kept = self.hold(&id).context("cannot tell which source files to keep")?;
                needed.extend(kept.files.iter().map(|file| content_path(&self.folder, &file.hash)));
            } else {
                unwanted.push(path.clone());
            }
        }
        // Contents go last, so that every manifest is whole at every moment.
        let contents = disk::paths_in(&self.folder.join(CONTENTS))?;
        unwanted.extend(contents.into_iter().filter(|path| !needed.contains(path)));
        unwanted.iter().map(|path| disk::remove(path, is_dry_run)).sum()
    }

    fn lock(&self) -> Result<File> {
        self.history.folder(&format!("{FOLDER}/{CONTENTS}"))?;
        disk::lock(&self.folder)
    }

    fn manifest_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn hold(&self, id: &str) -> Result<Source> {
        let path = self.manifest_path(id);
        let bytes = files::read(&path, 64)?;
        ensure!(files::short_hash(&bytes) == id, "{} is damaged", path.display());
        let Manifest { files, left_out } = serde_json::from_slice(&bytes)?;
        let mut parts = files.iter().flat_map(|file| Path::new(&file.path).components());
        let is_inside = parts.all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "{} names a file outside the project", path.display());
        let in_use = File::open(&path)?;
        let _ = in_use.lock_shared();
        Ok(Source { id: id.into(), files, left_out, folder: self.folder.clone(), _in_use: in_use })
    }

    /// Returns the content's hash. A damaged copy is mended.
    fn put_content(&self, bytes: &[u8]) -> Result<String> {
        let hash = files::short_hash(bytes);
        let path = content_path(&self.folder, &hash);
        if !decompress_file(&path).is_ok_and(|stored| stored == bytes) {
            files::replace_quickly(&path, &compressed::compress(bytes))?;
        }
        Ok(hash)
    }

    /// Also tells whether the source is new.
    fn put_manifest(&self, manifest: Manifest) -> Result<(Source, bool)> {
        let bytes = serde_json::to_vec(&manifest)?;
        let id = files::short_hash(&bytes);
        if let Ok(source) = self.hold(&id) {
            return Ok((source, false));
        }
        files::replace_quickly(&self.manifest_path(&id), &bytes)?;
        Ok((self.hold(&id)?, true))
    }
}

fn is_held(manifest: &Path) -> bool {
    File::open(manifest).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

fn content_path(folder: &Path, hash: &str) -> PathBuf {
    folder.join(CONTENTS).join(format!("{hash}.lz4"))
}

fn decompress_file(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read(path, 2 * MAX_TOTAL_MIB)?;
    compressed::decompress(&bytes).with_context(|| format!("{} is damaged", path.display()))
}

fn read_content(folder: &Path, hash: &str) -> Result<Vec<u8>> {
    let path = content_path(folder, hash);
    let bytes = decompress_file(&path)?;
    ensure!(files::short_hash(&bytes) == hash, "{} is damaged", path.display());
    Ok(bytes)
}

//! Knowing when one C or C++ file need not be compiled again.
//!
//! The compiler lists the files that it read. It is passed over only while they, the command and
//! the output all have the same content, and no new header could be found in place of one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::SystemTime;

use regex_lite::Regex;
use tempfile::{NamedTempFile, TempPath};

use crate::util::files;

const COMPILERS: [&str; 6] = ["g++", "c++", "clang++", "gcc", "cc", "clang"];
const SOURCES: [&str; 5] = ["cpp", "cc", "cxx", "c", "C"];
/// Flags that read files which the compiler does not list, or that list them already.
const UNTRACKED: [&str; 9] =
    ["-L", "-M", "-Wl,", "-Xlinker", "-fprofile", "-fauto-profile", "-fmodules", "-specs", "@"];
/// Libraries that change only with the system.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lm", "-lpthread", "-lstdc++"];
const FOLDER_FLAGS: [&str; 3] = ["-I", "-iquote", "-isystem"];
const FOLDER_VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
const MAX_FILE_MIB: u64 = 512;

/// The hash of each file that mattered, or `None` where it matters that there is no file.
type State = BTreeMap<PathBuf, Option<String>>;

pub struct Compilation {
    folder: PathBuf,
    output: PathBuf,
    /// Where headers are looked for before the system's folders.
    header_folders: BTreeSet<PathBuf>,
    state_file: PathBuf,
    listing: TempPath,
    started: SystemTime,
}

impl Compilation {
    /// `None` unless `step` makes a program of one file, in a way that can be tracked.
    pub fn of(step: &[String], folder: &Path, cache: &Path) -> Option<Self> {
        let name = Path::new(&step[0]).file_name()?.to_str()?;
        let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
        if !COMPILERS.contains(&name) {
            return None;
        }
        let folder = absolute(folder).ok()?;
        let mut output = folder.join("a.out");
        let mut sources = Vec::new();
        let mut header_folders = BTreeSet::new();
        let mut words = step[1..].iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut value = |flag| {
                word.strip_prefix(flag)
                    .and_then(|rest| if rest.is_empty() { words.next() } else { Some(rest) })
            };
            if let Some(path) = value("-o") {
                output = folder.join(path);
            } else if let Some(path) = FOLDER_FLAGS.into_iter().find_map(value) {
                header_folders.insert(folder.join(path));
            } else if UNTRACKED.iter().any(|flag| word.starts_with(flag))
                || word.starts_with("-l") && !SYSTEM_LIBRARIES.contains(&word)
                || ["-c", "-S", "-E"].contains(&word)
            {
                return None;
            } else if !word.starts_with('-') && folder.join(word).exists() {
                sources.push(folder.join(word));
            }
        }
        let [source] = &sources[..] else { return None };
        SOURCES.iter().find(|&&end| source.extension() == Some(end.as_ref()))?;
        let variables = FOLDER_VARIABLES.map(std::env::var_os);
        let listed = variables.iter().flatten().flat_map(std::env::split_paths);
        header_folders.extend(listed.map(|path| folder.join(path)));

        let compiler = which::which_in(&step[0], std::env::var_os("PATH"), &folder).ok()?;
        let version = fs::metadata(&compiler).and_then(|meta| meta.modified()).ok()?;
        // `-march=native` means something else on another machine that shares the folder.
        let key = (step, &folder, compiler, version, variables, gethostname::gethostname());
        let cache = absolute(cache).ok()?;
        Some(Self {
            state_file: cache.join(files::short_hash(&serde_json::to_vec(&key).ok()?)),
            listing: NamedTempFile::new_in(cache).ok()?.into_temp_path(),
            started: SystemTime::now(),
            folder,
            output,
            header_folders,
        })
    }

    pub fn is_up_to_date(&self) -> bool {
        let stored = fs::read(&self.state_file).unwrap_or_default();
        let state = serde_json::from_slice::<State>(&stored);
        state.is_ok_and(|state| state.iter().all(|(path, hash)| hash_of(path) == *hash))
    }

    /// What makes the compiler list the files that it reads.
    pub fn flags(&self) -> [OsString; 3] {
        ["-MD".into(), "-MF".into(), self.listing.as_os_str().into()]
    }

    /// Call it once the compiler has succeeded. Any trouble only costs another compilation.
    pub fn remember(self) -> Option<()> {
        let listing = fs::read_to_string(&self.listing).ok()?.replace("\\\n", " ");
        let read = shlex::split(listing.split_once(": ")?.1)?;
        let mut state = State::from([(self.output.clone(), Some(hash_of(&self.output)?))]);
        let mut folders = self.header_folders.clone();
        let mut names = BTreeSet::new();
        let probe = Regex::new(r#"__has_include\s*\(\s*["<]([^">]+)"#).ok()?;
        for word in &read {
            let path = self.folder.join(word);
            let bytes = files::read(&path, MAX_FILE_MIB).ok()?;
            // An edit made while the compiler ran may not be in the output.
            fs::metadata(&path).ok()?.modified().ok().filter(|&time| time < self.started)?;
            if path.starts_with(&self.folder) {
                folders.insert(files::folder_of(&path).into());
                let text = String::from_utf8_lossy(&bytes);
                names.extend(probe.captures_iter(&text).map(|found| PathBuf::from(&found[1])));
            }
            let parts = Vec::from_iter(path.iter().skip(1));
            names.extend(
                (1..=parts.len().min(2))
                    .map(|last| PathBuf::from_iter(&parts[parts.len() - last..])),
            );
            state.insert(path, Some(files::short_hash(&bytes)));
        }
        folders.insert("/usr/local/include".into());
        for path in folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))) {
            state.entry(path).or_insert_with_key(|path| hash_of(path));
        }
        files::replace_quickly(&self.state_file, &serde_json::to_vec(&state).ok()?).ok()
    }
}

fn hash_of(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| files::read(path, MAX_FILE_MIB))?.ok()?;
    Some(files::short_hash(&bytes))
}

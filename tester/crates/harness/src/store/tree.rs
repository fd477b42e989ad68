//! Whether a solver was made from the files of a commit.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{BufRead, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use treant_core::hash::short_hash;
use treant_core::model::Identity;
use treant_process::files;

use super::source::{Source, is_prose};
use crate::config::{self, Config};
use crate::git;

/// A commit, seen from the project's folder.
pub struct Tree<'a> {
    root: &'a Path,
    pub commit: String,
    pub made: SystemTime,
    /// How many folders lie between the project and the top of the repository.
    depth: usize,
    files: HashMap<String, TreeFile>,
}

/// What a commit's solver finds at a path.
enum TreeFile {
    /// The hashes that a checkout of it may have.
    Committed(Vec<String>),
    /// Git ignores it or cannot hold it, so the commit says nothing of it.
    Loose,
    Missing,
}

impl<'a> Tree<'a> {
    pub fn of(root: &'a Path, commit: &str) -> Result<Self> {
        let seconds = git::line(root, ["log", "-1", "--format=%ct", commit])?.parse()?;
        let depth = git::line(root, ["rev-parse", "--show-prefix"])?.matches('/').count();
        let made = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        Ok(Self { root, commit: commit.into(), made, depth, files: HashMap::new() })
    }

    /// Its settings, if it has any that can be read.
    pub fn config(&self) -> Option<Config> {
        let blob = format!("{}:./{}", self.commit, config::FILE);
        let text = files::decode(git::run(self.root, ["cat-file", "blob", &blob]).ok()?);
        Config::parse(&text, config::FILE.as_ref()).ok()
    }

    /// Whether all that `solver` and its build read is as the commit has it.
    pub fn has_made(&mut self, solver: &Identity) -> Result<bool> {
        let is_built = !solver.built_from.is_empty();
        let programs = solver.programs.iter().filter(|_| !is_built);
        let read = solver.inputs().chain(programs).map(|(key, it)| (key, Some(&it.hash)));
        let absent = solver.files.iter().filter(|(_, it)| it.is_none()).map(|(key, _)| (key, None));
        // Where the whole folder stands for what was read, these are surely no part of it.
        let is_wanted = |(key, _): &(&String, _)| {
            *key != config::FILE && !(solver.is_unwatched && is_prose(key.as_ref()))
        };
        let listed = solver.files.keys().filter_map(|key| key.strip_suffix(Identity::NOTHING_ELSE));
        for folder in listed.filter(|it| it.matches("../").count() <= self.depth) {
            let entries = git::run(self.root, ["ls-tree", "-z", &self.commit, "--", folder])?;
            let entries = String::from_utf8_lossy(&entries);
            let mut entries = entries.split('\0').filter_map(|entry| entry.split_once('\t'));
            if entries.any(|(kind, path)| kind.contains("blob") && solver.would_have_seen(path)) {
                return Ok(false);
            }
        }
        self.has(&Vec::from_iter(read.chain(absent).filter(is_wanted)))
    }

    /// Whether the commit has all of a stored source.
    pub fn holds(&mut self, source: &Source) -> Result<bool> {
        let files = source.files.iter().filter(|file| !is_prose(file.path.as_ref()));
        self.has(&Vec::from_iter(files.map(|file| (&file.path, Some(&file.hash)))))
    }

    fn has(&mut self, files: &[(&String, Option<&String>)]) -> Result<bool> {
        self.look_up(files.iter().map(|(key, _)| *key))?;
        Ok(files.iter().all(|(key, hash)| match (&self.files[*key], hash) {
            (TreeFile::Committed(hashes), Some(hash)) => hashes.contains(hash),
            (TreeFile::Committed(_), None) | (TreeFile::Missing, Some(_)) => false,
            (TreeFile::Loose, _) | (TreeFile::Missing, None) => true,
        }))
    }

    fn look_up<'k>(&mut self, keys: impl Iterator<Item = &'k String>) -> Result<()> {
        let mut wanted = Vec::new();
        for key in keys.collect::<HashSet<_>>() {
            if key.matches("../").count() > self.depth || key.contains('\n') {
                self.files.insert(key.clone(), TreeFile::Loose);
            } else if !self.files.contains_key(key) {
                wanted.push(key);
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let names =
            String::from_iter(wanted.iter().map(|key| format!("{}:./{key}\n", self.commit)));
        let blobs = git::feed(self.root, &["cat-file", "--batch", "--follow-symlinks"], &names)?;
        let mut blobs = &blobs[..];
        let mut lacking = Vec::new();
        for key in wanted {
            match next_blob(&mut blobs).context("git's answer is cut short")? {
                Some(file) => _ = self.files.insert(key.clone(), file),
                None => lacking.push(key),
            }
        }
        let loose = self.loose(&lacking)?;
        for key in lacking {
            let file = if loose.contains(key) { TreeFile::Loose } else { TreeFile::Missing };
            self.files.insert(key.clone(), file);
        }
        Ok(())
    }

    /// Those that git ignores, that lie in a submodule, or that were left untracked at the commit.
    fn loose<'k>(&self, keys: &[&'k String]) -> Result<HashSet<&'k String>> {
        let is_in_module = |key: &str| {
            let mut folders =
                Path::new(key).ancestors().skip(1).filter(|it| it.file_name().is_some());
            folders.any(|folder| {
                self.root.join(folder).join(".git").exists() || self.root.join(folder).is_symlink()
            })
        };
        let (mut loose, rest): (HashSet<&String>, HashSet<&String>) =
            keys.iter().copied().partition(|key| is_in_module(key));
        if rest.is_empty() {
            return Ok(loose);
        }
        let names = String::from_iter(rest.iter().map(|key| format!("./{key}\0")));
        let check = ["check-ignore", "--no-index", "-z", "--stdin"];
        let ignored = git::paths(&git::feed(self.root, &check, &names)?);
        let tracked = git::paths(&git::run(self.root, ["ls-files", "-z", ":/"])?);
        loose.extend(rest.into_iter().filter(|key| {
            let modified = fs::metadata(self.root.join(key)).and_then(|it| it.modified());
            ignored.contains(&Path::new(".").join(key))
                || !tracked.contains(Path::new(key)) && modified.is_ok_and(|it| it < self.made)
        }));
        Ok(loose)
    }
}

/// Reads one answer of `git cat-file --batch`. The inner `None` is for a path that is no file.
fn next_blob(answers: &mut &[u8]) -> Option<Option<TreeFile>> {
    let mut heading = String::new();
    answers.read_line(&mut heading).ok().filter(|&length| length > 0)?;
    let Some(size) = heading.split_whitespace().next_back()?.parse::<usize>().ok() else {
        return Some(None);
    };
    let mut bytes = vec![0; size + 1];
    answers.read_exact(&mut bytes).ok()?;
    bytes.pop();
    if heading.starts_with("symlink") {
        return Some(Some(TreeFile::Loose));
    } else if heading.split(' ').nth(1) != Some("blob") {
        return Some(None);
    }
    let mut hashes = vec![short_hash(&bytes)];
    // Git may check text out with CRLF, and in place of a pointer of Git LFS the file that it names.
    if let Ok(text) = std::str::from_utf8(&bytes) {
        hashes.push(short_hash(text.replace('\n', "\r\n").as_bytes()));
        let pointed =
            text.strip_prefix("version https://git-lfs").and_then(|it| it.split_once("sha256:"));
        hashes.extend(pointed.and_then(|(_, hash)| hash.get(..16)).map(String::from));
    }
    Some(Some(TreeFile::Committed(hashes)))
}

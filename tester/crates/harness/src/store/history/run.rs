//! One run's folder: its `run.json`, and the ways to what else it holds.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use treant_core::model::{Run, RunEntry, RunInfo, RunRequest, SharedText};
use treant_process::files;

use super::History;
use super::journal::{self, Journal};
use crate::events::Events;
use crate::problem::Derived;
use crate::store::disk;
use crate::store::source::{Source, has_secret_name, write_file};

/// The version of a run's folder that this program writes.
pub const FORMAT: u32 = 3;
pub const INFO_FILE: &str = "run.json";
pub const DIFF_FILE: &str = "diff.patch";
/// An empty file. From its making on, the run's answers and source may be gone.
pub const PRUNED_FILE: &str = "pruned";
/// Where the files from outside the project are restored.
const OUTSIDE: &str = "outside-the-project";
const MAX_COMMENT_BYTES: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub fn read_info(folder: &Path) -> Result<RunInfo> {
    Ok(read_versioned(folder)?.content)
}

fn read_versioned(folder: &Path) -> Result<Versioned<RunInfo>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let path = folder.join(INFO_FILE);
    let text = files::read_text(&path, 32)?;
    let parse = || {
        let Version { format } = serde_json::from_str(&text)?;
        ensure!(format <= FORMAT, "it has format {format}, which needs a newer tester");
        Ok(serde_json::from_str(&text)?)
    };
    parse().with_context(|| path.display().to_string())
}

pub fn write_info(folder: &Path, format: u32, content: &RunInfo) -> Result<()> {
    let bytes = serde_json::to_vec_pretty(&Versioned { format, content })?;
    files::replace(&folder.join(INFO_FILE), &bytes)
}

/// The patches of formats 1 and 2 cover every tracked file.
fn without_secrets(patch: &[u8]) -> Vec<u8> {
    let mut is_shown = true;
    let lines = patch.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            let names = String::from_utf8_lossy(names);
            // The path starts from the repository's top, and the project may lie in a hidden folder.
            let name =
                names.trim_end().trim_end_matches('"').rsplit('/').next().unwrap_or_default();
            is_shown = !has_secret_name(name.as_ref());
        }
        is_shown
    });
    lines.flatten().copied().collect()
}

pub fn is_pruned(folder: &Path) -> bool {
    folder.join(PRUNED_FILE).exists()
}

/// A run in the history, with the means to read and write it.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub entry: RunEntry,
    /// Hears of each result that cannot be read.
    pub(crate) events: Events,
    pub(crate) derived: Derived,
}

impl Deref for StoredRun {
    type Target = RunEntry;

    fn deref(&self) -> &RunEntry {
        &self.entry
    }
}

impl DerefMut for StoredRun {
    fn deref_mut(&mut self) -> &mut RunEntry {
        &mut self.entry
    }
}

impl StoredRun {
    /// For the files of a run that has been loaded, and whose damage has so been told of already.
    pub(super) fn quiet(entry: RunEntry) -> Self {
        History::at("").stored(entry)
    }

    /// Writes `info` to the disk, but for the names and the comment, which another process may have
    /// edited since: [`Self::set_name`] and [`Self::set_comment`] change those.
    pub fn save_info(&self) -> Result<()> {
        self.edit(|stored| {
            let mut info = self.info.clone();
            info.request.name = stored.content.request.name.take();
            info.request.comment = stored.content.request.comment.take();
            if let Some((own, old)) =
                info.request.entry.as_mut().zip(stored.content.request.entry.take())
            {
                own.race_name = old.race_name;
            }
            *stored = Versioned { format: FORMAT, content: info };
        })
    }

    pub(super) fn edit_request(&self, change: impl FnOnce(&mut RunRequest)) -> Result<()> {
        self.edit(|stored| change(&mut stored.content.request))
    }

    pub fn set_comment(&mut self, comment: Option<&str>) -> Result<()> {
        let length = comment.map_or(0, str::len);
        ensure!(
            length <= MAX_COMMENT_BYTES,
            "a comment may have at most {MAX_COMMENT_BYTES} bytes"
        );
        self.edit(|stored| stored.content.request.comment = comment.map(String::from))?;
        self.info.request.comment = comment.map(String::from);
        Ok(())
    }

    /// The run with its results, labelled by its id.
    pub fn load(&self) -> Result<Run> {
        // In this order, since a run that is going stores each fact before its result.
        let mut results = self.results()?;
        let conditions = self.conditions().unwrap_or_else(|error| {
            self.events.passed_over(error);
            Default::default()
        });
        if self.has_facts() {
            let solver = conditions.solver.fingerprint().map(SharedText::from);
            let generator = conditions.generator.fingerprint().map(SharedText::from);
            for result in &mut results {
                result.solver.clone_from(&solver);
                result.generator.clone_from(&generator);
            }
        }
        let mut run = Run { results, conditions, ..self.without_results() };
        self.derived.add_to(&mut run);
        Ok(run)
    }

    /// To name it to a scale that is to meet its results later, and so must not count them yet.
    pub fn without_results(&self) -> Run {
        Run {
            label: self.id.clone(),
            objective: self.info.record.objective,
            stored: Some(self.entry.clone()),
            ..Run::default()
        }
    }

    /// The uncommitted change to tracked source that the run was made with, as a patch.
    pub fn diff(&self) -> Result<Vec<u8>> {
        let path = self.folder.join(DIFF_FILE);
        if path.exists() {
            return Ok(without_secrets(&files::read(&path, 1024)?));
        }
        ensure!(!(self.info.record.dirty && self.is_pruned()), self.pruned("source"));
        Ok(Vec::new())
    }

    /// The source that the run was made with.
    pub fn source(&self, history: &History) -> Result<Source> {
        let id = self.info.record.source.as_deref().with_context(|| {
            let commit = self.info.record.commit.as_deref();
            let hint = commit.map(|commit| format!("; it was made at commit {commit:.12}"));
            format!("no source was stored with run {}{}", self.id, hint.unwrap_or_default())
        })?;
        let source = history.sources().open(id)?;
        ensure!(source.is_some() || !self.is_pruned(), self.pruned("source"));
        let root = history.root.display();
        source.with_context(|| format!("the source of run {} is missing from {root}", self.id))
    }

    /// Writes the run's source under `folder`, with all else that its build and its solver read.
    /// Returns how many files that is, and the paths of those that were not stored.
    pub fn restore(&self, history: &History, folder: &Path) -> Result<(usize, Vec<String>)> {
        let source = self.source(history)?;
        let solver = self.conditions()?.solver;
        source.restore(folder)?;
        let mut written = HashSet::<String>::from_iter(source.hashes().map(|(path, _)| path));
        let mut lacking = Vec::new();
        for (key, content) in solver.inputs() {
            let Some(bytes) = history.sources().read(&content.hash)? else {
                lacking.push(key.escape_debug().to_string());
                continue;
            };
            let names = Path::new(key).components().filter(|it| matches!(it, Component::Normal(_)));
            let place = folder.join(if key.starts_with("../") { OUTSIDE } else { "" });
            write_file(&place.join(PathBuf::from_iter(names)), &bytes, content.mode)?;
            written.insert(key.clone());
        }
        Ok((written.len(), lacking))
    }

    /// Opens the run for more results, or returns `None` if another process has it open.
    pub fn journal(&self) -> Result<Option<Journal>> {
        let journal = Journal::open(&self.folder)
            .with_context(|| format!("cannot write {}", self.folder.display()))?;
        if journal.is_some() {
            self.mend_facts()?;
            if read_versioned(&self.folder)?.format < FORMAT {
                self.edit(|stored| stored.format = FORMAT)?;
            }
        }
        Ok(journal)
    }

    /// Whether some process is adding results to it.
    pub fn is_running(&self) -> bool {
        journal::lock_for_reading(&self.folder).is_none()
    }

    pub fn is_pruned(&self) -> bool {
        is_pruned(&self.folder)
    }

    /// The message for a `part` of this run that is gone.
    pub fn pruned(&self, part: &str) -> String {
        format!("`tester prune` has freed the {part} of run {}; only its scores are kept", self.id)
    }

    fn edit(&self, change: impl FnOnce(&mut Versioned<RunInfo>)) -> Result<()> {
        let _lock = disk::lock(&self.folder)?;
        let mut stored = read_versioned(&self.folder)?;
        change(&mut stored);
        write_info(&self.folder, stored.format, &stored.content)
    }
}

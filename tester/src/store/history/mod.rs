//! Every run, kept under `.tester/runs/<id>/`. `docs/history.md` gives the format.

mod journal;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::journal::Journal;
use crate::model::{CaseFiles, CaseResult, Damage, Run, RunInfo, StoredRun};
use crate::util::files;

/// The version of the layout and of `run.json` that this program writes.
const FORMAT: u32 = 1;
const INFO_FILE: &str = "run.json";
const DIFF_FILE: &str = "diff.patch";

/// The stored runs of one folder.
#[derive(Clone, Debug)]
pub struct History {
    pub root: PathBuf,
    pub on_damage: fn(Damage),
}

impl History {
    /// The history under `root`, which need not exist yet.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), on_damage: drop }
    }

    /// Makes and returns the folder `name` beside the runs, where git will not see it.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let (folder, ignore) = (self.root.join(name), self.root.join(".gitignore"));
        files::make_folder(&folder)?;
        if !ignore.exists() {
            files::replace_quickly(&ignore, b"*\n")?;
        }
        Ok(folder)
    }

    /// Every run, oldest first. A damaged one is reported and passed over.
    pub fn runs(&self) -> Result<Vec<StoredRun>> {
        let folder = self.root.join("runs");
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
        };
        let mut runs = Vec::new();
        for entry in entries {
            let folder = entry?.path();
            // `run.json` is written last, so a folder without it never held a result.
            if folder.join(INFO_FILE).exists() {
                match self.open(&folder) {
                    Ok(run) => runs.push(run),
                    Err(error) => (self.on_damage)(Damage::Run(error)),
                }
            }
        }
        runs.sort_by(|a, b| (a.info.record.started, &a.id).cmp(&(b.info.record.started, &b.id)));
        Ok(runs)
    }

    /// The run that `name` stands for: an id, its last four characters, `latest`, or `latest~N` for
    /// the Nth before that.
    pub fn find(&self, name: &str) -> Result<Option<StoredRun>> {
        let mut newest_first = self.runs()?.into_iter().rev();
        let steps_back = match name.strip_prefix("latest") {
            Some("") => Some(0),
            rest => rest.and_then(|rest| rest.strip_prefix('~')?.parse().ok()),
        };
        let suffix = format!("-{name}");
        Ok(match steps_back {
            Some(steps) => newest_first.nth(steps),
            None => newest_first.find(|run| run.id == name || run.id.ends_with(&suffix)),
        })
    }

    /// Opens a run's folder.
    pub fn open(&self, folder: &Path) -> Result<StoredRun> {
        let path = folder.join(INFO_FILE);
        let text = files::read_text(&path, 32)?;
        let parse = || {
            let Versioned::<serde_json::Value> { format, content } = serde_json::from_str(&text)?;
            ensure!(format <= FORMAT, "it has format {format}, which needs a newer tester");
            Ok(serde_json::from_value(content)?)
        };
        let info = parse().with_context(|| path.display().to_string())?;
        let id = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(StoredRun { id, info, folder: folder.into(), on_damage: self.on_damage })
    }

    /// Starts a new run. `diff` is the uncommitted change to tracked source.
    pub fn create(&self, info: RunInfo, diff: &[u8]) -> Result<StoredRun> {
        let runs = self.folder("runs")?;
        let (id, folder) = loop {
            // No hex digits, so that the short form is never mistaken for a commit.
            let tag: String =
                (0..4).map(|_| char::from(b'g' + rand::random::<u8>() % 20)).collect();
            let id = format!("{}-{tag}", info.record.started.strftime("%Y%m%d-%H%M%S"));
            let folder = runs.join(&id);
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made.with_context(|| format!("cannot make {}", folder.display()))?,
            }
            break (id, folder);
        };
        if !diff.is_empty() {
            files::replace(&folder.join(DIFF_FILE), diff)?;
        }
        let run = StoredRun { id, info, folder, on_damage: self.on_damage };
        run.save_info()?;
        Ok(run)
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

impl StoredRun {
    /// Writes `info` to the disk.
    pub fn save_info(&self) -> Result<()> {
        let json = serde_json::to_vec_pretty(&Versioned { format: FORMAT, content: &self.info })?;
        files::replace(&self.folder.join(INFO_FILE), &json)
    }

    /// The results so far, sorted by seed.
    pub fn results(&self) -> Result<Vec<CaseResult>> {
        journal::results(self)
    }

    /// The run with its results, labelled by its id.
    pub fn load(&self) -> Result<Run> {
        let (label, objective) = (self.id.clone(), self.info.record.objective);
        Ok(Run { label, objective, results: self.results()?, stored: Some(self.clone()) })
    }

    /// The answers and standard errors of those of `seeds` that have a result, in any order.
    pub fn case_files(&self, seeds: &[u64]) -> Result<Vec<(u64, CaseFiles)>> {
        journal::case_files(self, seeds)
    }

    /// The uncommitted change that the run was made with, as a patch.
    pub fn diff(&self) -> Result<Vec<u8>> {
        let path = self.folder.join(DIFF_FILE);
        if path.exists() { files::read(&path, 1024) } else { Ok(Vec::new()) }
    }

    /// Opens the run for more results, or returns `None` if another process has it open.
    pub fn journal(&self) -> Result<Option<Journal>> {
        Journal::open(self).with_context(|| format!("cannot write {}", self.folder.display()))
    }
}

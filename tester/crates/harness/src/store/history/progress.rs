//! `progress.jsonl`: a run's `progress` events at each milestone, for those who come to it late.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};
use treant_core::analysis::progress::Progress;
use treant_process::files;

use super::StoredRun;
use crate::events::Event;

const FILE: &str = "progress.jsonl";

pub struct ProgressLog(File);

impl ProgressLog {
    pub fn append(&mut self, progress: &Progress) {
        let line = serde_json::to_string(&Event::Progress(progress)).unwrap_or_default() + "\n";
        // It is only for watching, and the results will tell of a disk that is full.
        let _ = self.0.write_all(line.as_bytes());
    }
}

impl StoredRun {
    /// Starts the log afresh, since a resumed run passes its earlier milestones again.
    pub fn progress_log(&self) -> Result<ProgressLog> {
        let path = self.folder.join(FILE);
        let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()));
        file.map(ProgressLog)
    }

    /// Oldest first. A line that is still being written is left out.
    pub fn milestones(&self) -> Vec<Progress> {
        let text = files::read_text(&self.folder.join(FILE), 16).unwrap_or_default();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

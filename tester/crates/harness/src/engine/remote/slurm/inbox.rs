//! Following the files that the tasks of one array write.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use treant_core::text::log_tail;

use crate::engine::Job;
use crate::engine::remote::message::{Message, Payload};
use crate::engine::remote::rounds::MessageHandler;

pub struct Inbox<'a> {
    folder: &'a Path,
    /// The tasks that still owe results, by the name of their file.
    tasks: HashMap<OsString, TaskOutput>,
}

struct TaskOutput {
    bytes_read: u64,
    owed: usize,
}

impl<'a> Inbox<'a> {
    pub fn new(folder: &'a Path, chunks: &[&[Job]]) -> Self {
        let tasks = chunks.iter().enumerate().map(|(task, chunk)| {
            let owed = chunk.iter().map(|job| job.solvers.len()).sum();
            (format!("{task}.out").into(), TaskOutput { bytes_read: 0, owed })
        });
        Self { folder, tasks: tasks.collect() }
    }

    pub fn is_complete(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Passes on the new messages, and says whether there were any.
    pub fn read(&mut self, receiver: &mut MessageHandler<'_>) -> Result<ControlFlow<(), bool>> {
        let (mut has_messages, mut line) = (false, Vec::new());
        for entry in fs::read_dir(self.folder)? {
            let entry = entry?;
            let Some(task) = self.tasks.get_mut(&entry.file_name()) else { continue };
            // NFS shows another machine's writes only to a reader that opens the file anew.
            let mut file = BufReader::new(File::open(entry.path())?);
            file.seek(SeekFrom::Start(task.bytes_read))?;
            while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                task.bytes_read += line.len() as u64;
                if let Some(message) = Message::parse(&line) {
                    has_messages = true;
                    if matches!(message.payload, Payload::Finished { .. }) {
                        task.owed = task.owed.saturating_sub(1);
                    }
                    if receiver(message)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                line.clear();
            }
            line.clear();
            if task.owed == 0 {
                self.tasks.remove(&entry.file_name());
            }
        }
        Ok(ControlFlow::Continue(has_messages))
    }

    /// What the unfinished tasks wrote to standard error, to follow a message.
    pub fn complaints(&self) -> String {
        let logs = self.tasks.keys().map(|name| self.folder.join(name).with_extension("log"));
        let logs: Vec<_> = logs.filter_map(|log| fs::read(log).ok()).collect();
        if logs.is_empty() {
            return ": no task wrote to this folder; do the nodes see it, at the same path?".into();
        }
        log_tail(&logs.concat())
    }
}

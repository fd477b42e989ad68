//! The process that looks after a host's archive for as long as the tester's connection lasts.
//!
//! It and the host's workers meet only through file locks, which the system frees however a process
//! ends: the agent holds one, so that workers see it go; workers share another, so that it can
//! wait for them; and there is one for each job, so that chunks can overlap without crowding.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use treant_process::interrupt;

use super::message::{Message, Payload};
use crate::engine::usual_jobs;

const AGENT: &str = "agent.lock";
const WORKERS: &str = "workers.lock";
const QUEUE: &str = "queue.lock";
const SLOTS: &str = "slots";
const SLOT_POLL: Duration = Duration::from_millis(5);

fn open(path: impl AsRef<Path>) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).open(path)
}

/// The agent's whole life, in the archive. It ends when standard input does.
pub fn serve(jobs: Option<usize>) -> Result<()> {
    let jobs = jobs.unwrap_or_else(usual_jobs);
    fs::create_dir(SLOTS)?;
    (0..jobs).try_for_each(|slot| fs::write(format!("{SLOTS}/{slot}"), ""))?;
    [AGENT, WORKERS, QUEUE].iter().try_for_each(|name| fs::write(name, ""))?;
    let presence = open(AGENT)?;
    presence.lock()?;
    Message::print("", Payload::Ready(jobs))?;
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    drop(presence);
    Ok(open(WORKERS)?.lock()?)
}

/// A worker's share of a host that has an agent.
pub struct HostLease {
    slots: Vec<PathBuf>,
    queue: PathBuf,
    _presence: File,
}

impl HostLease {
    /// From now on, this process is told to stop when the agent goes.
    pub fn begin(archive: &Path) -> Result<Self> {
        let (presence, agent) = (open(archive.join(WORKERS))?, open(archive.join(AGENT))?);
        presence.lock_shared()?;
        ensure!(agent.try_lock_shared().is_err(), "the run has ended");
        std::thread::spawn(move || {
            let _ = agent.lock_shared();
            interrupt::request();
        });
        let slots = fs::read_dir(archive.join(SLOTS))?.map(|entry| Ok(entry?.path()));
        let slots = slots.collect::<io::Result<_>>()?;
        Ok(Self { slots, queue: archive.join(QUEUE), _presence: presence })
    }

    /// How many cases the host runs at a time.
    pub fn jobs(&self) -> usize {
        self.slots.len()
    }

    /// Waits until the host has room for one more case. Dropping the file gives the room back.
    pub fn take_slot(&self) -> io::Result<File> {
        let mut turn = None;
        loop {
            for slot in &self.slots {
                let slot = open(slot)?;
                if slot.try_lock().is_ok() {
                    return Ok(slot);
                }
            }
            // Only the first in the queue polls; the rest sleep in the kernel.
            match &turn {
                None => turn.insert(open(&self.queue)?).lock()?,
                Some(_) => std::thread::sleep(SLOT_POLL),
            }
        }
    }
}

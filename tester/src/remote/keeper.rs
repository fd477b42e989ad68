//! The process that looks after a host's parcel for as long as the tester's connection lasts.
//!
//! It and the host's workers meet only through file locks, which the system frees however a process
//! ends: the keeper holds one, so that workers see it go; workers share another, so that it can
//! wait for them; and there is one for each job, so that chunks can overlap without crowding.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::report::{News, Report};
use crate::batch::usual_jobs;
use crate::process::sys;

const KEEPER: &str = "keeper.lock";
const WORKERS: &str = "workers.lock";
const QUEUE: &str = "queue.lock";
const SEATS: &str = "seats";
const SEAT_POLL: Duration = Duration::from_millis(5);

fn open(path: impl AsRef<Path>) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).open(path)
}

/// The keeper's whole life, in the parcel. It ends when standard input does.
pub fn serve(jobs: Option<usize>) -> Result<()> {
    let jobs = jobs.unwrap_or_else(usual_jobs);
    fs::create_dir(SEATS)?;
    (0..jobs).try_for_each(|seat| fs::write(format!("{SEATS}/{seat}"), ""))?;
    [KEEPER, WORKERS, QUEUE].iter().try_for_each(|name| fs::write(name, ""))?;
    let presence = open(KEEPER)?;
    presence.lock()?;
    Report::print("", News::Ready(jobs))?;
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    drop(presence);
    Ok(open(WORKERS)?.lock()?)
}

/// A worker's stay on a kept host.
pub struct Visit {
    seats: Vec<PathBuf>,
    queue: PathBuf,
    _presence: File,
}

impl Visit {
    /// From now on, this process is told to stop when the keeper goes.
    pub fn begin(parcel: &Path) -> Result<Self> {
        let (presence, keeper) = (open(parcel.join(WORKERS))?, open(parcel.join(KEEPER))?);
        presence.lock_shared()?;
        ensure!(keeper.try_lock_shared().is_err(), "the run has ended");
        std::thread::spawn(move || {
            let _ = keeper.lock_shared();
            sys::signal(std::process::id() as sys::Pid, sys::SIGTERM);
        });
        let seats = fs::read_dir(parcel.join(SEATS))?.map(|entry| Ok(entry?.path()));
        let seats = seats.collect::<io::Result<_>>()?;
        Ok(Self { seats, queue: parcel.join(QUEUE), _presence: presence })
    }

    /// How many cases the host runs at a time.
    pub fn jobs(&self) -> usize {
        self.seats.len()
    }

    /// Waits until the host has room for one more case. Dropping the file gives the room back.
    pub fn take_seat(&self) -> io::Result<File> {
        let mut turn = None;
        loop {
            for seat in &self.seats {
                let seat = open(seat)?;
                if seat.try_lock().is_ok() {
                    return Ok(seat);
                }
            }
            // Only the first in the queue polls; the rest sleep in the kernel.
            match &turn {
                None => turn.insert(open(&self.queue)?).lock()?,
                Some(_) => std::thread::sleep(SEAT_POLL),
            }
        }
    }
}

//! What the children of one batch share: cancelling them, and clearing up after them.

use std::collections::HashSet;
use std::os::fd::BorrowedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::guardian::Mark;
use super::sys::{self, Pid, Signal};
use super::{Launch, guardian, interrupt, spawn};

/// Oversees children.
pub struct Supervisor {
    cancelled: AtomicBool,
    groups: Mutex<HashSet<Pid>>,
    mark: Mark,
    /// If it ends strays: the children from before the batch, which are not ours to end.
    spared: Option<Vec<Pid>>,
}

impl Supervisor {
    /// For a batch. Make it, [`sweep`](Supervisor::sweep) it and drop it on the main thread, and
    /// start no unsupervised process there meanwhile: it would be taken for a solver's stray.
    pub fn start() -> Self {
        interrupt::catch();
        sys::adopt_orphans(true);
        let mut supervisor = Self::on_any_thread();
        supervisor.spared = Some(sys::children_of_this_thread());
        supervisor
    }

    /// One that leaves signals alone, and spares what has left its child's group, such as a
    /// compiler's server.
    pub fn on_any_thread() -> Self {
        let cancelled = AtomicBool::new(false);
        Self { cancelled, groups: Mutex::default(), mark: Mark::new(), spared: None }
    }

    /// Stops every child, present and future.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || interrupt::requested()
    }

    /// Ends the processes that solvers left behind, those that fled their group included.
    pub fn sweep(&self) {
        let Some(spared) = &self.spared else { return };
        // Each round uncovers the next generation; the bound keeps a batch responsive.
        for _ in 0..100 {
            let is_stray = |&pid: &Pid| {
                !spared.contains(&pid)
                    && guardian::pid() != Some(pid)
                    && !self.groups().contains(&sys::group_of(pid))
            };
            let strays: Vec<Pid> =
                sys::children_of_this_thread().into_iter().filter(is_stray).collect();
            if strays.is_empty() {
                return;
            }
            strays.iter().for_each(|&pid| sys::signal(pid, Signal::KILL));
            strays.into_iter().for_each(|pid| drop(sys::reap(pid)));
        }
    }

    /// Kills all that its children started, whatever group it is in now.
    pub(super) fn kill_descendants(&self) {
        self.mark.kill_all();
    }

    /// Starts a program in a group of its own, which does not outlive the tester.
    pub(super) fn spawn(
        &self,
        launch: &Launch,
        streams: [BorrowedFd<'_>; 3],
    ) -> std::io::Result<Pid> {
        let pid = spawn::spawn(launch, self.mark.variable(), streams)?;
        self.groups().insert(pid);
        guardian::watch(pid);
        Ok(pid)
    }

    pub(super) fn release(&self, group: Pid) {
        self.groups().remove(&group);
        guardian::release(group);
    }

    fn groups(&self) -> MutexGuard<'_, HashSet<Pid>> {
        self.groups.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if self.spared.is_some() {
            self.sweep();
            sys::adopt_orphans(false);
            if !sys::has_proc() {
                self.kill_descendants();
            }
        }
    }
}

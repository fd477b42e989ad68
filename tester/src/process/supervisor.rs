//! What the children of one batch share: cancelling them, and clearing up after them.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::sys::{self, Pid, Signal};
use super::{guardian, interrupt};

/// Oversees children. Make it, [`sweep`](Supervisor::sweep) it and drop it on the main thread, and
/// start no unsupervised process there meanwhile: it would be taken for a solver's stray.
pub struct Supervisor {
    cancelled: AtomicBool,
    groups: Mutex<HashSet<Pid>>,
    /// Children from before the batch, which are not ours to end.
    spared: Vec<Pid>,
}

impl Supervisor {
    pub fn start() -> Self {
        interrupt::catch();
        sys::adopt_orphans(true);
        Self {
            cancelled: AtomicBool::new(false),
            groups: Mutex::default(),
            spared: sys::children_of_this_thread(),
        }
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
        // Each round uncovers the next generation; the bound keeps a batch responsive.
        for _ in 0..100 {
            let is_stray = |&pid: &Pid| {
                !self.spared.contains(&pid) && !self.groups().contains(&sys::group_of(pid))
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

    pub(super) fn register(&self, group: Pid) {
        self.groups().insert(group);
        guardian::watch(group);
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
        self.sweep();
        sys::adopt_orphans(false);
    }
}

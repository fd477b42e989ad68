//! What the children of one batch share: cancelling them, and clearing up after them.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::interrupt;
use crate::sys::{self, ProcessTree};

/// Oversees children.
pub struct Supervisor {
    cancelled: AtomicBool,
    pub(crate) family: ProcessTree,
}

impl Supervisor {
    /// For a single game. Make it, [`sweep`](Supervisor::sweep) it and drop it on the main thread,
    /// and start no unsupervised process there meanwhile: it would be taken for a solver's stray.
    pub fn start() -> Self {
        interrupt::catch();
        Self { cancelled: AtomicBool::new(false), family: ProcessTree::new(true) }
    }

    /// As [`Supervisor::start`], for many children, whose whole trees die if the tester is killed.
    pub fn for_batch() -> Self {
        sys::raise_file_limit();
        sys::start_guardian();
        Self::start()
    }

    /// One that leaves Ctrl-C alone, and spares what has left its child's tree, such as a
    /// compiler's server.
    pub fn on_any_thread() -> Self {
        Self { cancelled: AtomicBool::new(false), family: ProcessTree::new(false) }
    }

    /// Stops every child, present and future.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || interrupt::requested()
    }

    /// Ends the processes that solvers left behind.
    pub fn sweep(&self) {
        self.family.kill_strays();
    }
}

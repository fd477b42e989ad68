//! Seeing which files a program and its descendants use, with no privilege and no tracing.
//!
//! The children of a thread that has [begun](begin) to watch are held up at each call that names a
//! file, until an [`Observer`] has seen it. Nothing is loaded into them, so static programs are seen
//! too, and sanitizers and debuggers work as ever.

use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::sys;
pub use crate::sys::watch::{begin, needs_privilege};

static IS_GIVEN_UP: AtomicBool = AtomicBool::new(false);

/// What a program is about to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Ask whether it exists, or how old it is.
    Look,
    Read,
    /// Open it so that it may be read or written, as a database is.
    Update,
    Write,
    Run,
}

/// What becomes of the call.
pub enum Reply {
    Proceed,
    /// It fails as if there were no such file.
    Missing,
    /// An [`Access::Read`] gets this file instead.
    Instead(File),
}

/// Hears of a program's files while the program waits. It must use no file while it holds a lock.
pub trait Observer: Send + Sync + std::fmt::Debug {
    /// `path` is absolute, and may hold `..`.
    fn sees(&self, path: &Path, access: Access) -> Reply;

    /// The program may use files that are not seen: it cannot be watched, or has called a server.
    fn loses_sight(&self);
}

/// Whether programs can be watched here. `TESTER_NO_WATCH=1` turns it off.
pub fn is_available() -> bool {
    static WORKS: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("TESTER_NO_WATCH").is_none() && sys::watch::works());
    *WORKS && !IS_GIVEN_UP.load(Ordering::Relaxed)
}

/// Has threads begin no more, since some program would not work as it does unwatched. What the
/// threads that have begun are running must be run again.
pub fn give_up() {
    IS_GIVEN_UP.store(true, Ordering::Relaxed);
}

/// Calls `work` on a thread that watches. A thread cannot stop that, so it needs a new one.
pub fn within<T: Send>(work: impl Fn() -> T + Sync) -> T {
    if !is_available() {
        return work();
    }
    let watching = || {
        begin();
        (work(), sys::watch::end())
    };
    let ended = std::thread::scope(|scope| scope.spawn(watching).join());
    let (outcome, hand_over) = ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    hand_over();
    if is_available() { outcome } else { work() }
}

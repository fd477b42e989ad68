//! Ctrl-C and Ctrl-Z.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static RESUMPTIONS: AtomicUsize = AtomicUsize::new(0);

/// From now on the first Ctrl-C, SIGTERM or SIGHUP only sets [`requested`]; a second Ctrl-C exits
/// at once.
pub fn catch() {
    static INSTALL: Once = Once::new();
    // If a handler cannot be set, the signal simply keeps its usual effect.
    INSTALL.call_once(|| {
        let _ = flag::register_conditional_shutdown(SIGINT, 130, REQUESTED.clone());
        let hang_up = (!super::sys::is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
            let _ = flag::register(signal, REQUESTED.clone());
        }
        // Passing a file size limit is then an error to report, as a full disk is.
        let _ = flag::register(SIGXFSZ, Arc::default());
        let count = || {
            RESUMPTIONS.fetch_add(1, Ordering::Relaxed);
        };
        // SAFETY: the handler only adds to an atomic.
        let _ = unsafe { low_level::register(SIGCONT, count) };
    });
}

/// Has this process stop as if the user had asked it to.
pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

/// Whether the user has asked to stop.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails once the user has asked to stop. The command then exits as interrupted.
pub fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!requested(), "interrupted");
    Ok(())
}

/// How often this process has been suspended and continued. A time that spans one means nothing.
pub fn resumptions() -> usize {
    RESUMPTIONS.load(Ordering::Relaxed)
}

//! Ctrl-C and Ctrl-Z.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use crate::sys;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static RESUMPTIONS: AtomicUsize = AtomicUsize::new(0);

/// From now on the first Ctrl-C, or any request to end, only sets [`requested`]; a second Ctrl-C
/// exits at once.
pub fn catch() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| sys::catch_interrupts(&REQUESTED, &RESUMPTIONS));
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

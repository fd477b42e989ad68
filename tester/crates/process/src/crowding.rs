//! Giving the programs that we start a slow machine, without slowing anything else.

use std::sync::atomic::{AtomicBool, Ordering};

use super::sys::{Affinity, THIS_THREAD};

/// Calls `work`, whose threads and children share one processor with a thread that only spins.
/// `None` where that cannot be arranged.
pub fn crowded<T>(work: impl FnOnce() -> T) -> Option<T> {
    /// Also after a panic, or the spinner would never end.
    struct Release<'a>(&'a AtomicBool, Affinity);
    impl Drop for Release<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
            self.1.apply(THIS_THREAD);
        }
    }
    let all = Affinity::of(THIS_THREAD)?;
    let (_, only_here) = all.narrowed_to_here()?;
    only_here.apply(THIS_THREAD);
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _release = Release(&is_over, all);
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                std::hint::spin_loop();
            }
        });
        Some(work())
    })
}

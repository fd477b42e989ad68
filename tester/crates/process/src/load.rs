//! How busy other programs keep the machine.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::sys;

/// The system counts in hundredths of a second, so a shorter span says little.
const SHORTEST: Duration = Duration::from_millis(200);

/// Measures the processor time that goes to others than the tester and its children.
pub struct LoadMeter {
    started: Instant,
    ours: Duration,
    machine: Option<f64>,
}

impl LoadMeter {
    pub fn start() -> Self {
        Self { started: Instant::now(), ours: sys::family_cpu(), machine: sys::busy_seconds() }
    }

    /// The mean number of cores that others have kept busy since the start. A child counts as ours
    /// only once it has ended, so ask between batches.
    pub fn others(&self) -> Option<f64> {
        let wall = Some(self.started.elapsed()).filter(|&wall| wall >= SHORTEST)?.as_secs_f64();
        let all = match self.machine {
            Some(before) => (sys::busy_seconds()? - before) / wall,
            None => sys::load_average()?,
        };
        Some((all - (sys::family_cpu() - self.ours).as_secs_f64() / wall).max(0.0))
    }
}

/// Calls `work` on a slow machine, without slowing anything else: its threads and children share one
/// processor with a thread that only spins. `None` where that cannot be arranged.
pub fn crowded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _pinned = sys::pin_this_thread()?;
    std::thread::scope(|scope| {
        // It is dropped after a panic too, or the spinner would never end.
        let working = Arc::new(());
        let watched = Arc::downgrade(&working);
        scope.spawn(move || {
            while watched.strong_count() > 0 {
                std::hint::spin_loop();
            }
        });
        Some(work())
    })
}

//! How busy other programs keep the machine.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::sys;

/// The system counts in hundredths of a second, so a shorter span says little.
const SHORTEST: Duration = Duration::from_millis(200);

/// Measures the processor time that goes to others than the tester and its children.
pub struct LoadMeter {
    /// At the start of the present span. `None` during a pause.
    last: Option<Reading>,
    /// The cores that others may use in this span without its counting.
    excused: usize,
    /// Over the spans that have ended.
    wall: Duration,
    others_seconds: Option<f64>,
}

#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    ours: Duration,
    machine: Option<f64>,
}

impl Reading {
    fn now() -> Self {
        Self { time: Instant::now(), ours: sys::family_cpu(), machine: sys::busy_seconds() }
    }
}

impl LoadMeter {
    pub fn start() -> Self {
        let last = Some(Reading::now());
        Self { last, excused: 0, wall: Duration::ZERO, others_seconds: Some(0.0) }
    }

    /// Leaves out the time from now on.
    pub fn pause(&mut self) {
        self.end_span();
    }

    /// Counts the time from now on, but for what others do on this many cores.
    pub fn go_on(&mut self, excused: usize) {
        if self.last.is_none() || self.excused != excused {
            self.last = Some(self.end_span().unwrap_or_else(Reading::now));
            self.excused = excused;
        }
    }

    /// The mean number of cores that others have kept busy. A child counts as ours only once it has
    /// ended, so ask between batches.
    pub fn others(mut self) -> Option<f64> {
        self.end_span();
        let wall = Some(self.wall).filter(|&wall| wall >= SHORTEST)?;
        Some((self.others_seconds? / wall.as_secs_f64()).max(0.0))
    }

    fn end_span(&mut self) -> Option<Reading> {
        let last = self.last.take()?;
        let now = Reading::now();
        let wall = (now.time - last.time).as_secs_f64();
        let all = match now.machine.zip(last.machine) {
            Some((now, before)) => Some(now - before),
            None => sys::load_average().map(|average| average * wall),
        };
        let ours = (now.ours - last.ours).as_secs_f64() + self.excused as f64 * wall;
        self.others_seconds = self.others_seconds.zip(all).map(|(sum, all)| sum + all - ours);
        self.wall += now.time - last.time;
        Some(now)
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

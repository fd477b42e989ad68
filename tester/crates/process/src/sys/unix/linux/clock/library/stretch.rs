//! A stretch of time in which the solver's clock is one multiplication away from the system's.
//!
//! Within it neither clock's whole seconds change, so most readings need no division.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI64, AtomicU64, fence};

use crate::c::{Nanos, Timespec};

/// Where a stretch begins.
pub struct Start {
    pub real: Timespec,
    pub shown: Timespec,
    /// The part of a nanosecond beyond `shown`, so that no rounding turns the clock back.
    pub rest: u64,
    /// In real time.
    pub length: Nanos,
    /// The stretch holds only while the CPU clock has this lead.
    pub lead: Nanos,
}

/// Nobody waits for it. A reader that meets a writer works the time out afresh.
pub struct Stretch {
    /// Odd while it is being written.
    version: AtomicU64,
    real: [AtomicI64; 2],
    shown: [AtomicI64; 2],
    rest: AtomicU64,
    length: AtomicU64,
    lead: AtomicI64,
}

impl Stretch {
    pub const fn none() -> Self {
        Self {
            version: AtomicU64::new(0),
            real: [const { AtomicI64::new(0) }; 2],
            shown: [const { AtomicI64::new(0) }; 2],
            rest: AtomicU64::new(0),
            length: AtomicU64::new(0),
            lead: AtomicI64::new(0),
        }
    }

    /// The solver's time at `real`, if that is within the stretch. `scale` gives what a real span is
    /// on the solver's clock, with 64 binary places.
    #[inline(always)]
    pub fn show(&self, real: Timespec, lead: Nanos, scale: fn(u64) -> u128) -> Option<Timespec> {
        let version = self.version.load(Acquire) & !1;
        let age = (real.fraction - self.real[1].load(Relaxed)) as u64;
        if real.seconds != self.real[0].load(Relaxed)
            || age >= self.length.load(Relaxed)
            || lead != self.lead.load(Relaxed)
        {
            return None;
        }
        let more = (scale(age) + u128::from(self.rest.load(Relaxed))) >> 64;
        let seconds = self.shown[0].load(Relaxed);
        let fraction = self.shown[1].load(Relaxed) + more as Nanos;
        fence(Acquire);
        (self.version.load(Relaxed) == version).then_some(Timespec { seconds, fraction })
    }

    pub fn begin(&self, start: Start) {
        let version = self.version.load(Relaxed) & !1;
        if self.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_err() {
            return;
        }
        fence(Release);
        for (fields, time) in [(&self.real, start.real), (&self.shown, start.shown)] {
            fields[0].store(time.seconds, Relaxed);
            fields[1].store(time.fraction, Relaxed);
        }
        self.rest.store(start.rest, Relaxed);
        self.length.store(start.length as u64, Relaxed);
        self.lead.store(start.lead, Relaxed);
        self.version.store(version + 2, Release);
    }
}

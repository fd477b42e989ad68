//! The process's CPU time, at nearly the cost of the wall clock.
//!
//! CPU time takes a real system call, so it is asked for once in each `WINDOW`, and the wall clock
//! fills in between. A process that loses its core meanwhile is thus at most one window ahead, and
//! its clock then stands until the true time has caught up.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, fence};

use crate::c::{self, Nanos};
use crate::timers;

const WINDOW: Nanos = 500 * c::MICROSECOND;
/// A process is idle once it has used less than `IDLE_CPU` in `IDLE_TIME`. Load alone does not keep
/// it from a core for so long.
const IDLE_TIME: Nanos = 100 * c::MILLISECOND;
const IDLE_CPU: Nanos = 2 * c::MILLISECOND;

/// One true reading.
struct Sample {
    wall: AtomicI64,
    cpu: AtomicI64,
    /// The most that any earlier window may have shown.
    floor: AtomicI64,
}

/// One is read while the other is written, so no reader waits, not even in a signal handler.
static SAMPLES: [Sample; 2] = [const { Sample::none() }; 2];
static TURN: AtomicUsize = AtomicUsize::new(0);
static IS_SAMPLING: AtomicBool = AtomicBool::new(false);
/// What the clock shows beyond CPU time: the parent's before a fork, and what has been skipped.
static LEAD: AtomicI64 = AtomicI64::new(0);
static AT_FORK: AtomicI64 = AtomicI64::new(0);
/// The wall and the CPU time at which the process was last seen to have worked.
static LAST_WORK: [AtomicI64; 2] = [const { AtomicI64::new(-c::FOREVER) }; 2];

impl Sample {
    const fn none() -> Self {
        let wall = AtomicI64::new(-WINDOW);
        Self { wall, cpu: AtomicI64::new(-WINDOW), floor: AtomicI64::new(0) }
    }
}

/// Never less than before, on any thread.
pub fn elapsed() -> Nanos {
    used_at(c::real_now(c::MONOTONIC)).0 + lead()
}

#[inline(always)]
pub fn lead() -> Nanos {
    LEAD.load(Relaxed)
}

/// The CPU time for a `wall` time that was just read, and for how long it will keep pace with that.
pub fn used_at(wall: Nanos) -> (Nanos, Nanos) {
    loop {
        let turn = TURN.load(Acquire);
        let sample = &SAMPLES[turn % 2];
        let age = wall - sample.wall.load(Relaxed);
        let cpu = sample.cpu.load(Relaxed);
        let floor = sample.floor.load(Relaxed);
        fence(Acquire);
        if TURN.load(Relaxed) != turn {
            continue;
        }
        return match age {
            WINDOW.. => (renew(turn, floor.max(cpu + WINDOW)), 0),
            0.. if cpu + age >= floor => (cpu + age, WINDOW - age),
            // The age is negative if another thread took the sample after our reading.
            _ => (floor.max(cpu), 0),
        };
    }
}

/// Takes the sample after that of `turn`, unless another thread does. Returns the time to show.
#[cold]
fn renew(turn: usize, floor: Nanos) -> Nanos {
    if IS_SAMPLING.swap(true, Acquire) {
        return floor;
    }
    let mut shown = floor;
    if TURN.load(Relaxed) == turn {
        let sample = &SAMPLES[(turn + 1) % 2];
        let cpu = c::real_now(c::PROCESS_CPU);
        fence(Release);
        sample.wall.store(c::real_now(c::MONOTONIC), Relaxed);
        sample.cpu.store(cpu, Relaxed);
        sample.floor.store(floor, Relaxed);
        TURN.store(turn + 1, Release);
        shown = floor.max(cpu);
    }
    IS_SAMPLING.store(false, Release);
    shown
}

/// Puts the clock forward, so that [`elapsed`] is at least `time`.
pub fn skip_to(time: Nanos) {
    let lead = LEAD.load(Relaxed);
    LEAD.fetch_max(lead + time - elapsed(), Relaxed);
}

/// Whether all threads have been waiting for a while, going by the earlier calls of this.
pub fn is_idle() -> bool {
    let [last_wall, last_cpu] = &LAST_WORK;
    let wall = c::real_now(c::MONOTONIC);
    let cpu = c::real_now(c::PROCESS_CPU);
    if (cpu - last_cpu.load(Relaxed)).abs() > IDLE_CPU {
        last_wall.store(wall, Relaxed);
        last_cpu.store(cpu, Relaxed);
    }
    wall - last_wall.load(Relaxed) >= IDLE_TIME
}

/// A child's CPU time starts at 0, and its clock must go on from its parent's.
pub fn follow_forks() {
    extern "C" fn before() {
        AT_FORK.store(elapsed(), Relaxed);
    }
    extern "C" fn in_child() {
        for sample in &SAMPLES {
            sample.wall.store(-WINDOW, Relaxed);
            sample.cpu.store(-WINDOW, Relaxed);
            sample.floor.store(0, Relaxed);
        }
        IS_SAMPLING.store(false, Relaxed);
        LEAD.store(AT_FORK.load(Relaxed), Relaxed);
        timers::forget_alarm();
    }
    c::pthread_atfork(Some(before), None, Some(in_child));
}

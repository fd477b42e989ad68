//! The solver's clock: its settings, and the time that it shows.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI64, AtomicU8};

use crate::c::{self, ClockId, Nanos, Timespec};
use crate::cpu;

/// Factors are whole numbers with this many binary places, as the tester's side has them.
const PLACES: u32 = 40;
const UNREAD: u8 = 0;
const WALL: u8 = 1;
const CPU: u8 = 2;

static MODE: AtomicU8 = AtomicU8::new(UNREAD);
/// The time scale, and its inverse.
static SCALE: AtomicI64 = AtomicI64::new(1 << PLACES);
static RATE: AtomicI64 = AtomicI64::new(1 << PLACES);
/// What each clock showed when the case began. It is 0 for those that count CPU time.
static ORIGINS: [AtomicI64; 12] = [const { AtomicI64::new(0) }; 12];

/// Another library may ask for the time before this one has been started.
#[inline(always)]
fn mode() -> u8 {
    match MODE.load(Acquire) {
        UNREAD => read_settings(),
        mode => mode,
    }
}

#[cold]
fn read_settings() -> u8 {
    // SAFETY: the name is a C string.
    let mut text = unsafe { c::getenv(c"TESTER_CLOCK".as_ptr()) };
    if text.is_null() {
        return UNREAD;
    }
    // SAFETY: `strtoll` stays within the C string.
    let [is_cpu, scale, rate, start] = [(); 4].map(|()| unsafe { c::strtoll(text, &mut text, 10) });
    SCALE.store(scale, Relaxed);
    RATE.store(rate, Relaxed);
    for (clock, origin) in (0..).zip(&ORIGINS) {
        let source = match clock {
            c::REALTIME_COARSE => c::REALTIME,
            c::MONOTONIC_COARSE => c::MONOTONIC,
            clock if is_wall(clock) => clock,
            _ => continue,
        };
        let lead = match source {
            c::MONOTONIC => 0,
            _ => c::real_now(source) - c::real_now(c::MONOTONIC),
        };
        origin.store(start + lead, Relaxed);
    }
    let mode = if is_cpu == 1 { CPU } else { WALL };
    MODE.store(mode, Release);
    mode
}

pub fn counts_cpu() -> bool {
    mode() == CPU
}

/// Whether the system has this clock follow real time.
#[inline(always)]
pub fn is_wall(clock: ClockId) -> bool {
    matches!(clock, c::REALTIME | c::MONOTONIC | c::MONOTONIC_RAW..=c::BOOTTIME | c::TAI)
}

/// The clock that a deadline is on, where a call does not say. No machine is up for 31 years.
pub fn clock_of(deadline: Nanos) -> ClockId {
    if deadline > 1_000_000_000 * c::SECOND { c::REALTIME } else { c::MONOTONIC }
}

#[inline(always)]
fn times(nanos: Nanos, factor: &AtomicI64) -> i128 {
    (i128::from(nanos) * i128::from(factor.load(Relaxed))) >> PLACES
}

/// How long a span on the solver's clock really is.
pub fn to_real(nanos: Nanos) -> Nanos {
    mode();
    times(nanos, &SCALE).clamp(0, c::FOREVER.into()) as Nanos
}

/// What a real span is on the solver's clock.
pub fn to_solver(nanos: Nanos) -> Nanos {
    mode();
    times(nanos, &RATE).clamp(0, c::FOREVER.into()) as Nanos
}

/// What `clock` shows the solver. `None` if there is no such clock.
///
/// The processor works out all that hangs on the whole seconds while it still waits for its counter.
/// So the fraction is kept apart to the end.
#[inline(always)]
pub fn time(clock: ClockId) -> Option<Timespec> {
    let mode = mode();
    let origin = ORIGINS.get(clock as usize).map_or(0, |origin| origin.load(Relaxed));
    let [whole, fraction] = if mode == CPU && origin != 0 {
        cpu::elapsed_in_parts()
    } else {
        let [whole, fraction] = c::real_time(clock)?.parts();
        [whole - origin, fraction]
    };
    // With 64 binary places, which are all carried, so that no rounding turns the clock back.
    let rate = RATE.load(Relaxed);
    let start = (i128::from(whole) * i128::from(rate)) << (64 - PLACES);
    let more = i128::from(fraction << (64 - PLACES)) * i128::from(rate) + i128::from(start as u64);
    Some(Timespec::sum(origin + (start >> 64) as Nanos, (more >> 64) as Nanos))
}

/// As [`time`], for a clock that every system has.
#[inline(always)]
pub fn now(clock: ClockId) -> Nanos {
    time(clock).unwrap_or_default().nanos()
}

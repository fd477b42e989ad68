//! The solver's clock: its settings, and the time that it shows.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI64, AtomicU8};

use crate::c::{self, ClockId, Nanos, Timespec};
use crate::cpu;
use crate::stretch::{Start, Stretch};

/// Factors are whole numbers with this many binary places, as the tester's side has them.
const PLACES: u32 = 40;
const UNREAD: u8 = 0;
const WALL: u8 = 1;
const CPU: u8 = 2;
const CLOCKS: usize = 12;
/// No clock has this number. Its place serves the CPU clocks of other threads and processes.
const OTHER_CLOCKS: usize = 10;

static MODE: AtomicU8 = AtomicU8::new(UNREAD);
/// The time scale, and its inverse.
static SCALE: AtomicI64 = AtomicI64::new(1 << PLACES);
static RATE: AtomicI64 = AtomicI64::new(1 << PLACES);
/// What each clock showed when the case began. It is 0 for those that count CPU time.
static ORIGINS: [AtomicI64; CLOCKS] = [const { AtomicI64::new(0) }; CLOCKS];
static STRETCHES: [Stretch; CLOCKS] = [const { Stretch::none() }; CLOCKS];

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
#[inline(always)]
pub fn time(clock: ClockId) -> Option<Timespec> {
    let mode = mode();
    let place = if (clock as usize) < CLOCKS { clock as usize } else { OTHER_CLOCKS };
    let counts_cpu = mode == CPU && ORIGINS[place].load(Relaxed) != 0;
    let real = c::real_time(if counts_cpu { c::MONOTONIC } else { clock })?;
    // A stretch is under a second, so the shift loses nothing.
    let scale = |age: u64| u128::from(age << (64 - PLACES)) * u128::from(RATE.load(Relaxed) as u64);
    let shown = STRETCHES[place].show(real, cpu::lead(), scale);
    Some(shown.unwrap_or_else(|| work_out(place, real, counts_cpu)))
}

/// As [`time`] after the system's `real` reading, and begins a stretch there.
#[cold]
#[inline(never)]
fn work_out(place: usize, real: Timespec, counts_cpu: bool) -> Timespec {
    /// More than the two factors' rounding can add up to in a second.
    const MARGIN: Nanos = 16;
    let origin = ORIGINS[place % CLOCKS].load(Relaxed);
    let lead = cpu::lead();
    let (elapsed, length) = if counts_cpu {
        let (used, length) = cpu::used_at(real.nanos());
        (used + lead, length)
    } else {
        (real.nanos() - origin, c::SECOND)
    };
    let exact = (i128::from(elapsed) * i128::from(RATE.load(Relaxed))) << (64 - PLACES);
    let shown = Timespec::of((origin + (exact >> 64) as Nanos).max(0));
    let length = length.min(to_real(c::SECOND - shown.fraction - MARGIN));
    if length > 0 {
        STRETCHES[place % CLOCKS].begin(Start { real, shown, rest: exact as u64, length, lead });
    }
    shown
}

/// As [`time`], for a clock that every system has.
#[inline(always)]
pub fn now(clock: ClockId) -> Nanos {
    time(clock).unwrap_or_default().nanos()
}

//! Alarms and timers. Each rings when the solver's clock says so.

use core::sync::atomic::AtomicI32;
use core::sync::atomic::Ordering::Relaxed;

use crate::c::{self, ClockId, Nanos, Time, Timespec, Timeval, c_int, c_uint, c_void, next};
use crate::state::{self, to_real, to_solver};

const ITIMER_REAL: c_int = 0;
const NO_TIMER: c_int = -1;

/// The timer on the CPU clock that stands for `ITIMER_REAL`.
static ALARM: AtomicI32 = AtomicI32::new(NO_TIMER);

/// An `itimerspec` or an `itimerval`: the period, and the time to the first ring.
type Setting<const UNIT: Nanos> = [Time<UNIT>; 2];

/// What is not 0 stays so, since 0 turns a timer off.
fn convert<const FROM: Nanos, const TO: Nanos>(
    setting: Setting<FROM>,
    scale: fn(Nanos) -> Nanos,
) -> Setting<TO> {
    setting.map(|time| match time.checked() {
        Some(0) | None => Time::default(),
        Some(nanos) => Time::of(scale(nanos).max(TO)),
    })
}

/// Has `call` set a timer to the real form of `new`, and puts its earlier setting in `old`.
///
/// The pointers must be null or to whole settings. They may be one and the same.
unsafe fn set<const UNIT: Nanos, const REAL: Nanos>(
    new: *const Setting<UNIT>,
    old: *mut Setting<UNIT>,
    call: impl FnOnce(&Setting<REAL>, &mut Setting<REAL>) -> c_int,
) -> c_int {
    // SAFETY: the caller vouches for the pointer.
    let new = unsafe { new.as_ref() }.copied().unwrap_or_default();
    let mut earlier = Setting::default();
    let result = call(&convert(new, to_real), &mut earlier);
    // SAFETY: likewise.
    if let Some(old) = unsafe { old.as_mut() }.filter(|_| result == 0) {
        *old = convert(earlier, to_solver);
    }
    result
}

/// The id of [`ALARM`], which is made if need be.
fn alarm_timer() -> usize {
    if ALARM.load(Relaxed) == NO_TIMER {
        // With no event given, it sends `SIGALRM`.
        let arguments = [c::PROCESS_CPU as usize, 0, ALARM.as_ptr() as usize, 0, 0, 0];
        // SAFETY: the pointer is to room for a timer's id.
        unsafe { c::real_syscall(c::SYS_TIMER_CREATE, arguments) };
    }
    ALARM.load(Relaxed) as usize
}

/// A child inherits no timer.
pub fn forget_alarm() {
    ALARM.store(NO_TIMER, Relaxed);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn setitimer(
    which: c_int,
    new: *const [Timeval; 2],
    old: *mut [Timeval; 2],
) -> c_int {
    // SAFETY: the pointers are the caller's, or to whole settings.
    unsafe {
        if which != ITIMER_REAL || !state::counts_cpu() {
            return set(
                new,
                old,
                |new: &[Timeval; 2], old| next!(setitimer(which, new, old) -> c_int),
            );
        }
        set(new, old, |new: &[Timespec; 2], old| {
            let [new, old] = [new.as_ptr() as usize, old.as_mut_ptr() as usize];
            c::real_syscall(c::SYS_TIMER_SETTIME, [alarm_timer(), 0, new, old, 0, 0]) as c_int
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn getitimer(which: c_int, out: *mut [Timeval; 2]) -> c_int {
    let none = core::ptr::null();
    // SAFETY: the pointers are the caller's, or to whole settings.
    unsafe {
        if which != ITIMER_REAL || !state::counts_cpu() {
            return set(none, out, |_: &[Timeval; 2], out| next!(getitimer(which, out) -> c_int));
        }
        set(none, out, |_: &[Timespec; 2], out| {
            let arguments = [alarm_timer(), out.as_mut_ptr() as usize, 0, 0, 0, 0];
            c::real_syscall(c::SYS_TIMER_GETTIME, arguments) as c_int
        })
    }
}

/// Sets the alarm in some `unit`, and returns what was left of the earlier one.
fn set_alarm(period: c_uint, first: c_uint, unit: Nanos) -> c_uint {
    let new = [period, first].map(|count| Timeval::of(Nanos::from(count) * unit));
    let mut old = [Timeval::default(); 2];
    // SAFETY: both pointers are to whole settings.
    unsafe { setitimer(ITIMER_REAL, &new, &mut old) };
    (old[1].nanos() + unit - 1).checked_div(unit).unwrap_or(0) as c_uint
}

#[unsafe(no_mangle)]
extern "C" fn alarm(seconds: c_uint) -> c_uint {
    set_alarm(0, seconds, c::SECOND)
}

#[unsafe(no_mangle)]
extern "C" fn ualarm(first: c_uint, period: c_uint) -> c_uint {
    set_alarm(period, first, c::MICROSECOND)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn timer_create(clock: ClockId, event: *mut c_void, id: *mut c_void) -> c_int {
    let clock = if state::counts_cpu() && state::is_wall(clock) { c::PROCESS_CPU } else { clock };
    // SAFETY: the pointers are the caller's.
    unsafe { next!(timer_create(clock, event, id) -> c_int) }
}

/// `setting` with the time to its first ring in place of the time of it, if `flags` say so.
fn relative(setting: Option<&[Timespec; 2]>, flags: c_int) -> [Timespec; 2] {
    let [period, first] = setting.copied().unwrap_or_default();
    let deadline = first.checked().filter(|&nanos| nanos != 0 && flags & c::TIMER_ABSTIME != 0);
    let left = |deadline| Timespec::of((deadline - state::now(state::clock_of(deadline))).max(1));
    [period, deadline.map_or(first, left)]
}

/// Defines a call that sets a timer of this type.
macro_rules! setter {
    ($name:ident, $timer:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            timer: $timer,
            flags: c_int,
            new: *const [Timespec; 2],
            old: *mut [Timespec; 2],
        ) -> c_int {
            // SAFETY: the pointers are the caller's, or to whole settings.
            unsafe {
                set(&relative(new.as_ref(), flags), old, |new: &[Timespec; 2], old| {
                    next!($name(timer, flags & !c::TIMER_ABSTIME, new, old) -> c_int)
                })
            }
        }
    };
}

setter!(timer_settime, *mut c_void);
setter!(timerfd_settime, c_int);

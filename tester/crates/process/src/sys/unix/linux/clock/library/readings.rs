//! The functions that tell the time.

use crate::c::{self, ClockId, Timespec, Timeval, c_int, c_long, c_void, next};
use crate::state::{self, now, to_solver};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clock_gettime(clock: ClockId, out: *mut Timespec) -> c_int {
    let Some(time) = state::time(clock) else {
        c::set_errno(c::EINVAL);
        return -1;
    };
    // SAFETY: the caller gives room for a `timespec`.
    unsafe { out.write(time) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gettimeofday(out: Option<&mut Timeval>, zone: *mut c_void) -> c_int {
    if let Some(out) = out {
        *out = Timeval::of(now(c::REALTIME));
    }
    if zone.is_null() {
        return 0;
    }
    // SAFETY: the zone is the caller's, and the time is a whole `timeval`.
    unsafe { next!(gettimeofday(&mut Timeval::default(), zone) -> c_int) }
}

#[unsafe(no_mangle)]
extern "C" fn time(out: Option<&mut i64>) -> i64 {
    let seconds = now(c::REALTIME_COARSE) / c::SECOND;
    if let Some(out) = out {
        *out = seconds;
    }
    seconds
}

#[unsafe(no_mangle)]
extern "C" fn timespec_get(out: &mut Timespec, base: c_int) -> c_int {
    // The bases of C23 are the first four clocks, counted from 1.
    if !(1..=4).contains(&base) {
        return 0;
    }
    *out = Timespec::of(now(base - 1));
    base
}

#[unsafe(no_mangle)]
extern "C" fn clock() -> c_long {
    now(c::PROCESS_CPU) / c::MICROSECOND
}

/// An `rusage` starts with the user and the system time.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrusage(whom: c_int, usage: *mut [Timeval; 2]) -> c_int {
    // SAFETY: the arguments are the caller's, and a call that succeeds has filled in the times.
    unsafe {
        let result = next!(getrusage(whom, usage) -> c_int);
        if result == 0 {
            *usage = (*usage).map(|time| Timeval::of(to_solver(time.nanos())));
        }
        result
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn times(used: *mut [c_long; 4]) -> c_long {
    const TICK: c::Nanos = 10 * c::MILLISECOND;
    // SAFETY: the pointer is the caller's, and null or to a whole `tms`.
    unsafe {
        next!(times(used) -> c_long);
        if let Some(used) = used.as_mut() {
            *used = used.map(to_solver);
        }
    }
    now(c::MONOTONIC) / TICK
}

//! Sleeps, and waits that have a timeout. Each lasts as long on the solver's clock as was asked.

use core::ptr::null;

use crate::c::{self, ClockId, Nanos, Timespec, Timeval, c_int, c_long, c_uint, c_void, next};
use crate::state::{self, to_real, to_solver};
use crate::{cpu, readings};

/// What becomes of a wait that runs out before the CPU clock has reached its deadline.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It goes on while other threads work.
    Sleep,
    /// It goes on.
    Repeated,
    /// It ends, since a second call could miss what it waits for. Runtimes then look at the clock.
    Once,
}

/// Waits for `span` on the solver's clock. `call` waits for a real time, and says whether that ran
/// out.
fn wait<T>(span: Nanos, kind: Kind, mut call: impl FnMut(Nanos) -> (T, bool)) -> T {
    let mut left = to_real(span);
    if left == 0 || !state::counts_cpu() {
        return call(left).0;
    }
    let others_cpu = || c::real_now(c::PROCESS_CPU) - c::real_now(c::THREAD_CPU);
    let deadline = cpu::elapsed() + left;
    cpu::is_idle();
    loop {
        let before = others_cpu();
        let (result, has_run_out) = call(left);
        let round = left;
        left = deadline - cpu::elapsed();
        if !has_run_out || left <= 0 {
            return result;
        } else if kind == Kind::Sleep {
            if others_cpu() - before < (round / 50).max(10 * c::MICROSECOND) {
                return result;
            }
        } else if cpu::is_idle() {
            // Or a caller that waits until its clock says so would wait for ever.
            cpu::skip_to(deadline);
            return result;
        } else if kind == Kind::Once {
            return result;
        }
    }
}

/// As [`wait`], for a call that takes a deadline on `clock`, or on one that it does not name.
fn wait_until<T>(
    clock: Option<ClockId>,
    deadline: Option<&Timespec>,
    kind: Kind,
    mut call: impl FnMut(Option<&Timespec>) -> (T, bool),
) -> T {
    let nanos = deadline.and_then(Timespec::checked).filter(|_| clock.is_none_or(state::is_wall));
    let Some(nanos) = nanos else { return call(deadline).0 };
    let clock = clock.unwrap_or(state::clock_of(nanos));
    wait(nanos - state::now(clock), kind, |left| {
        call(Some(&Timespec::of(c::real_now(clock) + left)))
    })
}

/// As [`wait`], for a call that takes a span.
fn wait_for<T>(
    span: Option<&Timespec>,
    kind: Kind,
    mut call: impl FnMut(Option<&Timespec>) -> (T, bool),
) -> T {
    match span.and_then(Timespec::checked) {
        Some(nanos) => wait(nanos, kind, |left| call(Some(&Timespec::of(left)))),
        None => call(span).0,
    }
}

/// As [`wait`], for a call that takes milliseconds and counts what is ready.
fn wait_for_millis(millis: c_int, mut call: impl FnMut(c_int) -> c_int) -> c_int {
    if millis <= 0 {
        return call(millis);
    }
    wait(Nanos::from(millis) * c::MILLISECOND, Kind::Repeated, |left| {
        let millis = (left + c::MILLISECOND - 1) / c::MILLISECOND;
        by_count(call(millis.min(c_int::MAX.into()) as c_int))
    })
}

// The three ways in which calls say that their time ran out.

fn by_count(ready: c_int) -> (c_int, bool) {
    (ready, ready == 0)
}

fn by_result(error: c_int) -> (c_int, bool) {
    (error, error == c::ETIMEDOUT)
}

fn by_errno<T: Copy + Into<c_long>>(result: T) -> (T, bool) {
    (result, result.into() < 0 && c::errno() == c::ETIMEDOUT)
}

/// The two times may be one and the same.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_nanosleep(
    clock: ClockId,
    flags: c_int,
    time: *const Timespec,
    rest: *mut Timespec,
) -> c_int {
    // SAFETY: the pointers are the caller's, and an interrupted call has filled in the rest.
    unsafe {
        let call = |time: Option<&Timespec>| {
            by_count(next!(clock_nanosleep(clock, flags, time, rest) -> c_int))
        };
        let time = time.as_ref().copied();
        if flags & c::TIMER_ABSTIME != 0 {
            return wait_until(Some(clock), time.as_ref(), Kind::Sleep, call);
        }
        let error = wait_for(time.as_ref(), Kind::Sleep, call);
        if let Some(rest) = rest.as_mut().filter(|_| error == c::EINTR) {
            *rest = Timespec::of(to_solver(rest.checked().unwrap_or(0)));
        }
        error
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nanosleep(span: *const Timespec, rest: *mut Timespec) -> c_int {
    // SAFETY: the pointers are the caller's.
    let error = unsafe { clock_nanosleep(c::MONOTONIC, 0, span, rest) };
    if error == 0 {
        return 0;
    }
    c::set_errno(error);
    -1
}

#[unsafe(no_mangle)]
extern "C" fn usleep(micros: c_uint) -> c_int {
    let span = Timespec::of(Nanos::from(micros) * c::MICROSECOND);
    // SAFETY: the pointer is to a whole `timespec`.
    unsafe { nanosleep(&span, core::ptr::null_mut()) }
}

#[unsafe(no_mangle)]
extern "C" fn sleep(seconds: c_uint) -> c_uint {
    let mut rest = Timespec::default();
    // SAFETY: both pointers are to a whole `timespec`.
    let result = unsafe { nanosleep(&Timespec::of(Nanos::from(seconds) * c::SECOND), &mut rest) };
    if result == 0 { 0 } else { (rest.nanos() / c::SECOND) as c_uint }
}

/// Defines a call that takes some objects, perhaps a clock, and a deadline.
macro_rules! with_deadline {
    ($name:ident($($object:ident),+ $(; $clock:ident)?), $kind:ident, $has_run_out:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            $($object: *mut c_void,)+
            $($clock: ClockId,)?
            deadline: Option<&Timespec>,
        ) -> c_int {
            wait_until(None$(.or(Some($clock)))?, deadline, Kind::$kind, |deadline| {
                // SAFETY: all but the deadline is the caller's.
                $has_run_out(unsafe { next!($name($($object,)+ $($clock,)? deadline) -> c_int) })
            })
        }
    };
}

with_deadline!(pthread_cond_timedwait(condition, mutex), Once, by_result);
with_deadline!(pthread_cond_clockwait(condition, mutex; clock), Once, by_result);
with_deadline!(pthread_mutex_timedlock(mutex), Repeated, by_result);
with_deadline!(pthread_mutex_clocklock(mutex; clock), Repeated, by_result);
with_deadline!(sem_timedwait(semaphore), Repeated, by_errno);
with_deadline!(sem_clockwait(semaphore; clock), Repeated, by_errno);

/// Rust and libstdc++ wait on futexes through this, and some builds read the clock through it.
/// On both processors a variadic call passes whole numbers as a plain one does.
#[unsafe(no_mangle)]
unsafe extern "C" fn syscall(
    number: c_long,
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> c_long {
    const COMMAND: usize = 0x7f;
    const WAIT: usize = 0;
    const WAIT_BITSET: usize = 9;
    // SAFETY: the arguments are the caller's, and the fourth of a futex's wait is a time or null.
    unsafe {
        let futex = |time: Option<&Timespec>| {
            let time = time.map_or(null(), |time| time as *const Timespec);
            by_errno(c::real_syscall(number, [a, b, c, time as usize, e, f]))
        };
        let time = || (d as *const Timespec).as_ref();
        match (number, b & COMMAND) {
            (c::SYS_CLOCK_GETTIME, _) => readings::clock_gettime(a as ClockId, b as *mut _).into(),
            (c::SYS_FUTEX, WAIT) => wait_for(time(), Kind::Repeated, futex),
            (c::SYS_FUTEX, WAIT_BITSET) => wait_until(None, time(), Kind::Repeated, futex),
            _ => c::real_syscall(number, [a, b, c, d, e, f]),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn poll(files: *mut c_void, count: usize, millis: c_int) -> c_int {
    // SAFETY: all but the time is the caller's.
    wait_for_millis(millis, |millis| unsafe { next!(poll(files, count, millis) -> c_int) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ppoll(
    files: *mut c_void,
    count: usize,
    span: Option<&Timespec>,
    mask: *const c_void,
) -> c_int {
    wait_for(span, Kind::Repeated, |span| {
        // SAFETY: all but the time is the caller's.
        by_count(unsafe { next!(ppoll(files, count, span, mask) -> c_int) })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn epoll_pwait(
    set: c_int,
    events: *mut c_void,
    room: c_int,
    millis: c_int,
    mask: *const c_void,
) -> c_int {
    wait_for_millis(millis, |millis| {
        // SAFETY: all but the time is the caller's.
        unsafe { next!(epoll_pwait(set, events, room, millis, mask) -> c_int) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn epoll_wait(
    set: c_int,
    events: *mut c_void,
    room: c_int,
    millis: c_int,
) -> c_int {
    // SAFETY: the arguments are the caller's, and no mask is needed.
    unsafe { epoll_pwait(set, events, room, millis, null()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn select(
    count: c_int,
    read: *mut c_void,
    write: *mut c_void,
    error: *mut c_void,
    span: Option<&mut Timeval>,
) -> c_int {
    // SAFETY: all but the time is the caller's.
    let call = |span: Option<&mut Timeval>| unsafe {
        next!(select(count, read, write, error, span) -> c_int)
    };
    let Some(nanos) = span.as_deref().and_then(Timeval::checked) else { return call(span) };
    let mut rest = Timeval::default();
    // With no files it is how some interpreters sleep.
    let ready = wait(nanos, if count == 0 { Kind::Sleep } else { Kind::Once }, |left| {
        rest = Timeval::of(left);
        by_count(call(Some(&mut rest)))
    });
    if let Some(span) = span {
        *span = Timeval::of(to_solver(rest.nanos()));
    }
    ready
}

//! The calls that only Linux has.

use std::os::fd::FromRawFd;
use std::ptr::null_mut;
use std::time::Duration;

use super::{OwnedFd, Pid};

/// A descriptor that becomes readable when `pid` ends.
pub fn exit_notice(pid: Pid) -> Option<OwnedFd> {
    // SAFETY: the call takes no pointer, and a result that is not negative is a new descriptor.
    unsafe {
        let fd = libc::syscall(libc::SYS_pidfd_open, pid, 0);
        (fd >= 0).then(|| OwnedFd::from_raw_fd(fd as i32))
    }
}

/// Sets whether descendants that lose their parent become children of our main thread.
pub fn adopt_orphans(adopt: bool) {
    // SAFETY: no memory is involved.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, libc::c_ulong::from(adopt)) };
}

pub fn children_of_this_thread() -> Vec<Pid> {
    let is_child = |&pid: &Pid| super::peek(pid, libc::__WNOTHREAD).is_some();
    if is_child(&0) { super::all_processes().filter(is_child).collect() } else { Vec::new() }
}

/// The processors that a thread may run on.
#[derive(Clone, Copy)]
pub struct Affinity(libc::cpu_set_t);

impl Affinity {
    pub fn of(thread: Pid) -> Option<Self> {
        // SAFETY: zeroes are an empty set, and the size given is the set's.
        unsafe {
            let mut set = std::mem::zeroed();
            (libc::sched_getaffinity(thread, size_of::<Self>(), &mut set) == 0).then_some(Self(set))
        }
    }

    pub fn apply(&self, thread: Pid) {
        // SAFETY: the size given is the set's.
        unsafe { libc::sched_setaffinity(thread, size_of::<Self>(), &self.0) };
    }

    /// The caller's present processor and a set of it alone, if it is in this set.
    pub fn narrowed_to_here(mut self) -> Option<(usize, Self)> {
        // SAFETY: the set is whole, and the processor's number is checked to lie within it.
        unsafe {
            let here = usize::try_from(libc::sched_getcpu()).ok()?;
            (here < libc::CPU_SETSIZE as usize && libc::CPU_ISSET(here, &self.0)).then(|| {
                libc::CPU_ZERO(&mut self.0);
                libc::CPU_SET(here, &mut self.0);
                (here, self)
            })
        }
    }
}

/// Until dropped, interrupts the thread that made it at a steady pace, so that no call there can
/// block for long.
pub struct Alarm(libc::timer_t);

impl Alarm {
    /// Nothing else here uses this signal, and by default it is ignored.
    const SIGNAL: libc::c_int = libc::SIGURG;

    pub fn every(period: Duration) -> Option<Self> {
        extern "C" fn ring(_: libc::c_int) {}
        // SAFETY: zeroes are valid for all these structures, each pointer is to a whole one, and
        // the handler does nothing.
        unsafe {
            // Without `SA_RESTART`, which `signal-hook` always sets, so that the call fails.
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = ring as *const () as libc::sighandler_t;
            libc::sigaddset(&mut action.sa_mask, Self::SIGNAL);
            let mut event: libc::sigevent = std::mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = Self::SIGNAL;
            event.sigev_notify_thread_id = libc::gettid();
            let mut timer = null_mut();
            // Whoever started the tester may have left the signal blocked.
            let is_made = libc::sigaction(Self::SIGNAL, &action, null_mut()) == 0
                && libc::pthread_sigmask(libc::SIG_UNBLOCK, &action.sa_mask, null_mut()) == 0
                && libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0;
            let alarm = is_made.then(|| Self(timer))?;
            let mut times: libc::itimerspec = std::mem::zeroed();
            times.it_value.tv_sec = period.as_secs() as _;
            times.it_value.tv_nsec = period.subsec_nanos() as _;
            times.it_interval = times.it_value;
            (libc::timer_settime(timer, 0, &times, null_mut()) == 0).then_some(alarm)
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        // SAFETY: the timer exists, and is not used again.
        unsafe { libc::timer_delete(self.0) };
    }
}

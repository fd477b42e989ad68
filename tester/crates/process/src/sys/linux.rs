//! The calls that only Linux has.

use std::ffi::CStr;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::ptr::null_mut;
use std::time::Duration;

use rustix::process::{self, PidfdFlags, Signal, WaitIdOptions};
use rustix::thread::{self, CpuSet};

use super::{Pid, has_proc};
use crate::sample;

/// A descriptor that becomes readable when `pid` ends.
pub fn exit_notice(pid: Pid) -> Option<OwnedFd> {
    process::pidfd_open(super::single(pid).filter(|_| has_proc())?, PidfdFlags::empty()).ok()
}

/// Sets whether descendants that lose their parent become children of our main thread.
pub fn adopt_orphans(adopt: bool) {
    let _ = process::set_child_subreaper((adopt && has_proc()).then(process::getpid));
}

/// Has the program killed when the thread that starts it ends.
pub fn die_with_parent(command: &mut Command) {
    let parent = process::getpid();
    let arrange = move || {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if process::getppid() == Some(parent) {
            Ok(())
        } else {
            Err(rustix::io::Errno::SRCH.into())
        }
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(arrange) };
}

/// Sets the name under which this process is listed.
pub fn rename(name: &CStr) {
    let _ = thread::set_name(name);
}

pub fn children_of_this_thread() -> Vec<Pid> {
    let this_thread = WaitIdOptions::from_bits_retain(libc::__WNOTHREAD as u32);
    let is_child = |&pid: &Pid| super::peek(pid, this_thread).is_some();
    if has_proc() && is_child(&0) {
        sample::ids("/proc").filter(is_child).collect()
    } else {
        Vec::new()
    }
}

/// The processors that a thread may run on.
#[derive(Clone, Copy, PartialEq)]
pub struct Affinity(CpuSet);

impl Affinity {
    pub fn of(id: Pid) -> Option<Self> {
        thread::sched_getaffinity(process::Pid::from_raw(id)).ok().filter(|_| has_proc()).map(Self)
    }

    pub fn apply(&self, id: Pid) {
        let _ = thread::sched_setaffinity(process::Pid::from_raw(id), &self.0);
    }

    /// The caller's present processor and a set of it alone, if it is in this set.
    pub fn narrowed_to_here(self) -> Option<(usize, Self)> {
        let here = thread::sched_getcpu();
        (here < CpuSet::MAX_CPU && self.0.is_set(here)).then(|| {
            let mut only_here = CpuSet::new();
            only_here.set(here);
            (here, Self(only_here))
        })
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

//! Signalling processes and waiting for them, by id.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

pub use rustix::process::Signal;
use rustix::process::{self, WaitId, WaitIdOptions};

use crate::ResourceUsage;

pub type Pid = i32;

/// The usage that `call` fills in. `rustix` has neither `getrusage` nor `wait4`.
fn usage_from(mut call: impl FnMut(&mut libc::rusage) -> libc::c_int) -> io::Result<ResourceUsage> {
    // SAFETY: zeroes are a valid `rusage`.
    let mut usage = unsafe { std::mem::zeroed() };
    while call(&mut usage) < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let span = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let unit = if cfg!(target_os = "macos") { 1024 } else { 1 };
    let cpu = span(usage.ru_utime) + span(usage.ru_stime);
    Ok(ResourceUsage { cpu, peak_kib: usage.ru_maxrss as u64 / unit })
}

pub fn usage_of(whom: libc::c_int) -> ResourceUsage {
    // SAFETY: the pointer is to a whole `rusage`.
    usage_from(|usage| unsafe { libc::getrusage(whom, usage) }).unwrap_or_default()
}

/// Waits for the child `pid` to end, and removes it.
pub fn reap(pid: Pid) -> io::Result<(ExitStatus, ResourceUsage)> {
    let mut status = 0;
    // SAFETY: both pointers are to whole values of the right types.
    let usage = usage_from(|usage| unsafe { libc::wait4(pid, &mut status, 0, usage) })?;
    Ok((ExitStatus::from_raw(status), usage))
}

/// Whether the child `pid` has ended, or `None` if it is no child of ours.
pub fn peek(pid: Pid, options: WaitIdOptions) -> Option<bool> {
    let options = options | WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = process::waitid(WaitId::Pid(process::Pid::from_raw(pid)?), options);
    Some(status.ok()?.is_some())
}

/// `pid`, unless it is a number that `kill` takes to mean many processes.
pub fn single(pid: Pid) -> Option<process::Pid> {
    (pid > 1).then(|| process::Pid::from_raw(pid))?
}

/// Signals one process.
pub fn signal(pid: Pid, signal: Signal) {
    let _ = single(pid).map(|pid| process::kill_process(pid, signal));
}

/// Signals every process of a group.
pub fn signal_group(group: Pid, signal: Signal) {
    let _ = single(group).map(|group| process::kill_process_group(group, signal));
}

/// The process group of `pid`, or -1. `rustix` cannot be used: kernel threads are in group 0.
pub fn group_of(pid: Pid) -> Pid {
    // SAFETY: no memory is involved.
    unsafe { libc::getpgid(pid) }
}

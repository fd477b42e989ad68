//! The system calls that every Unix has.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod platform;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::time::Duration;

pub use rustix::event::PollFlags;
use rustix::event::{PollFd, Timespec};
pub use rustix::process::Signal;
use rustix::process::{self, Resource, WaitId, WaitIdOptions};
use treant_core::model::Limits;

pub use self::platform::{
    Affinity, Alarm, adopt_orphans, children_of_this_thread, die_with_parent, exit_notice, rename,
};
pub use super::load::pressure;

pub type Pid = i32;

/// Stands for the caller where a thread is named.
pub const THIS_THREAD: Pid = 0;

/// Whether to use `/proc` and the calls that only Linux has. `TESTER_NO_PROC=1` turns them off, so
/// that the path which macOS takes can be tested on Linux.
pub fn has_proc() -> bool {
    static HAS_PROC: LazyLock<bool> =
        LazyLock::new(|| cfg!(target_os = "linux") && std::env::var_os("TESTER_NO_PROC").is_none());
    *HAS_PROC
}

/// What a process and the children that it waited for used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub peak_kib: u64,
}

/// The usage that `call` fills in. `rustix` has neither `getrusage` nor `wait4`.
fn usage_from(mut call: impl FnMut(&mut libc::rusage) -> libc::c_int) -> io::Result<Usage> {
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
    Ok(Usage { cpu, peak_kib: usage.ru_maxrss as u64 / unit })
}

fn usage_of(whom: libc::c_int) -> Usage {
    // SAFETY: the pointer is to a whole `rusage`.
    usage_from(|usage| unsafe { libc::getrusage(whom, usage) }).unwrap_or_default()
}

/// What this process has used.
pub fn own_usage() -> Usage {
    usage_of(libc::RUSAGE_SELF)
}

/// The processor time of this process and of the children that it has waited for.
pub fn family_cpu() -> Duration {
    own_usage().cpu + usage_of(libc::RUSAGE_CHILDREN).cpu
}

/// Waits for the child `pid` to end, and removes it.
pub fn reap(pid: Pid) -> io::Result<(ExitStatus, Usage)> {
    let mut status = 0;
    // SAFETY: both pointers are to whole values of the right types.
    let usage = usage_from(|usage| unsafe { libc::wait4(pid, &mut status, 0, usage) })?;
    Ok((ExitStatus::from_raw(status), usage))
}

/// Whether the child `pid` has ended, or `None` if it is no child of ours. 0 means any child.
fn peek(pid: Pid, options: WaitIdOptions) -> Option<bool> {
    let options = options | WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let child = process::Pid::from_raw(pid).map_or(WaitId::All, WaitId::Pid);
    process::waitid(child, options).ok().map(|status| status.is_some())
}

/// Whether the child has ended. It is left unreaped, so that its group's id cannot be reused.
pub fn has_ended(pid: Pid) -> bool {
    peek(pid, WaitIdOptions::empty()).unwrap_or(true)
}

/// `pid`, unless it is a number that `kill` takes to mean many processes.
fn single(pid: Pid) -> Option<process::Pid> {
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

/// A descriptor to wait for, if there is one, and the event that is awaited.
pub type Source<'a> = (Option<BorrowedFd<'a>>, PollFlags);

/// Waits until one of `sources` has its event or is closed, and says which are so. A signal ends
/// the wait.
pub fn poll(sources: &[Source<'_>], timeout: Duration) -> Vec<bool> {
    let present = sources.iter().filter_map(|&(fd, event)| Some((fd?, event)));
    let mut entries: Vec<_> =
        present.map(|(fd, event)| PollFd::from_borrowed_fd(fd, event)).collect();
    let _ = rustix::event::poll(&mut entries, Timespec::try_from(timeout).ok().as_ref());
    let mut ready = entries.iter().map(|entry| !entry.revents().is_empty());
    sources.iter().map(|(fd, _)| fd.is_some() && ready.next() == Some(true)).collect()
}

/// Sets whether reads and writes on our end of a pipe wait, or return at once.
pub fn set_blocking(pipe: &impl AsFd, blocks: bool) {
    let _ = rustix::io::ioctl_fionbio(pipe, !blocks);
}

/// The bytes that wait in a pipe, asked at either end.
pub fn unread_bytes(pipe: &impl AsFd) -> u64 {
    if cfg!(target_os = "linux") {
        rustix::io::ioctl_fionread(pipe).unwrap_or(0)
    } else {
        // On macOS that call counts nothing at the writing end.
        rustix::fs::fstat(pipe).map_or(0, |stat| stat.st_size as u64)
    }
}

/// Raises a limit of this process and its future children towards `wanted`.
fn raise(resource: Resource, wanted: u64) {
    let mut limit = process::getrlimit(resource);
    let allowed = wanted.min(limit.maximum.unwrap_or(u64::MAX));
    limit.current = limit.current.map(|current| current.max(allowed));
    let _ = process::setrlimit(resource, limit);
}

/// Lets this process open as many files as it may; macOS starts at 256, too few for many jobs.
pub fn raise_file_limit() {
    raise(Resource::Nofile, 10_240);
}

/// Gives the programs started from now on a stack as large as the memory limit, as AtCoder does.
pub fn allow_stack(limits: Limits) {
    // Each thread of a C++ program reserves as much, which fails beyond the machine's memory.
    const MAX_STACK_MIB: u64 = 4096;
    raise(Resource::Stack, limits.memory_mib.min(MAX_STACK_MIB) << 20);
}

/// Whether this process ignores `signal`, as it does SIGHUP under `nohup`.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

//! The calls that only Linux has.

pub mod clock;
pub mod pinning;
mod spawn;
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "../../unwatched.rs")]
pub mod watch;

use std::ffi::{CStr, c_long};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{self, PidfdFlags, Signal, WaitIdOptions};
use rustix::thread;

pub use self::spawn::spawn;
use super::calls::{self, Pid};
use super::{has_proc, sample};

/// Marks a [`call`] of our own. It is arbitrary, and too high to be half of an address.
const EXEMPT: u32 = 0x7472_6e74;

/// A descriptor that becomes readable when `pid` ends.
pub fn exit_notice(pid: Pid) -> Option<OwnedFd> {
    process::pidfd_open(calls::single(pid).filter(|_| has_proc())?, PidfdFlags::empty()).ok()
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
        let is_alive = process::getppid() == Some(parent);
        if is_alive { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(arrange) };
}

/// Sets the name under which this process is listed.
pub fn rename(name: &CStr) {
    let _ = thread::set_name(name);
}

pub fn children_of_this_thread() -> Vec<Pid> {
    if !has_proc() {
        return Vec::new();
    }
    if let Ok(list) = std::fs::read_to_string("/proc/thread-self/children") {
        return list.split_whitespace().flat_map(str::parse).collect();
    }
    // Not every kernel has that list.
    let this_thread = WaitIdOptions::from_bits_retain(libc::__WNOTHREAD as u32);
    sample::ids("/proc").filter(|&pid| calls::peek(pid, this_thread).is_some()).collect()
}

/// Makes a system call, which a watching thread's filter lets through if it `is_exempt`. Being held
/// up costs ten times as much as the call.
///
/// The arguments must be fit for the call.
unsafe fn call(number: c_long, [a, b, c, d]: [usize; 4], is_exempt: bool) -> c_long {
    // With the number in it, what is left in a register exempts no other call.
    let sixth = if is_exempt { u64::from(EXEMPT) << 32 | number as u64 } else { 0 };
    // SAFETY: the caller vouches for the arguments, and the kernel ignores the last two.
    unsafe { libc::syscall(number, a, b, c, d, 0usize, sixth as usize) }
}

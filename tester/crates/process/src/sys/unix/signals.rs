//! The signals that the tester gets, and those that end its children.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGILL, SIGINT, SIGKILL, SIGPIPE, SIGTERM, SIGXFSZ};
use signal_hook::flag;
use signal_hook::low_level::{self, signal_name};

use crate::Cause;

/// Has Ctrl-C, SIGTERM and SIGHUP set `requested`, and counts the `resumptions` after Ctrl-Z.
pub fn catch_interrupts(requested: &Arc<AtomicBool>, resumptions: &'static AtomicUsize) {
    // If a handler cannot be set, the signal simply keeps its usual effect.
    let _ = flag::register_conditional_shutdown(SIGINT, 130, requested.clone());
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        let _ = flag::register(signal, requested.clone());
    }
    // Passing a file size limit is then an error to report, as a full disk is.
    let _ = flag::register(SIGXFSZ, Arc::default());
    let count = || _ = resumptions.fetch_add(1, Ordering::Relaxed);
    // SAFETY: the handler only adds to an atomic.
    let _ = unsafe { low_level::register(SIGCONT, count) };
}

/// Whether this process ignores `signal`, as it does SIGHUP under `nohup`.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Why a program that ended so has failed.
pub fn describe_exit(status: ExitStatus) -> (Cause, String) {
    let code = status.code().unwrap_or_default();
    let signal = status.signal().unwrap_or(code - 128);
    let reason = match (status.signal(), signal_name(signal)) {
        (Some(_), name) => format!("killed by {} (signal {signal})", name.unwrap_or("a signal")),
        (None, Some(name)) => format!("exited with code {code}, as a shell does after {name}"),
        (None, None) => format!("exited with code {code}"),
    };
    let cause = match signal {
        SIGTERM | SIGKILL => Cause::Killed,
        SIGILL => Cause::IllegalInstruction,
        SIGPIPE => Cause::BrokenPipe,
        _ => Cause::Crashed,
    };
    (cause, reason)
}

/// Ignores Ctrl-C while it lives.
pub(super) struct IgnoreCtrlC(libc::sigaction);

impl IgnoreCtrlC {
    pub fn new() -> Self {
        // A child would inherit SIG_IGN, but not a handler.
        extern "C" fn do_nothing(_: libc::c_int) {}
        // SAFETY: zeroes are a valid `sigaction`, and both pointers are to whole ones.
        unsafe {
            let (mut ignore, mut former): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            ignore.sa_sigaction = do_nothing as extern "C" fn(libc::c_int) as libc::sighandler_t;
            ignore.sa_flags = libc::SA_RESTART;
            libc::sigaction(libc::SIGINT, &ignore, &mut former);
            Self(former)
        }
    }
}

impl Drop for IgnoreCtrlC {
    fn drop(&mut self) {
        // SAFETY: this is the action that the system gave us.
        unsafe { libc::sigaction(libc::SIGINT, &self.0, std::ptr::null_mut()) };
    }
}

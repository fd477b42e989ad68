//! Starting a child with less work than `Command` does.
//!
//! That copies the whole environment for each child, and glibc then makes two calls for each of 64
//! signals. Together they take a tenth of a quick case.

use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use crate::sys::system::calls::{self, Pid};
use crate::sys::system::guardian::{self, TAG_VARIABLE};
use crate::sys::system::{family, has_proc};
use crate::{Launch, clock};

/// Our handlers for these would act on our memory, which the child shares until it starts.
const HANDLED: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGCONT];

/// All that the child needs, since it may not allocate.
struct ChildSetup {
    arguments: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    folder: Option<CString>,
    streams: [c_int; 3],
    mask: libc::sigset_t,
    parent: libc::pid_t,
    is_announced: bool,
    error: c_int,
}

fn text(parts: &[&OsStr]) -> io::Result<CString> {
    Ok(CString::new(Vec::from_iter(parts.iter().map(|part| part.as_bytes())).join(&b'='))?)
}

/// If it `is_announced`, its observer has seen its folder and its program.
pub fn spawn(
    launch: &Launch,
    tag: &str,
    streams: [&File; 3],
    is_announced: bool,
) -> io::Result<Pid> {
    static OURS: LazyLock<Vec<(String, CString)>> = LazyLock::new(|| {
        let entry = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.to_string_lossy().into(), text(&[&name, &value]).ok()?))
        };
        std::env::vars_os().filter_map(entry).collect()
    });
    if !(launch.program.is_absolute() && guardian::pid().is_some() && has_proc()) {
        return family::spawn_plainly(launch, tag, streams);
    }
    let words = [launch.program.as_os_str()].into_iter().chain(launch.args.iter().map(|it| &**it));
    let words = words.map(|word| text(&[word])).collect::<io::Result<Vec<_>>>()?;
    let time_scale = launch.timing.time_scale.to_string();
    let given = [[TAG_VARIABLE, tag], [clock::VARIABLE, &time_scale]];
    let own = launch.env.iter().map(|(name, value)| [&**name, value]).chain(given);
    let own = own.map(|pair| text(&pair.map(OsStr::new))).collect::<io::Result<Vec<_>>>()?;
    let inherited = OURS.iter().filter(|(name, _)| {
        given.iter().all(|[given, _]| name != given)
            && !launch.env.contains_key(name)
            && !launch.unset.contains(name)
    });
    let variables = inherited.map(|(_, entry)| entry).chain(&own);
    let mut setup = ChildSetup {
        arguments: words.iter().map(|word| word.as_ptr()).chain([null()]).collect(),
        variables: variables.map(|entry| entry.as_ptr()).chain([null()]).collect(),
        folder: launch.folder.as_ref().map(|folder| text(&[folder.as_os_str()])).transpose()?,
        streams: streams.map(|stream| stream.as_raw_fd()),
        // SAFETY: zeroes are a valid set.
        mask: unsafe { std::mem::zeroed() },
        parent: std::process::id() as libc::pid_t,
        is_announced,
        error: 0,
    };
    let mut stack = MaybeUninit::<[u128; 2048]>::uninit();
    // SAFETY: this thread sleeps until the child has started its program or exited, so the setup
    // and the stack outlive their use. No handler runs in the child while it has our memory.
    let (pid, error) = unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut setup.mask);
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let pid =
            libc::clone(start, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut setup).cast());
        let error = io::Error::last_os_error();
        libc::pthread_sigmask(libc::SIG_SETMASK, &setup.mask, null_mut());
        (pid, error)
    };
    match setup.error {
        _ if pid < 0 => Err(error),
        0 => Ok(pid),
        code => calls::reap(pid).and(Err(io::Error::from_raw_os_error(code))),
    }
}

extern "C" fn start(setup: *mut c_void) -> c_int {
    // SAFETY: the pointer is to the setup above, and these are all plain system calls.
    unsafe {
        let setup = &mut *setup.cast::<ChildSetup>();
        for signal in HANDLED {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        // Rust's runtime ignores it, and a child would go on doing so.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let call = |number, arguments| super::call(number, arguments, setup.is_announced);
        let enter =
            |folder: &CString| call(libc::SYS_chdir, [folder.as_ptr() as usize, 0, 0, 0]) == 0;
        // Were we killed now, its `execve` would wait for ever on the listener that it shares.
        if libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == 0
            && libc::getppid() == setup.parent
            && libc::setpgid(0, 0) == 0
            && (0..).zip(setup.streams).all(|(place, stream)| libc::dup2(stream, place) >= 0)
            && setup.folder.as_ref().is_none_or(enter)
            && libc::pthread_sigmask(libc::SIG_SETMASK, &setup.mask, null_mut()) == 0
        {
            let lists = [&setup.arguments, &setup.variables].map(|list| list.as_ptr() as usize);
            call(libc::SYS_execve, [setup.arguments[0] as usize, lists[0], lists[1], 0]);
        }
        setup.error = *libc::__errno_location();
        libc::_exit(127)
    }
}

//! Starting a child with three given streams, in a process group of its own.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;

use super::sys::{self, Pid};
use super::{Launch, guardian};

/// `mark` is one more variable for it.
pub fn spawn(launch: &Launch, mark: [&str; 2], streams: [BorrowedFd<'_>; 3]) -> io::Result<Pid> {
    #[cfg(target_os = "linux")]
    if launch.program.is_absolute() && guardian::pid().is_some() && sys::has_proc() {
        return quick::spawn(launch, mark, streams);
    }
    let mut command = launch.command();
    let [input, output, errors] = streams.map(|stream| stream.try_clone_to_owned());
    command.stdin(input?).stdout(output?).stderr(errors?).env(mark[0], mark[1]).process_group(0);
    if guardian::pid().is_none() || super::watch::is_available() {
        sys::die_with_parent(&mut command);
    }
    Ok(command.spawn()?.id() as Pid)
}

/// `Command` copies the whole environment for each child, and glibc then makes two calls for each of
/// 64 signals. Together they take a tenth of a quick case, which is what watching it costs.
#[cfg(target_os = "linux")]
mod quick {
    use std::ffi::{CString, OsStr, c_char, c_int, c_void};
    use std::mem::MaybeUninit;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::ptr::{null, null_mut};
    use std::sync::LazyLock;

    use super::*;

    /// Our handlers for these would act on our memory, which the child shares until it starts.
    const HANDLED: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGCONT];

    /// All that the child needs, since it may not allocate.
    struct Plan {
        arguments: Vec<*const c_char>,
        variables: Vec<*const c_char>,
        folder: Option<CString>,
        streams: [c_int; 3],
        mask: libc::sigset_t,
        parent: libc::pid_t,
        error: c_int,
    }

    fn text(parts: &[&OsStr]) -> io::Result<CString> {
        Ok(CString::new(Vec::from_iter(parts.iter().map(|part| part.as_bytes())).join(&b'='))?)
    }

    pub fn spawn(
        launch: &Launch,
        mark: [&str; 2],
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<Pid> {
        static OURS: LazyLock<Vec<(String, CString)>> = LazyLock::new(|| {
            let entry = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
                Some((name.to_string_lossy().into(), text(&[&name, &value]).ok()?))
            };
            std::env::vars_os().filter_map(entry).collect()
        });
        let words =
            [launch.program.as_os_str()].into_iter().chain(launch.args.iter().map(|it| &**it));
        let words = words.map(|word| text(&[word])).collect::<io::Result<Vec<_>>>()?;
        let own = launch.env.iter().map(|(name, value)| [&**name, value]).chain([mark]);
        let own = own.map(|pair| text(&pair.map(OsStr::new))).collect::<io::Result<Vec<_>>>()?;
        let inherited = OURS.iter().filter(|(name, _)| {
            name != mark[0] && !launch.env.contains_key(name) && !launch.unset.contains(name)
        });
        let variables = inherited.map(|(_, entry)| entry).chain(&own);
        let mut plan = Plan {
            arguments: words.iter().map(|word| word.as_ptr()).chain([null()]).collect(),
            variables: variables.map(|entry| entry.as_ptr()).chain([null()]).collect(),
            folder: launch.folder.as_ref().map(|folder| text(&[folder.as_os_str()])).transpose()?,
            streams: streams.map(|stream| stream.as_raw_fd()),
            // SAFETY: zeroes are a valid set.
            mask: unsafe { std::mem::zeroed() },
            parent: std::process::id() as libc::pid_t,
            error: 0,
        };
        let mut stack = MaybeUninit::<[u128; 2048]>::uninit();
        // SAFETY: this thread sleeps until the child has started its program or exited, so the plan
        // and the stack outlive their use. No handler runs in the child while it has our memory.
        let (pid, error) = unsafe {
            let mut all = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut plan.mask);
            let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
            let pid =
                libc::clone(start, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut plan).cast());
            let error = io::Error::last_os_error();
            libc::pthread_sigmask(libc::SIG_SETMASK, &plan.mask, null_mut());
            (pid, error)
        };
        match plan.error {
            _ if pid < 0 => Err(error),
            0 => Ok(pid),
            code => sys::reap(pid).and(Err(io::Error::from_raw_os_error(code))),
        }
    }

    extern "C" fn start(plan: *mut c_void) -> c_int {
        // SAFETY: the pointer is to the plan above, and these are all plain system calls.
        unsafe {
            let plan = &mut *plan.cast::<Plan>();
            for signal in HANDLED {
                if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
            // Rust's runtime ignores it, and a child would go on doing so.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            // Were we killed now, its `execve` would wait for ever on the listener that it shares.
            if libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == 0
                && libc::getppid() == plan.parent
                && libc::setpgid(0, 0) == 0
                && (0..).zip(plan.streams).all(|(place, stream)| libc::dup2(stream, place) >= 0)
                && plan.folder.as_ref().is_none_or(|folder| libc::chdir(folder.as_ptr()) == 0)
                && libc::pthread_sigmask(libc::SIG_SETMASK, &plan.mask, null_mut()) == 0
            {
                libc::execve(plan.arguments[0], plan.arguments.as_ptr(), plan.variables.as_ptr());
            }
            plan.error = *libc::__errno_location();
            libc::_exit(127)
        }
    }
}

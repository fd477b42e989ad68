//! Every direct system call. What needs `/proc` or a pidfd gives nothing outside Linux.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod platform;

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

pub use libc::{POLLIN, POLLOUT, SIGKILL, SIGTERM};

pub use self::platform::{Affinity, Alarm, adopt_orphans, children_of_this_thread, exit_notice};

pub type Pid = libc::pid_t;

/// Stands for the caller where a thread is named.
pub const THIS_THREAD: Pid = 0;

/// What a process and the children that it waited for used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub peak_kib: u64,
}

impl From<libc::rusage> for Usage {
    fn from(usage: libc::rusage) -> Self {
        let span =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let unit = if cfg!(target_os = "macos") { 1024 } else { 1 };
        Usage {
            cpu: span(usage.ru_utime) + span(usage.ru_stime),
            peak_kib: usage.ru_maxrss as u64 / unit,
        }
    }
}

/// What this process has used.
pub fn own_usage() -> Usage {
    let mut usage = MaybeUninit::zeroed();
    // SAFETY: the pointer is to a whole `rusage`, for which zeroes are valid.
    unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init().into()
    }
}

/// Waits for the child `pid` to end, and removes it.
pub fn reap(pid: Pid) -> io::Result<(ExitStatus, Usage)> {
    let (mut status, mut usage) = (0, MaybeUninit::zeroed());
    // SAFETY: both pointers are to whole values of the right types.
    while unsafe { libc::wait4(pid, &mut status, 0, usage.as_mut_ptr()) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    // SAFETY: zeroes are a valid `rusage`.
    Ok((ExitStatus::from_raw(status), unsafe { usage.assume_init() }.into()))
}

/// Whether the child `pid` has ended, or `None` if it is no child of ours. 0 means any child.
fn peek(pid: Pid, flags: libc::c_int) -> Option<bool> {
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    let kind = if pid == 0 { libc::P_ALL } else { libc::P_PID };
    let flags = flags | libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: the pointer is to a whole `siginfo_t`, for which zeroes are valid.
    unsafe {
        let is_child = libc::waitid(kind, pid as libc::id_t, info.as_mut_ptr(), flags) == 0;
        is_child.then(|| info.assume_init().si_signo != 0)
    }
}

/// Whether the child has ended. It is left unreaped, so that its group's id cannot be reused.
pub fn has_ended(pid: Pid) -> bool {
    peek(pid, 0).unwrap_or(true)
}

/// Signals one process.
pub fn signal(pid: Pid, signal: libc::c_int) {
    if pid > 1 {
        // SAFETY: no memory is involved.
        unsafe { libc::kill(pid, signal) };
    }
}

/// Signals every process of a group.
pub fn signal_group(group: Pid, signal: libc::c_int) {
    if group > 1 {
        // SAFETY: no memory is involved.
        unsafe { libc::killpg(group, signal) };
    }
}

/// The process group of `pid`.
pub fn group_of(pid: Pid) -> Pid {
    // SAFETY: no memory is involved.
    unsafe { libc::getpgid(pid) }
}

/// Waits until one of `sources` is ready for its event, and says which are. A signal ends the wait.
pub fn poll<const COUNT: usize>(
    sources: [(Option<BorrowedFd<'_>>, libc::c_short); COUNT],
    timeout: Duration,
) -> [bool; COUNT] {
    let mut entries = sources.map(|(fd, events)| libc::pollfd {
        fd: fd.map_or(-1, |fd| fd.as_raw_fd()),
        events,
        revents: 0,
    });
    let millis = timeout.as_micros().div_ceil(1000).min(1000) as libc::c_int;
    // SAFETY: the pointer and the count describe `entries`.
    unsafe { libc::poll(entries.as_mut_ptr(), COUNT as libc::nfds_t, millis) };
    entries.map(|entry| entry.revents != 0)
}

/// Sets whether reads and writes on our end of a pipe wait, or return at once.
pub fn set_blocking(pipe: &impl AsFd, blocks: bool) {
    let flags = if blocks { 0 } else { libc::O_NONBLOCK };
    // SAFETY: the descriptor is open, and no memory is involved.
    unsafe { libc::fcntl(pipe.as_fd().as_raw_fd(), libc::F_SETFL, flags) };
}

/// The bytes that wait in a pipe.
pub fn unread_bytes(pipe: &impl AsFd) -> usize {
    let mut count: libc::c_int = 0;
    // SAFETY: the descriptor is open, and FIONREAD writes one `int`.
    unsafe { libc::ioctl(pipe.as_fd().as_raw_fd(), libc::FIONREAD, &mut count) };
    count as usize
}

/// Lets this process open as many files as it may; macOS starts at 256, too few for many jobs.
pub fn raise_file_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls take a pointer to a whole `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(10_240));
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}

/// Tasks that want a processor, other than our own threads, for each processor of the machine.
pub fn pressure() -> Option<f64> {
    // SAFETY: no memory is involved.
    let processors = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as f64;
    if let Ok(text) = std::fs::read_to_string("/proc/loadavg") {
        // The averages lag by a minute; this field is the count right now.
        let runnable: f64 = text.split([' ', '/']).nth(3)?.parse().ok()?;
        return Some((runnable - own_runnable_threads() as f64) / processors);
    }
    let mut average = 0.0;
    // SAFETY: the pointer is to the one value asked for.
    (unsafe { libc::getloadavg(&mut average, 1) } == 1).then_some(average / processors)
}

/// A judge that its own solver has just displaced is runnable, yet holds nobody up.
fn own_runnable_threads() -> usize {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let stats =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
    stats.filter(|stat| stat.contains(") R ")).count()
}

/// A live process, as `/proc` describes it.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub resident_kib: u64,
    pub peak_kib: u64,
    pub is_asleep: bool,
}

pub fn sample(pid: Pid) -> Option<Sample> {
    let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let field = |name| status.split_once(name)?.1.split_whitespace().next();
    Some(Sample {
        resident_kib: field("\nVmRSS:")?.parse().ok()?,
        peak_kib: field("\nVmHWM:")?.parse().ok()?,
        is_asleep: field("\nState:")? == "S",
    })
}

/// Every process on the machine.
pub fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

//! Preloading the clock's `library/` into a solver, and looking at its processes from outside.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::fs::MemfdFlags;
use treant_core::model::Clock;

use crate::sys::Process;
use crate::sys::system::calls::Pid;
use crate::sys::system::has_proc;
use crate::sys::system::sample::thread_states;
use crate::{Launch, files};

/// `library/`, compiled; empty on the systems that it is not written for.
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clock"));
/// What a process's map of its memory calls the library.
const NAME: &str = "treant-clock";
/// The library's factors are whole numbers with 40 binary places.
const ONE: f64 = (1u64 << 40) as f64;
/// The unit of the times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// `launch`, on a clock that starts now and is slowed by `time_scale`. `None` if there is no library.
pub fn preloaded(launch: &Launch, time_scale: f64) -> Option<Launch> {
    static LOADABLE: LazyLock<Option<(File, String)>> = LazyLock::new(library_in_memory);
    let (_, library) = LOADABLE.as_ref()?;
    let mut launch = launch.clone();
    // The user's own values come later. ASan would insist on being the first library.
    for (name, ours) in [("LD_PRELOAD", &**library), ("ASAN_OPTIONS", "verify_asan_link_order=0")] {
        let is_unset = launch.unset.extract_if(.., |it| it == name).count() > 0;
        let inherited = std::env::var(name).ok().filter(|_| !is_unset);
        let value = match launch.env.remove(name).or(inherited) {
            Some(theirs) => format!("{ours}:{theirs}"),
            None => ours.into(),
        };
        launch.env.insert(name.into(), value);
    }
    let is_cpu = u8::from(launch.timing.clock == Clock::Cpu);
    let [scale, rate] = [time_scale, time_scale.recip()].map(|it| (it * ONE).round() as i64);
    let start = read_clock(libc::CLOCK_MONOTONIC)?.as_nanos();
    launch.env.insert("TESTER_CLOCK".into(), format!("{is_cpu} {scale} {rate} {start}"));
    Some(launch)
}

/// A file with no name on any disk leaves nothing behind, and `/proc` is no program's input.
fn library_in_memory() -> Option<(File, String)> {
    if LIBRARY.is_empty() || !has_proc() {
        return None;
    }
    let mut file = File::from(rustix::fs::memfd_create(NAME, MemfdFlags::CLOEXEC).ok()?);
    file.write_all(LIBRARY).ok()?;
    let us = fs::read_link("/proc/self").ok()?;
    let path = format!("/proc/{}/fd/{}", us.display(), file.as_raw_fd());
    Some((file, path))
}

fn read_clock(clock: libc::clockid_t) -> Option<Duration> {
    // SAFETY: zeroes are a valid `timespec`, and the pointer is to a whole one.
    let time = unsafe {
        let mut time = std::mem::zeroed();
        (libc::clock_gettime(clock, &mut time) == 0).then_some(time)?
    };
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// One process of a child's tree, as it was at one moment.
pub struct Member {
    pid: Pid,
    parent: Pid,
    is_running: bool,
    /// The CPU time of the children that it has waited for.
    reaped: Duration,
}

/// The processes of its tree, as far as they have been found.
pub fn members(process: &Process<'_>) -> Vec<Member> {
    process.members.iter().filter_map(|&pid| Member::of(pid)).collect()
}

impl Member {
    fn of(pid: Pid) -> Option<Self> {
        let stat = read(pid, "stat")?;
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields = Vec::from_iter(after_name.split_whitespace());
        let ticks = |place: usize| fields.get(place)?.parse::<u32>().ok();
        Some(Self {
            pid,
            parent: fields.get(1)?.parse().ok()?,
            is_running: fields[0] == "R",
            reaped: TICK * (ticks(13)? + ticks(14)?),
        })
    }

    /// Its CPU time now, with that of the children that it had waited for. 0 once it has gone.
    pub fn cpu(&self) -> Duration {
        let mut clock = 0;
        // SAFETY: the pointer is to a whole id.
        let exists = unsafe { libc::clock_getcpuclockid(self.pid, &mut clock) } == 0;
        exists.then(|| read_clock(clock)).flatten().map_or(Duration::ZERO, |own| own + self.reaped)
    }

    /// Whether it only waits for another of `all`, as a shell does.
    pub fn is_wrapper(&self, all: &[Self]) -> bool {
        !self.is_running && all.iter().any(|other| other.parent == self.pid)
    }

    /// Whether each of its threads waits for something other than a core.
    pub fn is_asleep(&self) -> bool {
        !self.is_running && thread_states(self.pid).all(|state| state != b'R')
    }

    /// A link to the program that it runs, which can be opened while it lives.
    pub fn program(&self) -> PathBuf {
        format!("/proc/{}/exe", self.pid).into()
    }

    /// Whether it has loaded the library. `None` if it has no C library yet, which comes later.
    pub fn has_library(&self) -> Option<bool> {
        let maps = read(self.pid, "maps")?;
        let has = |name: &str| memchr::memmem::find(&maps, name.as_bytes()).is_some();
        // The list is cut short if the process ends meanwhile, and the stack is near its end.
        let is_telling = (has("/libc.so") || has("/libc-")) && has("[stack]");
        if has(NAME) { Some(true) } else { is_telling.then_some(false) }
    }
}

fn read(pid: Pid, name: &str) -> Option<Vec<u8>> {
    files::read_within(files::open(format!("/proc/{pid}/{name}").as_ref()).ok()?, 16).ok()
}

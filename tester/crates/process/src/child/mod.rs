//! One supervised process, in a process group of its own.
//!
//! The thread that talks to the child also watches it: each wait has a deadline or an alarm, so a
//! turn costs no hand-over between threads, and nothing that the child does can block us.

mod wait;

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use treant_core::model::Limits;

use self::wait::exchange;
pub use self::wait::{Readable, attend};
use super::pinning::Pinning;
use super::pipes::Pipes;
use super::sample::Group;
use super::stderr::Stderr;
use super::sys::{self, Pid, Signal};
use super::watch::Watched;
use super::{Ending, Launch, Stop, Supervisor};

/// How often memory and cancellation are checked.
const TICK: Duration = Duration::from_millis(25);
/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(100);

/// Where a child's standard input comes from.
pub enum Input {
    /// From [`Child::send`].
    Pipe,
    File(File),
    Nothing,
}

/// What came of waiting for output.
#[derive(Debug, PartialEq, Eq)]
pub enum Reading<'a> {
    /// A whole line, without its line feed.
    Line(&'a [u8]),
    /// No more will come. These bytes followed the last line feed.
    End(&'a [u8]),
    /// The output has passed its limit.
    TooLong,
}

/// A running process. Dropping it kills it.
pub struct Child<'a> {
    supervisor: &'a Supervisor,
    group: Group,
    limits: Limits,
    pipes: Pipes,
    /// Output before `handed_out` has been returned; from there to `searched` it has no line feed.
    handed_out: usize,
    searched: usize,
    exit_notice: Option<OwnedFd>,
    started: Instant,
    next_tick: Instant,
    ticks: u32,
    sampled_kib: Option<u64>,
    ended: Option<Instant>,
    stop: Option<Stop>,
    is_reaped: bool,
    _watched: Option<Watched>,
}

impl<'a> Child<'a> {
    pub fn spawn(
        supervisor: &'a Supervisor,
        launch: &Launch,
        input: Input,
        limits: Limits,
    ) -> Result<Self> {
        static NOTHING: LazyLock<Option<File>> = LazyLock::new(|| File::open("/dev/null").ok());
        let stdin = match &input {
            Input::Pipe => None,
            Input::File(file) => Some(file.as_fd()),
            Input::Nothing => Some(NOTHING.as_ref().context("cannot open /dev/null")?.as_fd()),
        };
        Self::spawn_on(supervisor, launch, [stdin, None], limits)
    }

    /// As [`Child::spawn`], with this input and output. `None` is a pipe to us.
    pub fn spawn_on(
        supervisor: &'a Supervisor,
        launch: &Launch,
        [stdin, stdout]: [Option<BorrowedFd<'_>>; 2],
        limits: Limits,
    ) -> Result<Self> {
        let our_stderr = std::io::stderr();
        let given = [stdin, stdout, launch.shares_stderr.then(|| our_stderr.as_fd())];
        // Their end, and ours.
        let mut ends: [Option<(OwnedFd, OwnedFd)>; 3] = Default::default();
        for place in (0..3).filter(|&place| given[place].is_none()) {
            let (reader, writer) = std::io::pipe()?;
            let (reader, writer) = (reader.into(), writer.into());
            ends[place] = Some(if place == 0 { (reader, writer) } else { (writer, reader) });
        }
        let streams = std::array::from_fn(|place| match &ends[place] {
            Some((theirs, _)) => theirs.as_fd(),
            None => given[place].expect("a stream is given or piped"),
        });
        let mut watched = launch.observer.as_ref().and_then(Watched::expect);
        let started = Instant::now();
        let pid = supervisor.spawn(launch, streams).with_context(|| {
            let program = launch.without_private(launch.program.as_os_str().as_encoded_bytes());
            format!("cannot start {}", String::from_utf8_lossy(&program))
        })?;
        watched.iter_mut().for_each(|watched| watched.started(pid));
        Ok(Self {
            supervisor,
            group: Group::of(pid),
            limits,
            pipes: Pipes::of(ends.map(|ends| Some(ends?.1)), Stderr::new(launch)),
            handed_out: 0,
            searched: 0,
            exit_notice: sys::exit_notice(pid),
            started,
            next_tick: started + TICK,
            ticks: 0,
            sampled_kib: None,
            ended: None,
            stop: None,
            is_reaped: false,
            _watched: watched,
        })
    }

    /// Sends input, without ever waiting for the child to read it.
    pub fn send(&mut self, bytes: &[u8]) {
        self.pipes.send(bytes);
    }

    /// Sends the last of the input, and closes it.
    pub fn send_last(&mut self, bytes: &[u8]) {
        // The child is likely to exit on reading this, and `/proc` then forgets its peak.
        self.sample_memory();
        self.pipes.send(bytes);
        self.pipes.close_input();
    }

    /// Waits for the next line, of an output that may be `limit` bytes in all.
    pub fn read_line(&mut self, limit: usize, pinning: &mut Pinning) -> Reading<'_> {
        let start = self.handed_out;
        loop {
            let output = &self.pipes.output;
            if let Some(offset) = output[self.searched..].iter().position(|&byte| byte == b'\n') {
                self.searched += offset + 1;
                self.handed_out = self.searched;
                return Reading::Line(&self.pipes.output[start..self.handed_out - 1]);
            }
            self.searched = output.len();
            if output.len() > limit {
                return Reading::TooLong;
            }
            if self.stop.is_some() || !self.pipes.is_output_open() {
                self.handed_out = self.searched;
                return Reading::End(&self.pipes.output[start..]);
            }
            if !self.wait(pinning.alarm()) {
                pinning.check_pace();
            }
        }
    }

    /// Keeps all output until the child ends or breaks a limit. Dismisses it once the output has
    /// passed `limit` bytes.
    pub fn collect(mut self, limit: usize) -> Result<Ending> {
        while !self.is_over() {
            self.wait(None);
            self.limit_output(limit);
        }
        self.handed_out = self.pipes.output.len();
        self.finish()
    }

    /// Dismisses the child if its output has passed `limit` bytes.
    pub fn limit_output(&mut self, limit: usize) {
        if self.pipes.output.len() > limit && self.ended.is_none() {
            self.dismiss();
        }
    }

    /// The whole lines of standard error and of output that have come since the places in `seen`,
    /// which move past them.
    pub fn written_since(&self, seen: &mut [usize; 2]) -> [&[u8]; 2] {
        let Pipes { errors, output, .. } = &self.pipes;
        let mut streams = [errors.since(&mut seen[0]), &output[seen[1]..]];
        for (stream, seen) in streams.iter_mut().zip(seen) {
            *stream =
                &stream[..stream.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
            *seen += stream.len();
        }
        streams
    }

    /// Whether the child has ended or must be ended.
    pub fn is_over(&self) -> bool {
        self.ended.is_some() || self.stop.is_some()
    }

    /// The id of the process and of its group.
    pub fn pid(&self) -> Pid {
        self.group.leader
    }

    /// Whether every process of the group is waiting for something.
    pub fn is_asleep(&mut self) -> bool {
        self.group.is_asleep()
    }

    /// Records a late child as starved if it is asleep and `has_nothing_to_read`.
    pub fn explain_lateness(&mut self, has_nothing_to_read: impl FnOnce() -> bool) {
        if let Some(Stop::Time { starved }) = &mut self.stop {
            *starved = self.group.is_asleep() && has_nothing_to_read();
        }
    }

    /// Ends a child whose answer is already known to be wrong.
    pub fn dismiss(&mut self) {
        self.stop.get_or_insert(Stop::Dismissed);
    }

    /// Waits for the child to end or break a limit, and removes its whole group. The output that
    /// [`Child::read_line`] has not returned is thrown away.
    pub fn finish(mut self) -> Result<Ending> {
        self.pipes.close_input();
        while !self.is_over() {
            self.pipes.output.truncate(self.handed_out);
            self.wait(None);
        }
        let wall = self.ended.unwrap_or_else(Instant::now) - self.started;
        if matches!(self.stop, Some(Stop::Time { .. } | Stop::Cancelled)) {
            sys::signal_group(self.pid(), Signal::TERM);
            let asked = Instant::now();
            while self.ended.is_none() && asked.elapsed() < GRACE {
                self.pipes.output.truncate(self.handed_out);
                exchange(&mut [&mut self], &[], TICK);
            }
        }
        let (status, usage) = self.kill_and_reap().context("cannot wait for a process")?;
        self.pipes.drain();
        self.pipes.output.truncate(self.handed_out);
        // Linux starts a child's peak at its parent's, so a figure that low is only an upper bound.
        let is_inherited =
            cfg!(target_os = "linux") && usage.peak_kib <= sys::own_usage().peak_kib + 1024;
        let memory_kib = if is_inherited {
            self.sampled_kib.unwrap_or(usage.peak_kib.min(self.limits.memory_kib()))
        } else {
            usage.peak_kib.max(self.sampled_kib.unwrap_or(0))
        };
        let stdout = std::mem::take(&mut self.pipes.output);
        let (stderr, data) = self.pipes.errors.finish();
        Ok(Ending {
            status,
            stop: self.stop,
            wall,
            cpu: usage.cpu,
            memory_kib,
            stdout,
            stderr,
            data,
        })
    }

    fn kill_and_reap(&mut self) -> std::io::Result<(std::process::ExitStatus, sys::Usage)> {
        // The leader may have moved to another group.
        sys::signal(self.pid(), Signal::KILL);
        sys::signal_group(self.pid(), Signal::KILL);
        self.supervisor.release(self.pid());
        self.is_reaped = true;
        sys::reap(self.pid())
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.kill_and_reap();
        }
    }
}

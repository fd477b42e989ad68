//! One supervised process, in a process group of its own.
//!
//! The thread that talks to the child also watches it: each wait has a deadline or an alarm, so a
//! turn costs no hand-over between threads, and nothing that the child does can block us.

use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::pinning::Pinning;
use super::pipes::Pipes;
use super::sys::{self, Alarm, Pid};
use super::{Ending, Launch, Stop, Supervisor};
use crate::model::Limits;

/// How often memory and cancellation are checked.
const TICK: Duration = Duration::from_millis(25);
/// Finding a group's members means listing every process, so it is done once in this many ticks.
const TICKS_PER_CENSUS: u32 = 4;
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
    pid: Pid,
    limits: Limits,
    pipes: Pipes,
    /// Output before `handed_out` has been returned; from there to `searched` it has no line feed.
    handed_out: usize,
    searched: usize,
    exit_notice: Option<OwnedFd>,
    started: Instant,
    next_tick: Instant,
    ticks: u32,
    members: Vec<Pid>,
    sampled_kib: Option<u64>,
    ended: Option<Instant>,
    stop: Option<Stop>,
    is_reaped: bool,
}

impl<'a> Child<'a> {
    pub fn spawn(
        supervisor: &'a Supervisor,
        launch: &Launch,
        input: Input,
        limits: Limits,
    ) -> Result<Self> {
        let stdin = match input {
            Input::Pipe => Stdio::piped(),
            Input::File(file) => file.into(),
            Input::Nothing => Stdio::null(),
        };
        let stderr = if launch.shares_stderr { Stdio::inherit() } else { Stdio::piped() };
        Self::spawn_on(supervisor, launch, [stdin, Stdio::piped(), stderr], limits)
    }

    /// As [`Child::spawn`], with these three streams. Only the piped ones are collected.
    pub fn spawn_on(
        supervisor: &'a Supervisor,
        launch: &Launch,
        [stdin, stdout, stderr]: [Stdio; 3],
        limits: Limits,
    ) -> Result<Self> {
        let mut command = launch.command();
        command.process_group(0).stdin(stdin).stdout(stdout).stderr(stderr);
        let started = Instant::now();
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", launch.program.display()))?;
        let pid = child.id() as Pid;
        supervisor.register(pid);
        Ok(Self {
            supervisor,
            pid,
            limits,
            pipes: Pipes::of(&mut child),
            handed_out: 0,
            searched: 0,
            exit_notice: sys::exit_notice(pid),
            started,
            next_tick: started + TICK,
            ticks: 0,
            members: vec![pid],
            sampled_kib: None,
            ended: None,
            stop: None,
            is_reaped: false,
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

    /// Keeps all output until the child ends or breaks a limit. Dismisses it once `is_unwanted`, or
    /// once the output has passed `limit` bytes.
    pub fn collect(&mut self, limit: usize, is_unwanted: impl Fn() -> bool) {
        while self.ended.is_none() && self.stop.is_none() {
            if self.pipes.output.len() > limit || is_unwanted() {
                self.dismiss();
            } else {
                self.wait(None);
            }
        }
        self.handed_out = self.pipes.output.len();
        self.searched = self.handed_out;
    }

    /// The id of the process and of its group.
    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// Whether every process of the group is waiting for something.
    pub fn is_asleep(&self) -> bool {
        self.members.iter().all(|&pid| sys::sample(pid).is_none_or(|sample| sample.is_asleep))
    }

    /// Ends a child whose answer is already known to be wrong.
    pub fn dismiss(&mut self) {
        self.stop.get_or_insert(Stop::Dismissed);
    }

    /// Waits for the child to end or break a limit, and removes its whole group. The output that
    /// [`Child::read_line`] has not returned is thrown away.
    pub fn finish(mut self) -> Result<Ending> {
        self.pipes.close_input();
        while self.ended.is_none() && self.stop.is_none() {
            self.pipes.output.truncate(self.handed_out);
            self.wait(None);
        }
        let wall = self.ended.unwrap_or_else(Instant::now) - self.started;
        if matches!(self.stop, Some(Stop::Time { .. } | Stop::Cancelled)) {
            sys::signal_group(self.pid, sys::SIGTERM);
            let asked = Instant::now();
            while self.ended.is_none() && asked.elapsed() < GRACE {
                self.pipes.output.truncate(self.handed_out);
                self.exchange(TICK);
            }
        }
        let (status, usage) = self.kill_and_reap().context("cannot wait for a process")?;
        self.pipes.drain();
        self.pipes.output.truncate(self.handed_out);
        // Linux starts a child's peak at its parent's, so a figure that low is only an upper bound.
        let memory_kib = if usage.peak_kib <= sys::own_usage().peak_kib + 1024 {
            self.sampled_kib.unwrap_or(usage.peak_kib.min(self.limits.memory_kib()))
        } else {
            usage.peak_kib.max(self.sampled_kib.unwrap_or(0))
        };
        let stdout = std::mem::take(&mut self.pipes.output);
        let stderr = std::mem::take(&mut self.pipes.errors).into_bytes();
        Ok(Ending { status, stop: self.stop, wall, cpu: usage.cpu, memory_kib, stdout, stderr })
    }

    /// Waits for anything to happen, and enforces the limits. Says whether a plain `read`, which
    /// an `alarm` makes safe, brought output.
    fn wait(&mut self, alarm: Option<&Alarm>) -> bool {
        let (now, deadline) = (Instant::now(), self.started + self.limits.time);
        if now >= self.next_tick {
            self.next_tick = now + TICK;
            self.tick();
        }
        if now >= deadline && self.stop.is_none() {
            let starved = self.pipes.is_input_drained() && self.is_asleep();
            self.stop = Some(Stop::Time { starved });
        }
        match alarm.filter(|_| self.pipes.is_only_output_due()) {
            _ if self.stop.is_some() => {}
            Some(alarm) if self.pipes.await_output(alarm) => return true,
            Some(_) => self.exchange(Duration::ZERO),
            None => self.exchange(TICK.min(deadline - now)),
        }
        false
    }

    fn exchange(&mut self, timeout: Duration) {
        let has_ended = match &self.exit_notice {
            Some(notice) => self.pipes.exchange(Some(notice.as_fd()), timeout),
            None => {
                let is_leaving = !self.pipes.is_output_open();
                self.pipes
                    .exchange(None, if is_leaving { Duration::from_millis(1) } else { timeout });
                sys::has_ended(self.pid)
            }
        };
        if has_ended {
            self.ended = Some(Instant::now());
            self.pipes.drain();
        }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_CENSUS) {
            let others = sys::all_processes()
                .filter(|&pid| pid != self.pid && sys::group_of(pid) == self.pid);
            self.members = others.chain([self.pid]).collect();
        }
        self.sample_memory();
        if self.supervisor.is_cancelled() {
            self.stop = Some(Stop::Cancelled);
        } else if self.sampled_kib > Some(self.limits.memory_kib()) {
            self.stop = Some(Stop::Memory);
        }
    }

    fn sample_memory(&mut self) {
        let mut together = 0;
        for sample in self.members.iter().filter_map(|&pid| sys::sample(pid)) {
            together += sample.resident_kib;
            self.sampled_kib = self.sampled_kib.max(Some(sample.peak_kib.max(together)));
        }
    }

    fn kill_and_reap(&mut self) -> std::io::Result<(std::process::ExitStatus, sys::Usage)> {
        // The leader may have moved to another group.
        sys::signal(self.pid, sys::SIGKILL);
        sys::signal_group(self.pid, sys::SIGKILL);
        self.supervisor.release(self.pid);
        self.is_reaped = true;
        sys::reap(self.pid)
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.kill_and_reap();
        }
    }
}

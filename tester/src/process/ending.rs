//! How a process ended, and the verdict that follows from that alone.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::model::{Limits, Verdict};

/// Why the tester ended a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Time ran out. `starved` says that it had read all its input and slept without answering.
    Time {
        starved: bool,
    },
    Memory,
    /// Its answer was already wrong.
    Dismissed,
    /// The batch is ending; the case has no result.
    Cancelled,
}

/// A verdict other than `AC`, and its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub verdict: Verdict,
    pub reason: String,
}

impl Failure {
    pub fn wrong(reason: impl ToString) -> Self {
        Self { verdict: Verdict::WrongAnswer, reason: reason.to_string() }
    }
}

/// All that is known of a process that has ended.
#[derive(Clone, Debug)]
pub struct Ending {
    pub status: ExitStatus,
    pub stop: Option<Stop>,
    pub wall: Duration,
    pub cpu: Duration,
    pub memory_kib: u64,
    /// Standard output, as far as it was asked for.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Ending {
    /// What was wrong with the process, whatever it answered.
    pub fn failure(&self, limits: Limits) -> Option<Failure> {
        let late = format!("still running at the time limit of {} s", limits.time.as_secs_f64());
        let (verdict, reason) = match self.stop {
            _ if self.memory_kib > limits.memory_kib() => (
                Verdict::MemoryLimit,
                format!("passed the memory limit of {} MiB", limits.memory_mib),
            ),
            Some(Stop::Time { starved: true }) => (
                Verdict::TimeLimit,
                format!("{late}, idle with all input read: does it flush after each line?"),
            ),
            Some(Stop::Time { .. }) => (Verdict::TimeLimit, late),
            Some(_) => return None,
            None if self.wall > limits.time => (Verdict::TimeLimit, late),
            None if self.status.success() => return None,
            None => (Verdict::RuntimeError, describe(self.status)),
        };
        Some(Failure { verdict, reason })
    }
}

fn describe(status: ExitStatus) -> String {
    let name = signal_hook::low_level::signal_name;
    match (status.signal(), status.code().unwrap_or_default()) {
        (Some(signal), _) => {
            format!("killed by {} (signal {signal})", name(signal).unwrap_or("a signal"))
        }
        (None, code) => match name(code - 128) {
            Some(signal) => format!("exited with code {code}, as a shell does after {signal}"),
            None => format!("exited with code {code}"),
        },
    }
}

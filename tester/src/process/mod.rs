//! Running other people's programs safely: under limits, and with nothing left behind.

mod child;
mod ending;
pub mod guardian;
pub mod interrupt;
mod pinning;
mod pipes;
mod supervisor;
pub mod sys;
mod tail;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

pub use self::child::{Child, Input, Reading};
pub use self::ending::{Ending, Failure, Stop};
pub use self::pinning::Pinning;
pub use self::supervisor::Supervisor;
pub use self::tail::{Tail, printable};

/// A program and how to call it. No part of it passes through a shell.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, String>,
    /// The working folder, if not the current one.
    pub folder: Option<PathBuf>,
    /// Whether standard error goes to ours instead of being kept.
    pub shares_stderr: bool,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(&self.env);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

/// What one case may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall time.
    pub time: Duration,
    /// Resident memory, of all the solver's processes together.
    pub memory_mib: u64,
}

impl Limits {
    /// AHC054's, and AtCoder's usual ones.
    pub const CONTEST: Limits = Limits { time: Duration::from_secs(2), memory_mib: 1024 };
    /// The longest time limit: a day.
    pub const MAX_TIME: Duration = Duration::from_secs(86_400);

    pub fn memory_kib(self) -> u64 {
        self.memory_mib.saturating_mul(1024)
    }

    /// Checks a time limit given in seconds.
    pub fn time_from(seconds: f64) -> anyhow::Result<Duration> {
        let time = Duration::try_from_secs_f64(seconds).ok();
        let time = time.filter(|time| (Duration::from_millis(1)..=Self::MAX_TIME).contains(time));
        time.ok_or_else(|| anyhow::anyhow!("a time limit must be from 0.001 to 86400 seconds"))
    }
}

/// Words as one line that a POSIX shell splits back into the same words.
pub fn quote<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted = words.into_iter().map(|word| {
        let word = word.as_ref();
        shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), String::from)
    });
    quoted.collect::<Vec<_>>().join(" ")
}

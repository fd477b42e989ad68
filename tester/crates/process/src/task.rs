//! Builds, generators and other programs that run once, under the same supervision as a solver.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use treant_core::model::Limits;
use treant_core::text::{printable, quote};

use super::{Child, Ending, Input, Launch, Supervisor, attend, explain, interrupt, sys};

/// A task that takes longer than this has its output shown.
const SLOW: Duration = Duration::from_secs(2);
const MAX_OUTPUT_MIB: usize = 256;
const KEPT_STDERR_KIB: usize = 1024;
/// macOS scans a new program for up to 0.35 s before it runs.
const FIRST_LAUNCH: Duration = Duration::from_secs(1);

/// A program to run to its end, from any thread. It stops on Ctrl-C, and dies with the tester.
pub struct Task<'a> {
    launch: Launch,
    limits: Limits,
    input: Input,
    show: Option<&'a dyn Fn(&str)>,
    shows_stdout: bool,
}

/// The error of a task that started, and did not end well.
#[derive(Debug, thiserror::Error)]
#[error("{headline} ({reason}){}", explain::excerpt(.output))]
pub struct Failed {
    headline: String,
    reason: String,
    /// Its standard error, then its standard output.
    pub output: String,
}

impl<'a> Task<'a> {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: Launch { stderr_kib: Some(KEPT_STDERR_KIB), ..launch.clone() },
            limits: Limits { time: Limits::MAX_TIME, memory_mib: u64::MAX },
            input: Input::Nothing,
            show: None,
            shows_stdout: true,
        }
    }

    pub fn time_limit(mut self, time: Duration) -> Self {
        self.limits.time = time.min(Limits::MAX_TIME);
        self
    }

    pub fn input(self, file: File) -> Self {
        Self { input: Input::File(file), ..self }
    }

    /// If the task proves slow, `show` gets each line of its output, fit for a terminal.
    pub fn show(self, show: &'a dyn Fn(&str)) -> Self {
        Self { show: Some(show), ..self }
    }

    /// Keeps standard output, which is data for the caller, out of what is shown and of [`Failed`].
    pub fn show_only_stderr(self) -> Self {
        Self { shows_stdout: false, ..self }
    }

    /// How the program ended. It is an error only if it cannot start, or the user interrupts.
    pub fn run(self) -> Result<Ending> {
        interrupt::check()?;
        sys::start_guardian();
        let supervisor = Supervisor::on_any_thread();
        let mut child = Child::spawn(&supervisor, &self.launch, self.input, self.limits)?;
        let started = Instant::now();
        let mut shown = [0, 0];
        while !child.is_over() {
            attend(&mut [&mut child], &[], Duration::MAX);
            child.limit_output(MAX_OUTPUT_MIB << 20);
            if let Some(show) = self.show.filter(|_| started.elapsed() >= SLOW) {
                let streams = child.written_since(&mut shown);
                for stream in &streams[..1 + usize::from(self.shows_stdout)] {
                    String::from_utf8_lossy(stream).lines().for_each(|line| show(&printable(line)));
                }
            }
        }
        let ending = child.collect(MAX_OUTPUT_MIB << 20)?;
        interrupt::check()?;
        Ok(ending)
    }

    /// As [`Task::run`], but any bad ending is a [`Failed`] that begins with `headline`.
    pub fn succeed(self, headline: impl ToString) -> Result<Ending> {
        let Self { limits, shows_stdout, .. } = self;
        let ending = self.run()?;
        let reason = match ending.failure(limits) {
            Some(failure) => failure.reason,
            None if ending.stop.is_some() => format!("its output passed {MAX_OUTPUT_MIB} MiB"),
            None => return Ok(ending),
        };
        let stdout = if shows_stdout { &ending.stdout[..] } else { &[] };
        let output = String::from_utf8_lossy(&[&ending.stderr, stdout].concat()).into_owned();
        Err(Failed { headline: headline.to_string(), reason, output }.into())
    }
}

/// A build command, to run in `folder`.
pub fn build_launch(words: &[String], folder: &Path) -> Launch {
    Launch {
        program: words[0].as_str().into(),
        args: words[1..].iter().map(Into::into).collect(),
        // Run commands name `target/…`, and an old revision must not build over the user's binaries.
        env: [("CARGO_TARGET_DIR".into(), "target".into())].into(),
        folder: Some(folder.into()),
        ..Launch::default()
    }
}

/// Runs a build command in `folder`. `show` gets its output if it is slow.
pub fn build_showing(words: &[String], folder: &Path, show: &dyn Fn(&str)) -> Result<()> {
    let task = Task::new(&build_launch(words, folder)).show(show);
    task.succeed(format_args!("the build `{}` failed", quote(words))).map(drop)
}

/// Starts a fresh copy of a program once, with no input, so that the system's scan of it does not
/// fall on the first case's clock.
pub fn warm_up(launch: &Launch) {
    if sys::scans_new_programs() {
        sys::start_guardian();
        let supervisor = Supervisor::on_any_thread();
        let quiet = Launch { stderr_echo: None, shares_stderr: false, ..launch.clone() };
        let limits = Limits { time: FIRST_LAUNCH, ..Limits::CONTEST };
        let _ = Child::spawn(&supervisor, &quiet, Input::Nothing, limits).and_then(Child::finish);
        supervisor.family.kill_all();
    }
}

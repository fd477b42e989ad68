//! Starting `tester run` from the page, and stopping it.
//!
//! A request picks a solver that `tester.toml` names and a stored run. It names no command or path.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use treant_core::model::SeedList;
use treant_core::text::quote;
use treant_harness::project::Project;
use treant_process::Detached;

use super::lock;
use crate::dashboard::stored_run;

/// How much of the end of a run's output the page shows.
const KEPT_BYTES: usize = 16 << 10;
/// The exit code of a run after Ctrl-C.
const INTERRUPTED: i32 = 130;

page_data! { in "dashboard/types.ts":
    /// The last run that was started from the page.
    pub struct LaunchStatus {
        command: String,
        state: LaunchState,
        /// The end of what it has printed.
        output: String,
    }

    enum LaunchState {
        Running,
        Stopping,
        Stopped,
        Finished,
        Failed,
    }
}

/// The form on the page. An empty text leaves its flag out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RunForm {
    solver: String,
    seeds: String,
    name: String,
    comment: String,
    against: String,
    stop_early: bool,
}

impl RunForm {
    /// Each value is joined to its flag, so none can be taken for a flag or for the solver's command.
    fn arguments(&self, project: &Project) -> Result<Vec<String>> {
        let Self { solver, seeds, name, comment, against, stop_early } = self;
        let is_named = solver.is_empty() || project.config.solvers.contains_key(solver);
        ensure!(is_named, "tester.toml has no [solvers.{solver}]");
        if !seeds.trim().is_empty() {
            seeds.parse::<SeedList>()?;
        }
        if !name.trim().is_empty() {
            project.store.history.check_name(name.trim())?;
        }
        if !against.is_empty() {
            stored_run(project, against)?;
        }
        ensure!(!stop_early || !against.is_empty(), "stopping early needs a run to compare with");

        let flags = ["solver", "seeds", "name", "comment", "against"];
        let mut arguments = vec!["run".to_string()];
        for (flag, value) in flags.iter().zip([solver, seeds, name, comment, against]) {
            if !value.trim().is_empty() {
                arguments.push(format!("--{flag}={}", value.trim()));
            }
        }
        arguments.extend(stop_early.then(|| "--stop-early".into()));
        Ok(arguments)
    }
}

struct LaunchedRun {
    child: Detached,
    command: String,
    output: Arc<Mutex<Vec<u8>>>,
    was_asked_to_stop: bool,
}

impl LaunchedRun {
    fn state(&mut self) -> LaunchState {
        let code = match self.child.0.try_wait() {
            Ok(None) if self.was_asked_to_stop => return LaunchState::Stopping,
            Ok(None) => return LaunchState::Running,
            Ok(Some(status)) => status.code(),
            Err(_) => None,
        };
        match code {
            Some(0 | 1) => LaunchState::Finished,
            _ if self.was_asked_to_stop || code == Some(INTERRUPTED) => LaunchState::Stopped,
            _ => LaunchState::Failed,
        }
    }

    fn is_running(&mut self) -> bool {
        matches!(self.state(), LaunchState::Running | LaunchState::Stopping)
    }
}

/// One run at a time, since two would spoil each other's times.
#[derive(Default)]
pub struct Launcher(Mutex<Option<LaunchedRun>>);

impl Launcher {
    pub fn start(&self, project: &Project, form: &RunForm) -> Result<()> {
        let arguments = form.arguments(project)?;
        let mut last = lock(&self.0);
        let is_running = last.as_mut().is_some_and(LaunchedRun::is_running);
        ensure!(!is_running, "the run that was started from this page has not ended yet");

        let (mut reader, writer) = std::io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(&arguments).current_dir(&project.root).stdin(Stdio::null());
        let child = Detached::spawn(command.stdout(writer.try_clone()?).stderr(writer));
        let child = child.context("cannot start the tester; if it was replaced, serve again")?;
        let output = Arc::<Mutex<Vec<u8>>>::default();
        let command = format!("tester {}", quote(&arguments));
        *last =
            Some(LaunchedRun { child, command, output: output.clone(), was_asked_to_stop: false });
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut output = lock(&output);
                output.extend(&chunk[..length]);
                let excess = output.len().saturating_sub(KEPT_BYTES);
                output.drain(..excess);
            }
        });
        Ok(())
    }

    /// As Ctrl-C does: the run keeps its results, and `--resume` finishes it.
    pub fn stop(&self) {
        if let Some(started) = &mut *lock(&self.0)
            && started.is_running()
        {
            started.was_asked_to_stop = true;
            started.child.interrupt();
        }
    }

    /// Stops the run, and waits until it has stored what it has.
    pub fn finish(&self) {
        self.stop();
        if let Some(mut started) = lock(&self.0).take() {
            let _ = started.child.0.wait();
        }
    }

    pub fn status(&self) -> Option<LaunchStatus> {
        let mut last = lock(&self.0);
        let started = last.as_mut()?;
        let state = started.state();
        let output = String::from_utf8_lossy(&lock(&started.output)).into_owned();
        let output = console::strip_ansi_codes(&output).into_owned();
        Some(LaunchStatus { command: started.command.clone(), state, output })
    }
}

//! A solver under a debugger, which keeps the terminal.
//!
//! The solver's input and output are two named pipes. Each time the debugger starts the solver, a
//! judge is started too, with a relay to those pipes in the solver's place. So every kind of problem
//! can be debugged, and a second `run` gets a fresh game.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use treant_core::model::{Limits, Timing};
use treant_core::text::quote;

use super::signals::IgnoreCtrlC;
use super::{extras, resources};
use crate::{Launch, Scratch, interrupt};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// A background job's input would be /dev/null, hence descriptor 3.
const RELAY: &str = r#"exec 3<&0 4>"$1"; cat <&3 >&4 2>&- & exec cat "$2" 3<&- 4>&-"#;
const REDIRECT: &str = r#"exec <"$1" >"$2"; shift 2; exec "$@""#;

/// A running debugger. Ctrl-C is its own until it is dropped.
pub struct Debugger {
    child: Child,
    pipes: Scratch,
    _ignoring: IgnoreCtrlC,
}

impl Debugger {
    /// Starts `words`, which are a debugger and its flags, on `solver`.
    pub fn start(words: &[String], solver: &Launch, limits: Limits) -> Result<Self> {
        resources::allow_stack(limits);
        let pipes = Scratch::new()?;
        let [input, output] = ["in", "out"].map(|name| pipes.path().join(name));
        make_pipe(&input)?;
        make_pipe(&output)?;
        let name = &words[0];
        let program = which::which(name).ok();
        let program = program.with_context(|| format!("the debugger `{name}` was not found"))?;
        let args = arguments(words, solver, &input, &output);
        // It runs on the real clock, and the solver must be told so.
        let timing = Timing::default();
        let mut command = Launch { program, args, timing, ..solver.clone() }.command();
        // It shares our process group, so the guardian cannot end it.
        extras::die_with_parent(&mut command);
        let ignoring = IgnoreCtrlC::new();
        let child =
            command.spawn().with_context(|| format!("cannot start the debugger `{name}`"))?;
        Ok(Self { child, pipes, _ignoring: ignoring })
    }

    /// Waits until the solver starts, and returns the relay that a judge must then run as its
    /// solver. `None` once the debugger has ended.
    pub fn next_start(&mut self) -> Result<Option<Launch>> {
        let [input, taken, output] =
            ["in", "taken", "out"].map(|name| self.pipes.path().join(name));
        // This succeeds once the solver reads the pipe. It then waits for the relay to open the
        // other.
        while File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&input).is_err() {
            interrupt::check()?;
            if self.child.try_wait()?.is_some() {
                return Ok(None);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        // A solver that outlives its game, at a breakpoint, must not be taken for a new one.
        std::fs::rename(&input, &taken)?;
        make_pipe(&input)?;
        let args = vec!["-c".into(), RELAY.into(), "relay".into(), taken.into(), output.into()];
        Ok(Some(Launch { program: "/bin/sh".into(), args, starts_once: true, ..Launch::default() }))
    }

    /// How the debugger ended. If Ctrl-C ended it, that was meant for the tester too.
    pub fn finish(mut self) -> Result<ExitStatus> {
        let status = self.child.wait()?;
        if status.signal() == Some(libc::SIGINT) {
            interrupt::request();
        }
        interrupt::check()?;
        Ok(status)
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The debugger's arguments. gdb and lldb are given the solver itself, so that they know its
/// symbols before it runs. Any other command is given a shell that turns into the solver.
fn arguments(words: &[String], solver: &Launch, input: &Path, output: &Path) -> Vec<OsString> {
    let name = PathBuf::from(&words[0]).file_name().unwrap_or_default().display().to_string();
    let mut flags: Vec<OsString> = words[1..].iter().map(Into::into).collect();
    let [input, output] = [input, output].map(|path| path.display().to_string());
    let mut arguments: Vec<OsString> = Vec::new();
    if name.contains("gdb") && name != "gdbserver" {
        flags.pop_if(|last| last == "--args");
        let wrapper = quote(["/bin/sh", "-c", REDIRECT, "solver", &input, &output]);
        arguments.extend(["-iex".into(), format!("set exec-wrapper {wrapper}").into()]);
        flags.push("--args".into());
    } else if name.contains("lldb") {
        flags.pop_if(|last| last == "--");
        for (stream, path) in [("input", &input), ("output", &output)] {
            arguments
                .extend(["-O".into(), format!("settings set target.{stream}-path {path}").into()]);
        }
        flags.push("--".into());
    } else {
        arguments.extend((name == "valgrind").then(|| "--trace-children=yes".into()));
        flags.extend(["/bin/sh", "-c", REDIRECT, "solver", &input, &output].map(Into::into));
    }
    arguments.extend(flags);
    arguments.push(solver.program.clone().into());
    arguments.extend(solver.args.iter().cloned());
    arguments
}

/// macOS has no `mknodat`, which is all that rustix offers.
fn make_pipe(path: &Path) -> Result<()> {
    let status = Command::new("mkfifo").arg(path).status().context("cannot run mkfifo")?;
    ensure!(status.success(), "cannot make the pipe {}", path.display());
    Ok(())
}

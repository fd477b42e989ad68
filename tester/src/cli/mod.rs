//! The command line. Each subcommand has a module with its `Args` and a `run` function.

mod bundle;
mod compare;
mod completions;
pub mod init;
mod judge;
mod list;
mod merge;
mod report;
pub mod run;
mod score;
mod show;
mod target;
mod tune;
mod vis;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::problem::external::stand_in;
use crate::process::{Limits, guardian, interrupt};

/// Run, judge and compare solvers for AtCoder Heuristic Contests
#[derive(Parser)]
#[command(name = "tester", version, propagate_version = true)]
#[command(after_help = "Examples:
  tester run --seeds 0-2999 -m 'longer corridor'
  tester compare

Exit codes: 0 all well, 1 some case failed, 2 bad usage or input, 130 interrupted.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Compare(compare::Args),
    List(list::Args),
    Show(show::Args),
    Merge(merge::Args),
    Report(report::Args),
    Vis(vis::Args),
    Init(init::Args),
    #[command(flatten)]
    OneCase(OneCase),
    Tune(tune::Args),
    Bundle(bundle::Args),
    Completions(completions::Args),

    #[command(name = stand_in::SUBCOMMAND, hide = true)]
    StandIn {
        socket: std::path::PathBuf,
    },

    #[command(name = guardian::SUBCOMMAND, hide = true)]
    Guardian,

    #[command(name = crate::remote::worker::SUBCOMMAND, hide = true)]
    Worker(crate::remote::worker::Args),
}

// Other harnesses call these once for each case, so they are parsed without building the rest.
#[derive(Parser)]
enum OneCase {
    Judge(judge::Args),
    Score(score::Args),
    Target(target::Args),
}

/// How a command ended, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// Some case failed, or a check that the user asked for did.
    Failure = 1,
    Interrupted = 130,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = OneCase::try_parse().map_or_else(|_| Cli::parse().command, Command::OneCase);
    let outcome = match command {
        Command::Run(args) => run::run(*args),
        Command::Compare(args) => compare::run(args),
        Command::List(args) => list::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Show(args) => show::run(args),
        Command::Report(args) => report::run(args),
        Command::Vis(args) => vis::run(args),
        Command::Init(args) => init::run(args),
        Command::OneCase(OneCase::Judge(args)) => judge::run(args),
        Command::OneCase(OneCase::Score(args)) => score::run(args),
        Command::OneCase(OneCase::Target(args)) => target::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Bundle(args) => bundle::run(args),
        Command::Completions(args) => completions::run(args),
        Command::StandIn { socket } => stand_in::serve(&socket)
            .map(|is_well| if is_well { Exit::Success } else { Exit::Failure }),
        Command::Worker(args) => crate::remote::worker::run(args),
        Command::Guardian => {
            guardian::serve();
            Ok(Exit::Success)
        }
    };
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::from(if interrupt::requested() { Exit::Interrupted as u8 } else { 2 })
        }
    }
}

/// Writes to standard output. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it never panics.
pub fn note(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Reads the value of a `--time-limit` flag.
pub fn parse_time_limit(seconds: &str) -> Result<std::time::Duration> {
    Limits::time_from(seconds.parse().context("give a number of seconds")?)
}

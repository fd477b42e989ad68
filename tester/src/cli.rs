//! The command line: parses it, and calls the subcommand.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use treant_process::interrupt;

use crate::commands::*;
use crate::output::note;

/// Run, judge and compare solvers for AtCoder Heuristic Contests
#[derive(Parser)]
#[command(name = "tester", version, propagate_version = true)]
#[command(after_help = "Examples:
  tester run --seeds 0-2999 -m 'longer corridor'
  tester compare

Exit codes: 0 all well, 1 some case failed, 2 bad usage or input, 130 interrupted.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    Run(run::Args),
    Try(try_case::Args),
    Compare(compare::Args),
    List(list::Args),
    Show(show::Args),
    Merge(merge::Args),
    Report(report::Args),
    Vis(vis::Args),
    Serve(serve::Args),
    Standings(standings::Args),
    Export(export::Args),
    Restore(restore::Args),
    Prune(prune::Args),
    Init(init::Args),
    Check(check::Args),
    #[command(flatten)]
    OneCase(OneCase),
    Tune(tune::Args),
    Bundle(bundle::Args),
    Completions(completions::Args),

    #[command(flatten)]
    Internal(internal::Command),
}

// Other harnesses call these once for each case, so they are parsed without building the rest.
#[derive(Parser)]
enum OneCase {
    Judge(judge::Args),
    Score(score::Args),
    Target(target::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = OneCase::try_parse().map_or_else(|_| Cli::parse().command, Command::OneCase);
    let outcome = match command {
        Command::Run(args) => run::run(args),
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
        Command::Check(args) => check::run(args),
        Command::Export(args) => export::run(args),
        Command::Prune(args) => prune::run(args),
        Command::Restore(args) => restore::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Standings(args) => standings::run(args),
        Command::Try(args) => try_case::run(args),
        Command::Bundle(args) => bundle::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Internal(command) => internal::run(command),
    };
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::from(if interrupt::requested() { Exit::Interrupted as u8 } else { 2 })
        }
    }
}

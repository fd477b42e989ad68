//! The flags of `tester init`.

use std::path::PathBuf;
use std::time::Duration;

use crate::commands::parse_time_limit;
use crate::config::{FeatureNames, Words};
use crate::model::Objective;

/// Set this folder up for any contest, by writing tester.toml
///
/// Looks for the contest's tools/ and a C++, Rust or Python solver, and says what it had to guess.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester init
  tester init --objective min --time-limit 3 --features n,m
  tester init --build 'go build -o solver main.go' -- ./solver
  tester init --from pahcer_config.toml")]
pub struct Args {
    /// Convert this pahcer project file
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Whether a high or a low score is good [default: guessed]
    #[arg(long, ignore_case = true)]
    pub objective: Option<Objective>,
    /// Wall time for each case [default: guessed]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    pub time_limit: Option<Duration>,
    /// Names for the tokens on a case's first line, such as n,m,_,k [default: guessed]
    #[arg(long, value_name = "NAMES")]
    pub features: Option<FeatureNames>,
    /// The folder of the contest's programs [default: tools]
    #[arg(long, value_name = "DIR")]
    pub tools: Option<PathBuf>,
    /// The solver's source: a .cpp, .rs or .py file, or a Cargo.toml [default: guessed]
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    pub solver: Option<PathBuf>,
    /// The command that builds the solver, split at spaces and run with no shell
    #[arg(long, value_name = "COMMAND")]
    pub build: Option<Words>,
    /// Replace an existing tester.toml
    #[arg(long)]
    pub force: bool,
    /// The command that runs a solver in any other language
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
}

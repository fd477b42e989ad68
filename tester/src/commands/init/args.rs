//! The flags of `tester init`.

use std::path::PathBuf;
use std::time::Duration;

use treant_core::model::{Measure, Objective};
use treant_harness::config::{FeatureNames, Words};

use crate::commands::parse_time_limit;

/// Set this folder up for any contest, by writing tester.toml
///
/// Finds the contest's tools/, your solver and any pahcer file, then tries them on one case.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester init
  tester init --objective min --measure relative --time-limit 3
  tester init --solver src/beam.cpp
  tester init --build 'nim c -d:release main.nim' -- ./main
  tester init --from pahcer_optuna.toml")]
pub struct Args {
    /// Convert this pahcer file [default: the one in this folder]
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Whether a high or a low score is good [default: looked up]
    #[arg(long, ignore_case = true)]
    pub objective: Option<Objective>,
    /// What the contest adds up over the cases [default: looked up]
    #[arg(long, ignore_case = true)]
    pub measure: Option<Measure>,
    /// Wall time for each case [default: looked up]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    pub time_limit: Option<Duration>,
    /// Names for the tokens on a case's first line, such as n,m,_,k [default: from the tools' source]
    #[arg(long, value_name = "NAMES")]
    pub features: Option<FeatureNames>,
    /// The folder of the contest's programs [default: tools]
    #[arg(long, value_name = "DIR")]
    pub tools: Option<PathBuf>,
    /// The solver: its source or project file, its folder, or a cargo binary [default: the likeliest]
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    pub solver: Option<PathBuf>,
    /// The command that builds the solver, split at spaces and run with no shell
    #[arg(long, value_name = "COMMAND")]
    pub build: Option<Words>,
    /// Write the file without building or running anything
    #[arg(long)]
    pub no_check: bool,
    /// Replace an existing tester.toml
    #[arg(long)]
    pub force: bool,
    /// The command that runs a solver in any other language
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
}

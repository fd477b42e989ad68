//! The flags of `tester run`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use crate::commands::{parse_time_limit, placement};
use crate::model::{Filter, SeedList};
use anyhow::{Context, Result, ensure};

use super::select::Shard;

/// Run a solver on many seeds, store the results and print a summary
#[derive(clap::Args, Clone, Debug)]
#[command(after_help = "Examples:
  tester run --seeds 0-2999 -m 'longer corridor'
  tester run --seeds 0-99 -- python3 main.py
  tester run --seeds 0-2999 --against HEAD --stop-early
  tester run --seeds 0-2999 --hosts alpha,beta
  tester run --resume")]
pub struct Args {
    /// Seeds such as 0-2999, 7 or 1,5,10-19 [default: 0-99, or the baseline's]
    #[arg(long, value_name = "LIST")]
    pub seeds: Option<SeedList>,
    /// Only the cases whose features pass, such as 'n>=30'
    #[arg(long = "where", value_name = "CONDITION")]
    pub filters: Vec<Filter>,
    /// Only the Ith of N equal shares of the seeds, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Only the failures of the last run, with its command and settings
    #[arg(long, conflicts_with = "resume")]
    pub failed: bool,
    /// Finish the last run that was cut short
    #[arg(long)]
    pub resume: bool,
    /// Cases at a time [default: the physical cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
    /// The folder of cases; missing ones are made [default: in]
    #[arg(long = "in", value_name = "DIR")]
    pub in_dir: Option<PathBuf>,
    /// The folder for answers [default: out]
    #[arg(long = "out", value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Write the results here, whatever it holds [default: scores.csv, if no seed would be lost]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Wall time for each case [default: 2]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    pub time_limit: Option<Duration>,
    /// Memory for each case [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    pub memory_limit: Option<u64>,
    /// A comment to store with the run
    #[arg(short = 'm', long, value_name = "TEXT")]
    pub comment: Option<String>,
    /// Build and run the solver of this git revision
    #[arg(long, value_name = "REV")]
    pub rev: Option<String>,
    /// Set a variable for the solver
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = parse_variable)]
    pub env: Vec<(String, String)>,
    /// Compare as results arrive with this CSV file, git revision or stored run
    #[arg(long, value_name = "BASELINE")]
    pub against: Option<String>,
    /// End once a sequential test has settled the comparison
    #[arg(long, requires = "against")]
    pub stop_early: bool,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// The solver [default: the one in tester.toml, else the `solver` beside the tester]
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
    #[command(flatten)]
    pub remote: placement::Args,
}

fn parse_variable(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write it as NAME=VALUE")?;
    ensure!(!name.is_empty(), "the name is empty");
    Ok((name.into(), value.into()))
}

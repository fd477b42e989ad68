//! The flags of `tester run`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use super::select::Shard;
use crate::analysis::compare::Tolerance;
use crate::commands::choice::{CaseArgs, SolverArgs};
use crate::commands::compare::MeasureArg;
use crate::commands::placement;
use crate::model::{Filter, SeedList};

/// Run a solver on many seeds, store the results and print a summary
#[derive(clap::Args, Clone, Debug)]
#[command(after_help = "Examples:
  tester run --seeds 0-2999 -m 'longer corridor'
  tester run --seeds 0-99 -- python3 main.py
  tester run --against HEAD --stop-early --tolerance 2%
  tester run --against latest --interleave
  tester run --again tuesday --seeds 100-199
  tester run --seeds 0-2999 --hosts alpha,beta
  tester run --resume")]
pub struct Args {
    /// Seeds such as 0-2999, 7 or 1,5,10-19 [default: 0-99, or those that the baseline planned]
    #[arg(long, value_name = "LIST")]
    pub seeds: Option<SeedList>,
    /// Take the seeds from a seeds.txt, or from the input.csv of a contest's standings
    #[arg(long, value_name = "FILE", conflicts_with = "seeds")]
    pub seeds_from: Option<PathBuf>,
    /// Only the cases whose features pass, such as 'n>=30'
    #[arg(long = "where", value_name = "CONDITION")]
    pub filters: Vec<Filter>,
    /// Only the Ith of N equal shares of the seeds, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Only the failures of the last run, with its command and settings
    #[arg(long, conflicts_with = "resume")]
    pub failed: bool,
    /// Finish the last run that was cut short, with its flags
    #[arg(long)]
    pub resume: bool,
    /// Cases at a time [default: the physical cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
    #[command(flatten)]
    pub case: CaseArgs,
    /// The folder for answers [default: out]
    #[arg(long = "out", value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Write the results here, whatever it holds [default: scores.csv, if no seed would be lost]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// A name for the run, which then serves wherever its id does
    #[arg(long, value_name = "LABEL")]
    pub name: Option<String>,
    /// A comment to store with the run
    #[arg(short = 'm', long, value_name = "TEXT")]
    pub comment: Option<String>,
    #[command(flatten)]
    pub measure: MeasureArg,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// Compare as results arrive with this CSV file, git revision or stored run
    #[arg(long, value_name = "BASELINE", help_heading = COMPARING)]
    pub against: Option<String>,
    /// End once a sequential test has settled the comparison
    #[arg(long, requires = "against", help_heading = COMPARING)]
    pub stop_early: bool,
    /// Stop early, and also once the change is known to be smaller than this, such as 2%
    #[arg(long, value_name = "CHANGE", requires = "against", help_heading = COMPARING)]
    pub tolerance: Option<Tolerance>,
    /// Run the baseline's solver again beside this one, even if the machine seems as it was
    #[arg(long, requires = "against", help_heading = COMPARING)]
    pub interleave: bool,
    #[command(flatten)]
    pub solver: SolverArgs,
    #[command(flatten)]
    pub remote: placement::Args,
}

const COMPARING: &str = "Against a baseline";

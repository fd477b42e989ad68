//! Running a batch on other machines. GNU Parallel or Slurm schedules chunks of cases; each chunk
//! is a worker, a copy of this program, that runs them as a local batch and prints the results.

mod connection;
mod host;
mod keeper;
mod parallel;
mod parcel;
mod report;
mod rounds;
mod slurm;
pub mod worker;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use self::host::Host;
use self::parallel::Parallel;
use self::parcel::{Parcel, Reach};
use self::rounds::Rounds;
use self::slurm::Slurm;
use crate::batch::Engine;
use crate::process::Limits;
use crate::project::Project;
use crate::solver::Solver;

/// The most cases in a chunk, which must fit on a command line.
const MAX_CHUNK: u16 = 500;

/// The flags of `tester run` that choose an engine. `run.json` stores them under these names.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[group(id = "remote")]
#[command(next_help_heading = "Other machines")]
pub struct Args {
    /// Run on these ssh hosts, through GNU Parallel: [JOBS/][USER@]HOST[:PORT], or : for this one
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "slurm")]
    hosts: Vec<Host>,
    /// The ssh command, such as 'ssh -F my-config' [default: $PARALLEL_SSH, else ssh]
    #[arg(long, value_name = "CMD", requires = "hosts")]
    ssh: Option<Words>,
    /// Also copy this file or folder, which the solver reads, to the hosts
    #[arg(long, value_name = "PATH", requires = "hosts")]
    ship: Vec<PathBuf>,
    /// Run as a Slurm job array; the nodes must see this folder
    #[arg(long)]
    slurm: bool,
    /// Options for sbatch, such as '--partition=short --time=10'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<Words>,
    /// Cases in each task of the array [default: 8 for each job]
    #[arg(long, value_name = "N", requires = "slurm")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_CHUNK)))]
    chunk: Option<u16>,
    /// Resume on this machine a run that began on others
    #[arg(long, requires = "resume", conflicts_with_all = ["hosts", "slurm"])]
    #[serde(skip)]
    local: bool,
}

impl Args {
    /// Whether the flags say where to run.
    pub fn name_a_place(&self) -> bool {
        self.slurm || self.local || !self.hosts.is_empty()
    }
}

/// Text split at spaces outside quotes. Nothing in it is expanded.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Words(Vec<String>);

impl FromStr for Words {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        shlex::split(text).map(Self).context("a quote is not closed")
    }
}

/// What is to be run, wherever it runs.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub project: &'a Project,
    pub solver: &'a Solver,
    pub in_dir: &'a Path,
    pub limits: Limits,
    /// The value of `-j`.
    pub jobs: Option<NonZeroU16>,
    /// Whether the first cases may settle the run, so that their results should come first.
    pub may_stop_early: bool,
}

/// The engine that `args` ask for, if any, ready for one batch.
pub fn engine<'a>(args: &Args, work: Work<'a>) -> Result<Option<Box<dyn Engine + 'a>>> {
    Ok(if args.slurm {
        let options = args.sbatch.iter().flat_map(|words| words.0.clone()).collect();
        let parcel = Parcel::pack(work, Reach::SharedFolder, &[])?;
        let cluster = Slurm::new(parcel, options, work.jobs, args.chunk)?;
        Some(Box::new(Rounds::new(cluster, work.solver)))
    } else if !args.hosts.is_empty() {
        let ssh = match (&args.ssh, std::env::var("PARALLEL_SSH")) {
            (Some(words), _) => words.clone(),
            (None, text) => text.unwrap_or_default().parse().context("PARALLEL_SSH")?,
        };
        let parcel = Parcel::pack(work, Reach::Copies, &args.ship)?;
        let jobs = work.jobs.or(work.project.config.run.jobs);
        let cluster = Parallel::connect(parcel, &args.hosts, &ssh.0, jobs, work.may_stop_early)?;
        Some(Box::new(Rounds::new(cluster, work.solver)))
    } else {
        None
    })
}

/// The last few different lines of a log, to follow a message.
fn last_words(log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let mut lines = Vec::new();
    for line in log.lines().rev().map(str::trim).filter(|line| !line.is_empty()) {
        if lines.len() < 6 && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.iter().rev().flat_map(|line| ["\n  ", line]).collect()
}

fn cannot_run_tester() -> String {
    let (system, machine) = (std::env::consts::OS, std::env::consts::ARCH);
    format!("cannot run this tester, which was built for {system} on {machine}")
}

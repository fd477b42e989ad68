//! Running a batch on other machines. GNU Parallel or Slurm schedules chunks of cases; each chunk
//! is a worker, a copy of this program, that runs them as a local batch and prints the results.

mod agent;
mod archive;
mod connection;
mod message;
mod parallel;
mod rounds;
mod shipped;
mod slurm;
pub mod worker;

use anyhow::{Context, Result};
use treant_core::model::{Placement, Role};
use treant_core::text::log_tail;

use self::archive::{Archive, Reach};
use self::parallel::Parallel;
use self::rounds::Rounds;
use self::slurm::Slurm;
use super::{Engine, Work};

/// The most cases in a chunk, which must fit on a command line.
pub const MAX_CHUNK: u16 = 500;

/// Splits at spaces outside quotes. Nothing is expanded.
pub fn split(text: &str) -> Result<Vec<String>> {
    shlex::split(text).context("a quote is not closed")
}

pub(super) fn open<'a>(placement: &Placement, work: Work<'a>) -> Result<Box<dyn Engine + 'a>> {
    let judge = work.problem.program(Role::Judge);
    if placement.slurm {
        let archive = Archive::pack(work, Reach::SharedFolder, &[])?;
        return Ok(Box::new(Rounds { cluster: Slurm::new(archive, placement, work)?, judge }));
    }
    let ssh = match (&placement.ssh, std::env::var("PARALLEL_SSH")) {
        (Some(words), _) => words.clone(),
        (None, text) => split(&text.unwrap_or_default()).context("PARALLEL_SSH")?,
    };
    let archive = Archive::pack(work, Reach::Copies, &placement.ship)?;
    let jobs = work.jobs.or(work.config.run.jobs);
    let cluster = Parallel::connect(archive, &placement.hosts, &ssh, jobs, work.may_stop_early)?;
    Ok(Box::new(Rounds { cluster, judge }))
}

fn cannot_run_tester() -> String {
    let (system, machine) = (std::env::consts::OS, std::env::consts::ARCH);
    format!("cannot run this tester, which was built for {system} on {machine}")
}

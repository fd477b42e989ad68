//! Running many cases at once, here or elsewhere, and storing their results.

mod answers;
mod local;
pub mod remote;
mod session;

use std::num::NonZeroU16;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;

pub use self::answers::Answers;
pub use self::local::record;
pub use self::session::{Keep, Pairing, Session, check_same_cases, run_sessions};
use crate::config::Config;
use crate::model::{CaseFiles, CaseResult, Limits, Load, Placement, Warning};
use crate::problem::{CaseInfo, Problem};
use crate::solver::Solver;

/// One case, and the solvers that one host is to run on it, in order.
#[derive(Clone)]
pub struct Job<'a> {
    pub case: &'a CaseInfo,
    /// Places in the batch's list of solvers.
    pub solvers: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub solvers: &'a [&'a Solver],
    pub jobs: &'a [Job<'a>],
}

/// What there is to say of a batch, beside its results.
#[derive(Debug, Default)]
pub struct BatchReport {
    pub warnings: Vec<Warning>,
    /// `None` if nothing ran.
    pub load: Option<Load>,
}

/// Takes each result as it arrives, with the place of its solver, and may end the batch.
pub type Listener<'a> = dyn FnMut(usize, CaseResult, CaseFiles) -> Result<ControlFlow<()>> + 'a;

/// Something that runs cases: this machine, or others.
pub trait Engine {
    /// Starts the jobs in order, until they are done, `listener` breaks or the user interrupts.
    /// Each solver's result on each case is reported at most once.
    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport>;

    /// How many cases it runs at a time. Under Slurm this is a guess.
    fn slots(&self) -> usize;
}

/// What is to be run, wherever it runs.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    pub scratch: &'a Path,
    pub in_dir: &'a Path,
    pub problem: &'a dyn Problem,
    /// The first solver, so that trouble in shipping it is met before anything is stored.
    pub solver: &'a Solver,
    pub limits: Limits,
    /// The value of `-j`.
    pub jobs: Option<NonZeroU16>,
    /// Whether the first cases may settle the run, so that their results should come first.
    pub may_stop_early: bool,
    pub notify: fn(remote::Notice),
}

/// The engine that `placement` asks for, ready for any number of batches.
pub fn open<'a>(placement: &Placement, work: Work<'a>) -> Result<Box<dyn Engine + 'a>> {
    if placement.slurm || !placement.hosts.is_empty() {
        return remote::open(placement, work);
    }
    let Work { problem, limits, .. } = work;
    let jobs = work.jobs.or(work.config.run.jobs).map_or_else(usual_jobs, |jobs| jobs.get().into());
    Ok(Box::new(local::Local { problem, limits, jobs }))
}

/// This machine's physical cores, since two threads on one core would slow each other.
fn usual_jobs() -> usize {
    num_cpus::get_physical().min(num_cpus::get())
}

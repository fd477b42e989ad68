//! Running many cases at once, here or elsewhere, and storing their results.

mod answers;
pub mod local;
mod play;
pub mod remote;
mod session;

use std::num::NonZeroU16;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use treant_core::model::{Conditions, Limits, Load, Placement, Role, Warning};

pub use self::answers::Answers;
pub use self::local::usual_jobs;
pub use self::play::{Played, play};
pub use self::session::{Pairing, Retention, Session, check_same_cases, run_sessions};
use crate::config::Config;
use crate::events::Events;
use crate::problem::{CaseInfo, Problem};
use crate::solver::Solver;
use crate::store::source::Source;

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
pub type Listener<'a> = dyn FnMut(usize, Played) -> Result<ControlFlow<()>> + 'a;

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
    pub events: &'a Events,
}

/// The conditions under which `solver` would meet `problem` now, as far as they are known.
pub fn conditions(solver: &Solver, problem: &dyn Problem, limits: Limits) -> Conditions {
    let identity = |role| problem.program(role).map(|it| it.identity()).unwrap_or_default();
    Conditions {
        solver: solver.identity(),
        judge: identity(Role::Judge),
        generator: identity(Role::Generator),
        time_limit: Some(limits.time.as_secs_f64()),
        memory_limit_mib: Some(limits.memory_mib),
        timing: solver.launch.timing,
        ..Conditions::default()
    }
}

/// Readies the programs to go on from `earlier`, which began at `start` with this `source`. Returns
/// today's conditions, with every file that `earlier` knows of.
pub fn look_again(
    earlier: &Conditions,
    start: jiff::Timestamp,
    source: Option<&Source>,
    solver: &Solver,
    problem: &dyn Problem,
    limits: Limits,
) -> Result<Conditions> {
    let others =
        Role::ALL.into_iter().filter_map(|role| Some((role, &problem.program(role)?.view)));
    for (role, view) in others.chain([(Role::Solver, &solver.view)]) {
        view.continue_from(earlier.of(role), start.into())?;
        view.inputs.know_source(source.iter().flat_map(|source| source.hashes()));
    }
    Ok(conditions(solver, problem, limits))
}

/// The engine that `placement` asks for, ready for any number of batches.
pub fn open<'a>(placement: &Placement, work: Work<'a>) -> Result<Box<dyn Engine + 'a>> {
    if !placement.is_local() {
        return remote::open(placement, work);
    }
    Ok(Box::new(local::Local::open(placement, work)?))
}

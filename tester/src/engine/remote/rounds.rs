//! Handing jobs to an engine again and again, until each has come back once.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::archive::Archive;
use super::message::{Event, Message};
use crate::engine::{Batch, BatchReport, Engine, Job, Listener};
use crate::model::{CaseFiles, CaseResult, Load, Warning};
use crate::process::interrupt;
use crate::solver::Solver;

/// The longest that a round goes without looking for Ctrl-C.
pub const TICK: Duration = Duration::from_millis(100);
/// One round may be lost whole with its worker. This many in a row mean that nothing works.
const MAX_IDLE_ROUNDS: u32 = 3;

/// Takes each message, and may end the round.
pub type Receiver<'a> = dyn FnMut(Message) -> Result<ControlFlow<()>> + 'a;

/// Workers and the engine that schedules them. Dropping it ends their work and clears up.
pub trait Cluster {
    fn archive(&mut self) -> &mut Archive;

    fn slots(&self) -> usize;

    /// Readies a round: forgets lost workers, with a warning for each, and gives the others what
    /// is new in the archive.
    fn regroup(&mut self) -> Result<Vec<Warning>>;

    /// Submits `jobs` once, for the list of `solvers` in that file of the archive. Returns when the
    /// engine is done with them, `take` breaks or the user interrupts, with what the engine has to
    /// say about any that did not come back.
    fn round(&mut self, jobs: &[Job], solvers: &str, take: &mut Receiver) -> Result<String>;
}

/// The engine over a cluster.
pub struct Rounds<C>(pub C);

impl<C: Cluster> Engine for Rounds<C> {
    fn slots(&self) -> usize {
        self.0.slots()
    }

    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport> {
        let Self(cluster) = self;
        let solvers = cluster.archive().add_solvers(batch.solvers)?;
        let mut tally = Tally { solvers: batch.solvers, ..Tally::default() };
        for job in batch.jobs {
            tally.awaited.extend(job.solvers.iter().map(|&place| (place, job.case.seed)));
        }
        let mut warnings = Vec::new();
        let mut sent = HashSet::new();
        let mut idle_rounds = 0;
        loop {
            warnings.extend(cluster.regroup()?);
            let awaited = tally.awaited.len();
            let left = tally.left(batch.jobs);
            let log =
                cluster.round(&left, &solvers, &mut |message| tally.take(message, listener))?;
            if tally.awaited.is_empty() || tally.is_stopped || interrupt::requested() {
                warnings.extend(tally.warnings.into_values());
                let load = Load { jobs: cluster.slots(), ..Load::default() };
                return Ok(BatchReport { warnings, load: Some(load) });
            }
            let mut lacking = std::mem::take(&mut tally.lacking);
            lacking.retain(|&seed| sent.insert(seed));
            let is_idle = tally.awaited.len() == awaited && lacking.is_empty();
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            ensure!(
                idle_rounds < MAX_IDLE_ROUNDS,
                "no worker returned a result in {MAX_IDLE_ROUNDS} tries{log}"
            );
            cluster.archive().add_cases(&lacking)?;
        }
    }
}

/// What has come back so far.
#[derive(Default)]
struct Tally<'a> {
    solvers: &'a [&'a Solver],
    /// By the solver's place and the seed.
    awaited: HashSet<(usize, u64)>,
    lacking: Vec<u64>,
    /// One for each host, though each of its chunks may repeat it with other figures.
    warnings: BTreeMap<String, Warning>,
    is_stopped: bool,
}

impl Tally<'_> {
    fn left<'a>(&self, jobs: &[Job<'a>]) -> Vec<Job<'a>> {
        let mut left = jobs.to_vec();
        left.retain_mut(|Job { case, solvers }| {
            solvers.retain(|&place| self.awaited.contains(&(place, case.seed)));
            !solvers.is_empty()
        });
        left
    }

    fn take(&mut self, message: Message, listener: &mut Listener<'_>) -> Result<ControlFlow<()>> {
        let Message { from, event } = message;
        match event {
            Event::Finished { place, result, answer, stderr }
                if self.awaited.remove(&(place, result.seed)) =>
            {
                self.solvers[place].check_unchanged()?;
                let host = Some(from.into());
                let solver = Some(self.solvers[place].info.fingerprint.as_str().into());
                let files = CaseFiles { answer: answer.unpack()?, stderr: stderr.unpack()? };
                let flow = listener(place, CaseResult { host, solver, ..*result }, files)?;
                self.is_stopped = flow.is_break();
                return Ok(flow);
            }
            Event::Lacks(seed) => self.lacking.push(seed),
            Event::Warning(warning) => {
                self.warnings.entry(from.clone()).or_insert(Warning::OnHost(from, warning.into()));
            }
            Event::Error(text) => bail!("on {from}: {text}"),
            Event::Finished { .. } | Event::Ready(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Jobs as the one word that a worker takes: `seed:hash:solver:solver,seed:hash:solver`.
pub fn chunk_word(jobs: &[Job]) -> String {
    let entry = |Job { case, solvers }: &Job| {
        let places: String = solvers.iter().map(|place| format!(":{place}")).collect();
        format!("{}:{}{places}", case.seed, case.hash)
    };
    jobs.iter().map(entry).collect::<Vec<_>>().join(",")
}

//! The hidden subcommand that engines start in the archive: it runs one chunk of cases.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use treant_core::model::{Limits, Warning};
use treant_process::{Cause, Launch, Scratch, Supervisor, files, interrupt};

use super::agent::{self, HostLease};
use super::archive::WorkerSettings;
use super::log_tail;
use super::message::{Message, Packed, Payload};
use super::shipped::Shipped;
use crate::engine::local::Local;
use crate::engine::{Batch, Engine, Job};
use crate::events::Events;
use crate::problem::{Attempt, CaseInfo, Problem, ProblemFolders};

/// The name of the subcommand.
pub const SUBCOMMAND: &str = "internal-worker";
/// An engine that ends a job signals its processes one by one, and may reach the solver first.
const SIGNAL_GRACE: Duration = Duration::from_secs(1);

/// Runs `chunk` with the `solvers` that this file lists, or with none is the host's agent. Without
/// `jobs`, it shares the agent's. Says whether all went well.
pub fn serve(name: &str, jobs: Option<usize>, solvers: &str, chunk: &[String]) -> Result<bool> {
    if chunk.is_empty() {
        return agent::serve(jobs).map(|()| true);
    }
    interrupt::catch();
    let archive = std::env::current_dir()?;
    let lease = jobs.is_none().then(|| HostLease::begin(&archive)).transpose()?;

    let jobs = lease.as_ref().map(HostLease::jobs).or(jobs).unwrap_or(1);
    match run_chunk(name, jobs, solvers, chunk, &archive, lease.as_ref()) {
        _ if interrupt::requested() => bail!("interrupted"),
        Ok(()) => Ok(true),
        Err(error) => Message::print(name, Payload::Error(format!("{error:#}"))).map(|()| false),
    }
}

fn run_chunk(
    name: &str,
    jobs: usize,
    solvers: &str,
    chunk: &[String],
    archive: &Path,
    lease: Option<&HostLease>,
) -> Result<()> {
    let tell = |payload| Message::print(name, payload);
    let settings = WorkerSettings::read(archive)?;
    let scratch = if lease.is_some() { Scratch::within(archive) } else { Scratch::new() }?;

    let config = settings.config(archive)?;
    std::env::set_current_dir(archive.join(&settings.project))?;
    let in_dir = &archive.join(&settings.in_dir);
    let events = &Events::default();
    let folders = ProblemFolders { root: Path::new("."), in_dir, cache: scratch.path(), events };
    let problem = crate::problem::open(config.problem.as_ref(), folders)?;

    let entries = chunk.iter().map(|entry| ChunkEntry::parse(entry));
    let entries: Vec<ChunkEntry> =
        entries.collect::<Option<_>>().context("the chunk is garbled")?;
    let mut seeds = Vec::from_iter(entries.iter().map(|entry| entry.seed));
    seeds.sort_unstable();
    seeds.dedup();
    // A generator that does not work here must not hide the cases that were sent instead.
    let one_by_one =
        |_| seeds.iter().flat_map(|&seed| problem.prepare(&[seed])).flatten().collect();
    let cases = problem.prepare(&seeds).unwrap_or_else(one_by_one);
    let mut wanted = Vec::new();
    for ChunkEntry { seed, hash, solvers } in entries {
        match cases.iter().find(|case| case.seed == seed && case.hash == hash) {
            Some(case) => wanted.push(Job { case, solvers }),
            None if lease.is_some() => tell(Payload::Lacks(seed))?,
            None => {
                bail!("the case of seed {seed} in {} is not the same", settings.in_dir.display())
            }
        }
    }

    let shipped: Vec<Shipped> = serde_json::from_slice(&files::read(&archive.join(solvers), 64)?)?;
    let solvers = shipped.into_iter().map(|solver| solver.unpack(archive, &settings));
    let solvers = solvers.collect::<Result<Vec<_>>>()?;
    let batch = Batch { solvers: &Vec::from_iter(&solvers), jobs: &wanted };
    let limits = Limits { time: settings.time_limit, memory_mib: settings.memory_limit_mib };
    let hosted = Hosted { problem: &*problem, lease, name };
    let mut engine = Local::on_host(&hosted, limits, jobs, lease.is_some());
    let report = engine.run(batch, &mut |place, played| {
        tell(Payload::Finished {
            place,
            result: played.result.into(),
            answer: Packed::of(&played.files.answer),
            stderr: Packed::of(&played.files.stderr),
            used: played.used.into(),
            is_unjudged: played.is_unjudged,
        })
        .map(ControlFlow::Continue)
    })?;
    report.warnings.into_iter().try_for_each(|warning| tell(Payload::Warning(warning)))
}

/// One job of a chunk.
struct ChunkEntry<'a> {
    seed: u64,
    hash: &'a str,
    solvers: Vec<usize>,
}

impl<'a> ChunkEntry<'a> {
    fn parse(entry: &'a str) -> Option<Self> {
        let mut parts = entry.split(':');
        let seed = parts.next()?.parse().ok()?;
        let hash = parts.next()?;
        let solvers = parts.map(|place| place.parse().ok()).collect::<Option<_>>()?;
        Some(Self { seed, hash, solvers })
    }
}

/// A problem whose attempts wait for room on the host, and do not blame the solver for the host.
struct Hosted<'a> {
    problem: &'a dyn Problem,
    lease: Option<&'a HostLease>,
    name: &'a str,
}

impl Problem for Hosted<'_> {
    fn prepare(&self, seeds: &[u64]) -> Result<Vec<CaseInfo>> {
        self.problem.prepare(seeds)
    }

    fn attempt(
        &self,
        case: &CaseInfo,
        solver: &Launch,
        limits: Limits,
        supervisor: &Supervisor,
    ) -> Result<Attempt> {
        let slot = self.lease.map(HostLease::take_slot).transpose()?;
        let attempt = self.problem.attempt(case, solver, limits, supervisor);
        drop(slot);
        let attempt = attempt.context("cannot run a case")?;
        let Err(failure) = &attempt.outcome else { return Ok(attempt) };
        match failure.cause {
            Cause::CannotLoad if failure.is_judges => {
                bail!("cannot run the judge: {}", failure.reason)
            }
            Cause::CannotLoad => bail!("cannot run the solver{}", log_tail(&attempt.ending.stderr)),
            Cause::Killed => std::thread::sleep(SIGNAL_GRACE),
            Cause::IllegalInstruction => {
                Message::print(self.name, Payload::Warning(Warning::IllegalInstruction))?
            }
            _ => {}
        }
        Ok(attempt)
    }
}

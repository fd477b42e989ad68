//! The hidden subcommand that engines start in the archive: it runs one chunk of cases.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};

use super::agent::{self, Visit};
use super::archive::Order;
use super::log_tail;
use super::message::{Event, Message, Packed};
use crate::engine::Engine;
use crate::engine::local::Local;
use crate::model::{Limits, Variables, Warning};
use crate::problem::{Attempt, CaseInfo, Problem, Site};
use crate::process::{Ending, Failure, Launch, Supervisor, guardian, interrupt};
use crate::solver::Solver;

/// The name of the subcommand.
pub const SUBCOMMAND: &str = "internal-worker";
/// An engine that ends a job signals its processes one by one, and may reach the solver first.
const SIGNAL_GRACE: Duration = Duration::from_secs(1);
/// What loaders and `env` say of a program that they cannot start.
const LOADER_COMPLAINTS: &[&str] = &[
    "error while loading shared libraries",
    ": version `",
    "Error relocating",
    "Library not loaded",
    "Exec format error",
    "/env: ",
];

/// Runs `chunk`, whose entries are `seed:hash`, or with none is the host's agent. Without `jobs`,
/// it shares the agent's. Says whether all went well.
pub fn serve(name: &str, jobs: Option<usize>, env: &str, chunk: &[String]) -> Result<bool> {
    if chunk.is_empty() {
        return agent::serve(jobs).map(|()| true);
    }
    interrupt::catch();
    let archive = std::env::current_dir()?;
    let visit = jobs.is_none().then(|| Visit::begin(&archive)).transpose()?;
    let env = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(env)?)?;
    let jobs = visit.as_ref().map(Visit::jobs).or(jobs).unwrap_or(1);
    match run_chunk(name, jobs, &env, chunk, &archive, visit.as_ref()) {
        _ if interrupt::requested() => bail!("interrupted"),
        Ok(()) => Ok(true),
        Err(error) => Message::print(name, Event::Error(format!("{error:#}"))).map(|()| false),
    }
}

fn run_chunk(
    name: &str,
    jobs: usize,
    env: &Variables,
    chunk: &[String],
    archive: &Path,
    visit: Option<&Visit>,
) -> Result<()> {
    let tell = |event| Message::print(name, event);
    let order = Order::read(archive)?;
    let scratch = match visit {
        Some(_) => tempfile::tempdir_in(archive)?,
        None => tempfile::Builder::new().prefix("tester-").tempdir()?,
    };
    guardian::remove_later(scratch.path());
    let config = order.config(archive)?;
    std::env::set_current_dir(archive.join(&order.project))?;
    let in_dir = &archive.join(&order.in_dir);
    let site = Site { root: Path::new("."), in_dir, cache: scratch.path(), notify: drop };
    let problem = crate::problem::open(config.problem.as_ref(), site)?;

    let mut cases = Vec::new();
    let entries = chunk.iter().map(|entry| {
        let (seed, hash) = entry.split_once(':').context("a case has no hash")?;
        Ok((seed.parse::<u64>()?, hash))
    });
    let (seeds, hashes): (Vec<u64>, Vec<&str>) = entries.collect::<Result<_>>()?;
    let made = problem.prepare(&seeds).ok();
    for (place, (&seed, hash)) in seeds.iter().zip(hashes).enumerate() {
        // A generator that does not work here must not hide the cases that were sent instead.
        let case = match &made {
            Some(made) => made.get(place).cloned(),
            None => problem.prepare(&[seed]).ok().and_then(|mut made| made.pop()),
        };
        match case.filter(|case| case.hash == hash) {
            Some(case) => cases.push(case),
            None if visit.is_some() => tell(Event::Lacks(seed))?,
            None => bail!("the case of seed {seed} in {} is not the same", order.in_dir.display()),
        }
    }

    let solver = Solver::shipped(Launch {
        program: locate(archive.join(&order.program))?,
        args: order.args,

        folder: Some(archive.join(&order.solver_folder)),
        ..Launch::default()
    });
    let mut engine = Local {
        problem: &Hosted { problem: &*problem, visit, name },
        solver: &solver,

        limits: Limits { time: order.time_limit, memory_mib: order.memory_limit_mib },
        jobs,
    };
    let warnings = engine.run((&cases, env), &mut |result, files| {
        let (answer, stderr) = (Packed::of(&files.answer), Packed::of(&files.stderr));
        tell(Event::Finished { result: result.into(), answer, stderr }).map(ControlFlow::Continue)
    })?;
    warnings.into_iter().try_for_each(|warning| tell(Event::Warning(warning)))
}

/// An interpreter is not shipped, and may lie elsewhere on this machine.
fn locate(program: PathBuf) -> Result<PathBuf> {
    let name = program.file_name().unwrap_or_default();
    if program.is_file() {
        return Ok(program);
    }
    which::which(name).ok().with_context(|| {
        format!("cannot run the solver: `{}` is not installed there", name.display())
    })
}

/// A problem whose attempts wait for room on the host, and do not blame the solver for the host.
struct Hosted<'a> {
    problem: &'a dyn Problem,
    visit: Option<&'a Visit>,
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
        let slot = self.visit.map(Visit::take_slot).transpose()?;
        let attempt = self.problem.attempt(case, solver, limits, supervisor);
        drop(slot);
        let attempt = attempt.context("cannot run a case")?;
        if let Err(failure) = &attempt.outcome {
            self.examine(failure, &attempt.ending)?;
        }
        Ok(attempt)
    }
}

impl Hosted<'_> {
    fn examine(&self, failure: &Failure, ending: &Ending) -> Result<()> {
        let is_complaint = |line: &str| LOADER_COMPLAINTS.iter().any(|text| line.contains(text));
        let (reason, said) = (&failure.reason, String::from_utf8_lossy(&ending.stderr));
        if reason.starts_with("the judge") && is_complaint(reason) {
            bail!("cannot run the judge: {reason}");
        } else if ending.stdout.is_empty() && said.lines().next().is_some_and(is_complaint) {
            bail!("cannot run the solver{}", log_tail(&ending.stderr));
        } else if reason.contains("SIGTERM") || reason.contains("SIGKILL") {
            std::thread::sleep(SIGNAL_GRACE);
        } else if reason.contains("SIGILL") {
            Message::print(self.name, Event::Warning(Warning::IllegalInstruction))?;
        }
        Ok(())
    }
}

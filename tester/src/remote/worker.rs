//! The hidden subcommand that engines start in the parcel: it runs one chunk of cases.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::keeper::{self, Visit};
use super::last_words;
use super::parcel::Order;
use super::report::{News, Packed, Report};
use crate::batch::{Engine, Local};
use crate::cli::Exit;
use crate::history::History;
use crate::problem::{Attempt, CaseInfo, Problem};
use crate::process::{Ending, Failure, Launch, Limits, Supervisor, guardian, interrupt};
use crate::project::Project;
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

#[derive(clap::Args)]
pub struct Args {
    /// The name to report under
    #[arg(long, default_value = "")]
    name: String,
    /// Cases at a time. A worker without it shares the jobs of the host's keeper
    #[arg(long)]
    jobs: Option<usize>,
    /// The cases to run, as seed:hash. With none, be the keeper
    #[arg(value_delimiter = ',')]
    chunk: Vec<String>,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result<Exit> {
    if args.chunk.is_empty() {
        return keeper::serve(args.jobs).map(|()| Exit::Success);
    }
    interrupt::catch();
    let parcel = std::env::current_dir()?;
    let visit = args.jobs.is_none().then(|| Visit::begin(&parcel)).transpose()?;
    match run_chunk(&args, &parcel, visit.as_ref()) {
        _ if interrupt::requested() => Ok(Exit::Interrupted),
        Ok(()) => Ok(Exit::Success),
        Err(error) => {
            Report::print(&args.name, News::Error(format!("{error:#}"))).map(|()| Exit::Failure)
        }
    }
}

fn run_chunk(args: &Args, parcel: &Path, visit: Option<&Visit>) -> Result<()> {
    let tell = |news| Report::print(&args.name, news);
    let order = Order::read(parcel)?;
    let scratch = match visit {
        Some(_) => tempfile::tempdir_in(parcel)?,
        None => tempfile::Builder::new().prefix("tester-").tempdir()?,
    };
    guardian::remove_later(scratch.path());
    let config = order.config(parcel)?;
    std::env::set_current_dir(parcel.join(&order.project))?;
    let project = Project { config, history: History::at(scratch.path()) };
    let problem = project.problem(&parcel.join(&order.in_dir))?;

    let mut cases = Vec::new();
    let entries = args.chunk.iter().map(|entry| {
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
            None if visit.is_some() => tell(News::Lacks(seed))?,
            None => bail!("the case of seed {seed} in {} is not the same", order.in_dir.display()),
        }
    }

    let solver = Solver::shipped(Launch {
        program: locate(parcel.join(&order.program))?,
        args: order.args,
        env: order.env,
        folder: Some(parcel.join(&order.solver_folder)),
        shares_stderr: false,
    });
    let engine = Local {
        problem: &Hosted { problem: &*problem, visit, name: &args.name },
        solver: &solver,
        launch: &solver.launch,
        limits: Limits { time: order.time_limit, memory_mib: order.memory_limit_mib },
        jobs: visit.map(Visit::jobs).or(args.jobs).unwrap_or(1),
    };
    let warnings = engine.run(&cases, &mut |result, files| {
        let (answer, stderr) = (Packed::of(&files.answer), Packed::of(&files.stderr));
        tell(News::Finished { result: result.into(), answer, stderr }).map(ControlFlow::Continue)
    })?;
    warnings.into_iter().try_for_each(|warning| tell(News::Warning(warning)))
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
        let seat = self.visit.map(Visit::take_seat).transpose()?;
        let attempt = self.problem.attempt(case, solver, limits, supervisor);
        drop(seat);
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
            bail!("cannot run the solver{}", last_words(&ending.stderr));
        } else if reason.contains("SIGTERM") || reason.contains("SIGKILL") {
            std::thread::sleep(SIGNAL_GRACE);
        } else if reason.contains("SIGILL") {
            let text = "a program met an illegal instruction: was it built for another CPU?";
            Report::print(self.name, News::Warning(text.into()))?;
        }
        Ok(())
    }
}

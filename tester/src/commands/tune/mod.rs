//! `tester tune`

mod outcome;
mod sampler;
mod search;
mod study;

use std::num::NonZeroU16;
use std::time::Duration;

use crate::commands::project::Project;
use crate::config;
use crate::engine::Work;
use crate::model::{Limits, MAX_SEEDS, SeedList};
use crate::output::document::Format;
use crate::process::interrupt;
use crate::solver::Request;
use anyhow::{Result, ensure};

use self::search::{Search, parse_name};
use self::study::{Interrupted, Role, Study};
use super::{Exit, note, parse_time_limit, print};

/// Far from the seeds that results are reported on.
const DEFAULT_SEEDS: std::ops::Range<u64> = 10_000..10_100;
const DEFAULT_TRIALS: usize = 30;

/// Search the parameters in tester.toml, and confirm the winner on fresh seeds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester tune --trials 50 --seeds 10000-10199
  tester tune --study cooling -- ./a.out

The same command resumes a study, and more --trials extend it. In tester.toml:
  [tune.params]
  START_TEMP = { real = [0.1, 100], log = true }
  BEAM = { int = [1, 50] }
  MODE = { choice = [\"greedy\", \"anneal\"] }")]
pub struct Args {
    /// How many settings to try in all [default: 30]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// The seeds that all trials share [default: 10000-10099]
    #[arg(long, value_name = "LIST")]
    seeds: Option<SeedList>,
    /// How many fresh seeds to confirm the winner on [default: twice the trials' seeds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_SEEDS))]
    confirm: Option<u64>,
    /// The study's name [default: one for each solver, set of parameters and seeds]
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    study: Option<String>,
    /// Fail unless there is a study to resume
    #[arg(long)]
    resume: bool,
    /// Cases at a time [default: the physical cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Wall time for each case [default: 2]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    time_limit: Option<Duration>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The solver [default: as for `tester run`]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open()?;
    let tune = &project.config.tune;
    ensure!(
        !tune.params.is_empty(),
        "{} has no [tune.params]; see `tester tune --help`",
        config::FILE
    );
    let seeds =
        args.seeds.or_else(|| tune.seeds.clone()).unwrap_or_else(|| DEFAULT_SEEDS.collect());
    let search = Search {
        space: &tune.params,
        seeds: &seeds,
        trials: args.trials.or(tune.trials).unwrap_or(DEFAULT_TRIALS),
        confirm: args.confirm.unwrap_or(MAX_SEEDS.min(2 * seeds.as_slice().len() as u64)),
    };
    let solver = project.solver(&Request { command: args.command, ..Request::default() })?;
    let problem = project.problem(&project.in_dir())?;
    let limits =
        Limits { time: args.time_limit.unwrap_or(project.limits().time), ..project.limits() };
    let work = Work {
        root: &project.root,
        config: &project.config,
        scratch: &project.scratch()?,
        in_dir: &project.in_dir(),
        problem: &*problem,
        solver: &solver,
        limits,
        jobs: args.jobs,
        may_stop_early: true,
        notify: note,
    };

    interrupt::catch();
    let mut study = Study::open(&project, args.study, work, &search)?;
    let is_resumed = study.find(Role::Trial(0)).is_some();
    ensure!(
        is_resumed || !args.resume,
        "nothing to resume: no study has this solver, these parameters and these seeds"
    );
    note(format!(
        "{} the study in {}.",
        if is_resumed { "Resuming" } else { "Starting" },
        study.folder.display()
    ));
    let outcome = match search.run(&mut study) {
        Err(error) if error.is::<Interrupted>() => {
            note(error);
            return Ok(Exit::Interrupted);
        }
        outcome => outcome?,
    };
    print(outcome.render(Format::json_if(args.json))?)?;
    Ok(Exit::Success)
}

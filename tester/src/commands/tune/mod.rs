//! `tester tune`

mod clock;
mod runner;
mod stages;
mod starts;

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use self::clock::Clock;
use self::runner::{Interrupted, Runner};
use self::stages::Stages;
use super::choice::{CaseArgs, SolverArgs};
use super::compare::{MeasureArg, scale};
use super::project::Project;
use super::{Exit, note, placement, print};
use crate::analysis::Scale;
use crate::analysis::tuning::Outcome;
use crate::config;
use crate::config::tune::{Budget, Setting, TuneConfig};
use crate::engine::{self, Work, check_same_cases};
use crate::model::{Filter, MAX_SEEDS, Measure, RunInfo, RunRecord, RunRequest, SeedList};
use crate::output::document::Format;
use crate::output::warn;
use crate::process::interrupt;
use crate::solver::Solver;
use crate::store::study::{self, Entry, Goal, Lock, Record, Slot, Study, Terms};

/// Far from the seeds that results are reported on.
const DEFAULT_SEEDS: std::ops::Range<u64> = 10_000..10_100;
const DEFAULT_TRIALS: usize = 100;

/// Search the parameters in tester.toml, and confirm the winner on fresh seeds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester tune --budget 30m
  tester tune --trials 200 --where 'n>=30' --hosts a,b
  tester tune --study cooling --start 'START_TEMP=5 BEAM=10' -- ./a.out

The same command resumes a study, and more --trials or --budget extend it. In tester.toml:
  [tune.params]
  START_TEMP = { real = [0.1, 100], log = true }
  BEAM = { int = [1, 50] }
  MODE = { choice = [\"greedy\", \"anneal\"] }")]
pub struct Args {
    /// How many settings to try in all [default: 100, or as many as --budget allows]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// How long the study may take in all, with its confirmation, such as 30m or 1h30m
    #[arg(long, value_name = "TIME")]
    budget: Option<Budget>,
    /// The seeds that the search may use [default: 10000-10099]
    #[arg(long, value_name = "LIST")]
    seeds: Option<SeedList>,
    /// Tune for the cases that pass, such as 'n>=30'
    #[arg(long = "where", value_name = "COND")]
    filters: Vec<Filter>,
    #[command(flatten)]
    measure: MeasureArg,
    /// A setting to try first, such as 'BEAM=10 MODE=anneal'; may be given again
    #[arg(long = "start", value_name = "SETTING", value_parser = starts::parse)]
    starts: Vec<Setting>,
    /// How many fresh seeds to confirm the winner on [default: twice the search's seeds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_SEEDS))]
    confirm: Option<u64>,
    /// The study's name [default: one for each solver, judge, measure, parameters and seeds]
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    study: Option<String>,
    /// Fail unless there is a study to resume, and run it where it ran before
    #[arg(long)]
    resume: bool,
    /// Cases at a time [default: the physical cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    #[command(flatten)]
    cases: CaseArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    placement: placement::Args,
}

fn parse_name(name: &str) -> Result<String> {
    study::check_name(name).map(|()| name.into())
}

pub fn run(args: Args) -> Result<Exit> {
    match tune(&args) {
        Err(error) if error.is::<Interrupted>() => {
            note(error);
            Ok(Exit::Interrupted)
        }
        outcome => outcome.map(|()| Exit::Success),
    }
}

/// What a study has found so far.
pub fn outcome(project: &Project, study: &Study) -> Result<Outcome> {
    Outcome::of(study, &scale_of(project, study)?)
}

fn scale_of(project: &Project, study: &Study) -> Result<Scale> {
    let measure = Some(study.record.terms.measure);
    // Unless the user chose the measure, a comparison warns where another disagrees.
    let named = measure.filter(|&own| own != Measure::default() || project.measure().is_some());
    scale(project, named, &Vec::from_iter(study.runs.values()))
}

fn tune(args: &Args) -> Result<()> {
    let started = Instant::now();
    let project = Project::open()?;
    let tune = &project.config.tune;
    ensure!(
        !tune.params.is_empty(),
        "{} has no [tune.params]; see `tester tune --help`",
        config::FILE
    );
    let seeds = args.seeds.clone().or_else(|| tune.seeds.clone());
    let seeds = seeds.unwrap_or_else(|| DEFAULT_SEEDS.collect());
    let filter: Filter = args.filters.iter().cloned().collect();
    let limits = args.cases.limits(&project);
    let in_dir = args.cases.in_dir(&project);
    let solver = project.solver_without(&args.solver.request(), vec![in_dir.clone()])?;
    if let Some(name) = tune.params.keys().find(|name| solver.builds_with(name)) {
        ensure!(!args.solver.no_build, "--no-build: each value of {name} needs a build");
    }
    let defaults = starts::defaults(&tune.params, &solver.info.env);
    let starts = starts::all(&args.starts, tune, &defaults, &project.root)?;
    let problem = project.problem(&in_dir)?;
    let cases = problem.prepare(seeds.as_slice())?;
    let fingerprints = problem.fingerprints();
    let terms = Terms {
        solver: solver.info.fingerprint.clone(),
        judge: fingerprints.as_ref().map(|both| both.judge.clone()),
        generator: fingerprints.and_then(|both| both.generator),
        objective: project.objective(),
        measure: args.measure.measure.or(project.measure()).unwrap_or_default(),
        parameters: tune.params.clone(),
        seeds: seeds.to_string(),
        filter: (!filter.is_empty()).then(|| filter.to_string()),
        time_limit: limits.time.as_secs_f64(),
        memory_limit: limits.memory_mib,
    };
    let template = template(&project, &terms, &in_dir);
    let (mut study, _lock) = open(&project, args, terms, &solver)?;
    if let Some(run) = study.run(Slot::search(0)) {
        check_same_cases(run, &cases)?;
    }

    let record = &mut study.record;
    if record.trials.is_empty() {
        record.trials.push(Entry { setting: defaults, ..Entry::default() });
    }
    let goal = set_goal(record, args, tune, starts);
    let earlier = args.resume.then(|| record.placement.clone());
    record.placement = args.placement.placement().or(earlier).unwrap_or_default();
    let work = Work {
        root: &project.root,
        config: &project.config,
        scratch: &project.scratch()?,
        in_dir: &in_dir,
        problem: &*problem,
        solver: &solver,
        limits,
        jobs: args.jobs,
        may_stop_early: false,
        notify: note,
    };
    interrupt::catch();
    let engine = engine::open(&record.placement, work)?;
    let runs: usize = study.runs.values().map(|run| run.results.len()).sum();
    let spent = study.record.spent;
    let longest = limits.time.as_secs_f64() / engine.slots() as f64;
    let pace = if spent > 0.0 && runs > 0 { spent / runs as f64 } else { longest };
    let clock = Clock::new(goal.budget, spent, started, pace);
    let runner = Runner::new(study, clock, &solver, engine, template);
    let mut stages = Stages {
        project: &project,
        problem: &*problem,
        runner,
        goal,
        filter,
        confirm: args.confirm,
    };
    stages.run(&cases)?;
    let outcome = outcome(&project, &stages.runner.study)?;
    print(outcome.render(Format::json_if(args.json), solver.info.name.as_deref())?)
}

fn open(project: &Project, args: &Args, terms: Terms, solver: &Solver) -> Result<(Study, Lock)> {
    let (history, name) = (&project.store.history, args.study.as_deref());
    let Some((study, lock)) = Study::find(history, name, &terms, &solver.released_fingerprint)?
    else {
        ensure!(
            !args.resume,
            "nothing to resume: no study has this solver, judge, measure, parameters and seeds"
        );
        let (study, lock) = Study::start(history, name, terms)?;
        note(format!("Starting the study in {}.", study.folder.display()));
        return Ok((study, lock));
    };
    note(format!("Resuming the study in {}.", study.folder.display()));
    if study.is_released_format() && terms.judge.is_some() {
        warn(
            "this study did not record its judge; if that has changed, start another with --study NAME",
        );
    }
    Ok((study, lock))
}

/// Takes the goal from the flags, else from `tester.toml`, else from the last time. One that
/// leaves room for more trials opens a finished search again.
fn set_goal(record: &mut Record, args: &Args, tune: &TuneConfig, starts: Vec<Setting>) -> Goal {
    let seconds = |budget: Option<Budget>| budget.map(|budget| budget.0.as_secs_f64());
    let earlier = record.goal.as_ref().map_or((None, None), |goal| (goal.trials, goal.budget));
    let sources =
        [(args.trials, seconds(args.budget)), (tune.trials, seconds(tune.budget)), earlier];
    let given = sources.into_iter().find(|&limits| limits != (None, None));
    let (trials, budget) = given.unwrap_or((Some(DEFAULT_TRIALS), None));
    let goal = Goal { trials, budget, starts };

    let has_trials = trials.is_none_or(|trials| trials >= record.trials.len());
    let has_time = budget.is_none_or(|budget| budget > record.spent);
    if record.goal.as_ref() != Some(&goal) && has_trials && has_time {
        record.choice = None;
    }
    if record.choice.is_some() || !has_time {
        let spent = jiff::SignedDuration::from_secs(record.spent as i64);
        let trials = record.trials.len() - 1;
        note(format!(
            "Its search is over, at trial {trials} after {spent:#}; raise --trials or --budget to go on."
        ));
    }
    record.goal = Some(goal.clone());
    goal
}

fn template(project: &Project, terms: &Terms, in_dir: &Path) -> RunInfo {
    let request = RunRequest {
        time_limit: terms.time_limit,
        memory_limit_mib: terms.memory_limit,
        in_dir: in_dir.into(),
        ..RunRequest::default()
    };
    let record = RunRecord {
        problem: project.problem_name().into(),
        objective: terms.objective,
        judge: terms.judge.clone(),
        generator: terms.generator.clone(),
        ..RunRecord::default()
    };
    RunInfo { request, record }
}

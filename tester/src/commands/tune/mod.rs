//! `tester tune`

mod clock;
mod runner;
mod stages;
mod starts;

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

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
use crate::model::{Filter, MAX_SEEDS, Measure, Role, RunInfo, RunRecord, RunRequest, SeedList};
use crate::output::document::Format;
use crate::output::warn;
use crate::problem::{CaseInfo, Problem};
use crate::process::interrupt;
use crate::solver::Solver;
use crate::store::study::{self, Entry, Goal, Lock, Record, Slot, Study, Terms};

/// Far from the seeds that results are reported on.
const DEFAULT_SEEDS: std::ops::Range<u64> = 10_000..10_100;
const UNPROVEN: &str =
    "an earlier version stored it with no source, so nothing shows that the solver is the same";
const DEFAULT_TRIALS: usize = 100;

/// Search the parameters in tester.toml, and confirm the winner on fresh seeds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester tune --budget 30m
  tester tune --trials 200 --where 'n>=30' --hosts a,b
  tester tune --show cooling --json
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
    /// Print a stored study and run nothing [default: the latest]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["study", "resume", "trials", "budget"])]
    show: Option<Option<String>>,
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
    if let Some(name) = &args.show {
        return show(&project, name.as_deref(), Format::json_if(args.json));
    }
    let tune = &project.config.tune;
    project.doubts(args.measure.measure, &[]).iter().for_each(warn);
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
    let prepare =
        || Ok((project.solver(&args.solver.request(), &in_dir, &[])?, project.problem(&in_dir)?));
    let (mut solver, mut problem) = prepare()?;
    if let Some(name) = tune.params.keys().find(|name| solver.builds_with(name)) {
        ensure!(!args.solver.no_build, "--no-build: each value of {name} needs a build");
    }
    let defaults = starts::defaults(&tune.params, &solver.info.env);
    let starts = starts::all(&args.starts, tune, &defaults, &project.root)?;
    let command = |role| Some(problem.program(role)?.command.clone());
    let terms = Terms {
        solver: solver.info.fingerprint.clone(),
        judge: command(Role::Judge),
        generator: command(Role::Generator),
        objective: project.objective(),
        measure: args.measure.measure.or(project.measure()).unwrap_or_default(),
        parameters: tune.params.clone(),
        seeds: seeds.to_string(),
        filter: (!filter.is_empty()).then(|| filter.to_string()),
        time_limit: limits.time.as_secs_f64(),
        memory_limit: limits.memory_mib,
    };
    let found = find(&project, args, &terms, &mut solver, &mut problem, prepare)?;
    let cases = problem.prepare(seeds.as_slice())?;
    let mut template = template(&project, &terms, &in_dir);
    template.record.features = cases.first().map(CaseInfo::feature_names);
    template.record.source = solver.origin.source.as_ref().map(|source| source.id.clone());
    let (mut study, _lock) = found.map_or_else(|| start(&project, args, terms), Ok)?;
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
    let runner = Runner::new(study, clock, &solver, &*problem, engine, template);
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

/// The study to go on with, and a solver that is held to its files.
fn find(
    project: &Project,
    args: &Args,
    terms: &Terms,
    solver: &mut Solver,
    problem: &mut Box<dyn Problem>,
    prepare: impl Fn() -> Result<(Solver, Box<dyn Problem>)>,
) -> Result<Option<(Study, Lock)>> {
    let (history, name) = (&project.store.history, args.study.as_deref());
    for candidate in Study::candidates(history, name, terms)? {
        let (study, lock) = Study::open(history, &candidate)?;
        let earlier = study.conditions();
        let refusal = if !study.has_facts() {
            Some(format!("{UNPROVEN}; `tester tune --show {candidate}` prints it"))
        } else if let Some(term) = study.record.terms.difference(terms) {
            Some(format!("its {term} changed"))
        } else {
            let stored = study.run(Slot::search(0)).and_then(|run| run.stored.as_ref());
            let source = stored.and_then(|stored| stored.source(history).ok());
            let (start, limits) = (study.record.started, args.cases.limits(project));
            let today =
                engine::look_again(&earlier, start, source.as_ref(), solver, &**problem, limits)?;
            earlier.disparities(&today).first().map(ToString::to_string)
        };
        let Some(refusal) = refusal else {
            note(format!("Resuming the study in {}.", study.folder.display()));
            return Ok(Some((study, lock)));
        };
        ensure!(
            name.is_none(),
            "cannot resume the study `{candidate}`: {refusal}; start another with --study NAME"
        );
        (*solver, *problem) = prepare()?;
    }
    Ok(None)
}

fn start(project: &Project, args: &Args, terms: Terms) -> Result<(Study, Lock)> {
    let history = &project.store.history;
    if args.resume {
        let is_old = |name: &String| Study::read(history, name).is_ok_and(|it| !it.has_facts());
        if let Some(name) = Study::names(history).into_iter().find(is_old) {
            bail!(
                "cannot resume the study `{name}`: {UNPROVEN}; `tester tune --show {name}` prints it"
            );
        }
        bail!("nothing to resume: no study has this solver, judge, measure, parameters and seeds");
    }
    let (study, lock) = Study::start(history, args.study.as_deref(), terms)?;
    note(format!("Starting the study in {}.", study.folder.display()));
    Ok((study, lock))
}

/// Prints a stored study, and runs nothing.
fn show(project: &Project, name: Option<&str>, format: Format) -> Result<()> {
    let history = &project.store.history;
    let names = Study::names(history);
    let latest = names.iter().max_by_key(|name| Study::saved(history, name));
    let name = name.or(latest.map(String::as_str)).context("no study is stored in this folder")?;
    ensure!(
        names.iter().any(|known| known == name),
        "no study is called `{name}`; those here are: {}",
        if names.is_empty() { "none".into() } else { names.join(", ") }
    );
    let study = Study::read(history, name)?;
    let stored = study.run(Slot::search(0)).and_then(|run| run.stored.as_ref());
    let solver = stored.and_then(|stored| stored.info.record.solver.name.as_deref());
    note(format!("The study in {}.", study.folder.display()));
    if study.record.choice.is_none() {
        note("Its search is not over.");
    }
    print(outcome(project, &study)?.render(format, solver)?)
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

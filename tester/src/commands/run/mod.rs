//! `tester run` from end to end: plan, prepare, run, store, report.

mod args;
mod baseline;
mod drift;
mod pairing;
mod plan;
mod publish;
mod record;
mod report;
mod resume;
mod select;
mod summary;
mod watch;

use anyhow::{Context, Result};

pub use self::args::Args;
use self::pairing::Rival;
use self::plan::Plan;
use self::record::Recorder;
use self::report::Report;
pub use self::summary::summarise;
use super::project::Project;
use super::{Exit, note};
use crate::config::Doubt;
use crate::engine::{self, Answers, Engine, Work};
use crate::model::StoredRun;
use crate::output::document::Format;
use crate::output::{warn, warn_once};
use crate::problem::CaseInfo;
use crate::process::interrupt;
use crate::solver::{Request, Solver};

/// Bad input is found before anything is stored or overwritten.
pub fn run(args: &Args) -> Result<Exit> {
    let project = &Project::open()?;
    super::init::surprise(&project.root).into_iter().for_each(warn);
    let Some(mut plan) = Plan::new(project, args)? else {
        note("The last run had no failures.");
        return Ok(Exit::Success);
    };
    warn_of_assumptions(project, args);
    let request = plan.request.clone();
    publish::check_writable(request.csv.as_deref().unwrap_or(&project.csv()))?;
    interrupt::catch();
    let outputs = Vec::from_iter([&request.out_dir].into_iter().chain(&request.csv).cloned());
    let prepare = |solver: &Request| project.solver(solver, &request.in_dir, &outputs);
    let mut solver = prepare(&plan.solver)?;
    let problem = &*project.problem(&request.in_dir)?;
    if let Some(stored) = &plan.resumed {
        resume::take_up(project, stored, &mut solver, problem, plan.limits()?)?;
    }
    let mut cases = problem.prepare(plan.seeds.as_slice())?;
    if !args.resume && !args.filters.is_empty() {
        let filter = args.filters.iter().cloned().collect();
        plan.request.is_picked |= select::keep_matching(&mut cases, &filter, project)?;
    }
    Answers::open(&request.out_dir, &request.in_dir)?;
    let mut rival = Rival::new(project, &mut plan, problem, &cases, &prepare)?;
    let work = Work {
        root: &project.root,
        config: &project.config,
        scratch: &project.scratch()?,
        in_dir: &request.in_dir,
        problem,
        solver: &solver,
        limits: plan.limits()?,
        jobs: request.jobs,
        may_stop_early: request.stop_early,
        notify: note,
    };
    let engine = &mut *match engine::open(&request.remote, work) {
        Err(error) if args.remote.placement().is_none() => {
            return Err(error.context("cannot resume where the run began; --local resumes here"));
        }
        engine => engine?,
    };
    let is_local = !request.remote.slurm && request.remote.hosts.is_empty();
    let baseline =
        plan.baseline.as_ref().filter(|_| plan.resumed.is_none() && !plan.request.interleave);
    if baseline.is_some_and(|it| drift::is_foreseen(&it.run, engine.slots(), is_local)) {
        rival.check(&mut plan, engine, &cases)?;
    }

    loop {
        let recorder = Recorder { project, plan: &plan, problem };
        let mut stored = play(&recorder, engine, &solver, &rival, &mut cases)?;
        let report = Report::of(project, &stored)?;
        let had_repeated = rival.repeats;
        if report.may_have_drifted() && rival.check(&mut plan, engine, &cases)? {
            // Its results stay in the history, under no name, and the run begins again.
            stored.set_name(None)?;
            stored.set_comment(Some("set aside, since the machine was not as for its baseline"))?;
            plan.resumed = None;
            continue;
        }
        let close = report.if_close().filter(|_| is_local && !rival.repeats);
        let gauged = close.map(|run| drift::sensitivity(engine, &solver, run, &cases));
        let sensitivity = gauged.transpose()?.flatten();
        if rival.repeats != had_repeated || sensitivity.is_some() {
            let record = &mut stored.info.record;
            (record.baseline_repeats, record.sensitivity) = (rival.repeats, sensitivity);
            stored.save_info()?;
            return Report::of(project, &stored)?.publish(project, Format::json_if(args.json));
        }
        return report.publish(project, Format::json_if(args.json));
    }
}

/// Stores a run, or opens the one that is resumed, and plays its cases.
fn play(
    recorder: &Recorder<'_>,
    engine: &mut dyn Engine,
    solver: &Solver,
    rival: &Rival<'_>,
    cases: &mut [CaseInfo],
) -> Result<StoredRun> {
    let Recorder { project, plan, problem } = *recorder;
    let is_played = rival.player().is_some();
    let test = plan.baseline.as_ref().map(|it| it.start_test(project, plan, cases, is_played));
    let test = test.transpose()?;
    let answers = Answers::open(&plan.request.out_dir, &plan.request.in_dir)?;
    interrupt::check()?;
    let collapse = test.as_ref().and_then(|test| test.collapse);
    let mut sides = recorder.open(solver, rival, cases, collapse)?;
    watch::run(project, problem, engine, &mut sides, cases, answers, test).with_context(|| {
        format!(
            "the run has stopped; its results so far are kept as {}, for `tester run --resume`",
            sides[0].stored.id
        )
    })?;
    Ok(sides.swap_remove(0).stored)
}

fn warn_of_assumptions(project: &Project, args: &Args) {
    let is_overridden = |doubt: &Doubt| match doubt {
        Doubt::TimeLimit { .. } => args.case.time_limit.is_some(),
        Doubt::Measure => args.measure.measure.is_some(),
        Doubt::Solver { .. } => args.solver.is_chosen(),
        _ => false,
    };
    project.config.doubts().iter().filter(|doubt| !is_overridden(doubt)).for_each(warn_once);
}

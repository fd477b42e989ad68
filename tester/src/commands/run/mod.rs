//! `tester run` from end to end: plan, prepare, run, store, report.

mod args;
mod baseline;
mod plan;
mod publish;
mod record;
mod resume;
mod select;
mod summary;
mod watch;

use anyhow::{Context, Result};

pub use self::args::Args;
use self::baseline::Baseline;
use self::plan::Plan;
use self::record::Recorder;
pub use self::summary::summarise;
use super::compare::scale;
use super::project::Project;
use super::{Exit, note, print};
use crate::analysis::compare::Comparison;
use crate::config::Doubt;
use crate::engine::{self, Answers, Work};
use crate::model::{Filter, Run, StoredRun};
use crate::output::document::Format;
use crate::output::warn;
use crate::process::interrupt;

/// Bad input is found before anything is stored or overwritten.
pub fn run(args: &Args) -> Result<Exit> {
    let project = &Project::open()?;
    super::init::surprise(&project.root).into_iter().for_each(warn);
    let Some(plan) = Plan::new(project, args)? else {
        note("The last run had no failures.");
        return Ok(Exit::Success);
    };
    warn_of_assumptions(project, args);
    let request = &plan.request;
    publish::check_writable(request.csv.as_deref().unwrap_or(&project.csv()))?;
    interrupt::catch();
    let outputs = Vec::from_iter([&request.out_dir].into_iter().chain(&request.csv).cloned());
    let prepare = |solver| project.solver(&solver, &request.in_dir, &outputs);
    let mut solver = prepare(plan.solver.clone())?;
    let rival = plan.rival(project)?.map(prepare).transpose()?;
    let problem = project.problem(&request.in_dir)?;
    if let Some(stored) = &plan.resumed {
        resume::take_up(project, stored, &mut solver, &*problem, plan.limits()?)?;
    }
    let recorder = Recorder { project, plan: &plan, problem: &*problem };
    let mut cases = problem.prepare(plan.seeds.as_slice())?;
    if !args.resume && !args.filters.is_empty() {
        select::keep_matching(&mut cases, &args.filters.iter().cloned().collect(), project)?;
    }
    let answers = Answers::open(&request.out_dir, &request.in_dir)?;
    let test =
        plan.baseline.as_ref().map(|baseline| baseline.start_test(project, &plan, &mut cases));
    let test = test.transpose()?;
    let work = Work {
        root: &project.root,
        config: &project.config,
        scratch: &project.scratch()?,
        in_dir: &request.in_dir,
        problem: &*problem,
        solver: &solver,
        limits: plan.limits()?,
        jobs: request.jobs,
        may_stop_early: request.stop_early,
        notify: note,
    };
    let engine = match engine::open(&request.remote, work) {
        Err(error) if args.remote.placement().is_none() => {
            return Err(error.context("cannot resume where the run began; --local resumes here"));
        }
        engine => engine?,
    };
    interrupt::check()?;

    let collapse = test.as_ref().and_then(|test| test.collapse);
    let mut sides = recorder.open(&solver, rival.as_ref(), &cases, collapse)?;
    let live = test.map(|test| test.live);
    watch::run(project, &*problem, engine, &mut sides, &cases, answers, live).with_context(
        || {
            format!(
                "the run has stopped; its results so far are kept as {}, for `tester run --resume`",
                sides[0].stored.id
            )
        },
    )?;
    let baseline = match sides.get(1) {
        Some(rerun) => Some(rerun.stored.load()?),
        None => plan.baseline.map(|baseline| baseline.run),
    };
    report(project, &sides[0].stored, baseline.as_ref(), Format::json_if(args.json))
}

fn warn_of_assumptions(project: &Project, args: &Args) {
    let is_overridden = |doubt: &Doubt| match doubt {
        Doubt::TimeLimit { .. } => args.case.time_limit.is_some(),
        Doubt::Measure => args.measure.measure.is_some(),
        Doubt::Solver { .. } => args.solver.is_chosen(),
        _ => false,
    };
    project.config.doubts().iter().filter(|doubt| !is_overridden(doubt)).for_each(warn);
}

/// Writes the CSV file and the summary. The summary is printed even if the file cannot be written.
fn report(
    project: &Project,
    stored: &StoredRun,
    baseline: Option<&Run>,
    format: Format,
) -> Result<Exit> {
    let run = &stored.load()?;
    let runs = Vec::from_iter([run].into_iter().chain(baseline));
    let scale = &scale(project, stored.info.request.measure, &runs)?;
    let mut summary = summarise(project, stored, run, scale)?;
    summary.warnings.iter().for_each(warn);
    let rerun = baseline.filter(|_| stored.info.request.interleave);
    let done = rerun.map_or(summary.cases, |rerun| rerun.results.len().min(summary.cases));
    if done < summary.planned && !summary.stopped_early {
        print(summary.render(format)?)?;
        let planned = summary.planned;
        note(format!(
            "Interrupted after {done} of {planned} cases. `tester run --resume` runs the rest."
        ));
        return Ok(Exit::Interrupted);
    }
    Baseline::forget(stored);
    let published = publish::write_csv(project, stored, run, scale.bests());
    summary.csv = published.as_ref().ok().cloned().flatten();
    let compare = |baseline| Comparison::new(baseline, run, &Filter::default(), scale);
    summary.comparison = baseline.map(compare).transpose()?;
    print(summary.render(format)?)?;
    published.with_context(|| {
        format!("the results are kept; `tester show {} --csv` prints them", stored.id)
    })?;
    Ok(if summary.failed > 0 { Exit::Failure } else { Exit::Success })
}

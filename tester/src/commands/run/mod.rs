//! `tester run` from end to end: plan, prepare, run, store, report.

mod args;
mod plan;
mod provenance;
mod publish;
mod select;
mod summary;

use anyhow::{Context, Result};

pub use self::args::Args;
use self::plan::Plan;
pub use self::summary::summarise;
use super::project::Project;
use super::{Exit, note, print};
use crate::analysis::compare::Comparison;
use crate::analysis::compare::live::LiveComparison;
use crate::engine::{self, Answers, Engine, Session, Work};
use crate::model::{Filter, Run, Warning};
use crate::output::document::Format;
use crate::output::progress::Progress;
use crate::output::warn;
use crate::problem::CaseInfo;
use crate::process::interrupt;

/// Bad input is found before anything is stored or overwritten.
pub fn run(args: &Args) -> Result<Exit> {
    let project = &Project::open()?;
    let baseline = args.against.as_deref().map(|name| project.store.resolve(name)).transpose()?;
    let Some(mut plan) = Plan::new(project, args, baseline.as_ref())? else {
        note("The last run had no failures.");
        return Ok(Exit::Success);
    };
    let request = plan.request.clone();
    publish::check_writable(request.csv.as_deref().unwrap_or(&project.csv()))?;
    interrupt::catch();
    let solver = project.solver(&plan.solver)?;
    let problem = project.problem(&request.in_dir)?;
    let mut cases = problem.prepare(plan.seeds.as_slice())?;
    if !args.resume && !args.filters.is_empty() {
        select::keep_matching(&mut cases, &args.filters.iter().cloned().collect(), project)?;
    }
    let answers = Answers::open(&request.out_dir, &request.in_dir)?;
    let live =
        baseline.as_ref().map(|baseline| select::pair_with(baseline, &mut cases)).transpose()?;
    let work = Work {
        root: &project.root,
        config: &project.config,
        scratch: &project.scratch()?,
        in_dir: &request.in_dir,
        problem: &*problem,
        solver: &solver,
        limits: plan.limits()?,
        jobs: request.jobs,
        may_stop_early: args.stop_early,
        notify: note,
    };
    let mut engine = match engine::open(&request.remote, work) {
        Err(error) if args.remote.placement().is_none() => {
            return Err(error.context("cannot resume where the run began; --local resumes here"));
        }
        engine => engine?,
    };
    interrupt::check()?;

    let (mut stored, journal) = plan.open_run(project, &solver, &cases)?;
    let session = Session { stored: &stored, journal, answers: Some(answers) };
    let watched = watch(session, &mut *engine, &cases, live, args.stop_early);
    drop(engine);
    let (warnings, is_settled) = watched.with_context(|| {
        format!(
            "the run has stopped; its results so far are kept as {}, for `tester run --resume`",
            stored.id
        )
    })?;
    let mut run = stored.load()?;
    if is_settled && run.results.len() < stored.info.seed_list()?.as_slice().len() {
        stored.info.record.stopped_early = true;
        stored.save_info()?;
        run.stored = Some(stored);
    }
    report(project, args, &run, baseline.as_ref(), warnings)
}

/// Runs the cases under a progress bar. Also says whether the comparison ended the run.
fn watch(
    mut session: Session<'_>,
    engine: &mut dyn Engine,
    cases: &[CaseInfo],
    mut live: Option<LiveComparison>,
    stops_early: bool,
) -> Result<(Vec<Warning>, bool)> {
    let earlier = session.stored.results()?;
    let mut progress = Progress::new(cases.len(), session.stored.info.record.objective, &earlier);
    let is_settled = |live: &LiveComparison| stops_early && live.settled().is_some();
    if let Some(live) = &mut live {
        for result in &earlier {
            live.push(result);
        }
        if is_settled(live) {
            return Ok((Vec::new(), true));
        }
    }
    let warnings = session.run(engine, cases, &earlier, |result| {
        if let Some(live) = &mut live {
            live.push(result);
        }
        progress.add(result, || live.as_ref().map(LiveComparison::status));
        live.as_ref().is_some_and(is_settled)
    })?;
    Ok((warnings, live.as_ref().is_some_and(is_settled)))
}

/// Writes the CSV file and the summary. The summary is printed even if the file cannot be written.
fn report(
    project: &Project,
    args: &Args,
    run: &Run,
    baseline: Option<&Run>,
    warnings: Vec<Warning>,
) -> Result<Exit> {
    let stored = run.stored.as_ref().context("the run is not stored")?;
    let bests =
        project.store.bests_for_ratios(&[run].into_iter().chain(baseline).collect::<Vec<_>>())?;
    let mut summary = summarise(project, stored, run, &bests)?;
    summary.warnings.extend(warnings);
    summary.warnings.iter().for_each(warn);
    if summary.cases < summary.planned && !summary.stopped_early {
        print(summary.render(Format::json_if(args.json))?)?;
        note(format!(
            "Interrupted after {} of {} cases. `tester run --resume` runs the rest.",
            summary.cases, summary.planned
        ));
        return Ok(Exit::Interrupted);
    }
    let published = publish::write_csv(project, stored, run, &bests);
    summary.csv = published.as_ref().ok().cloned().flatten();
    summary.comparison = baseline
        .map(|baseline| Comparison::new(baseline, run, &Filter::default(), &bests))
        .transpose()?;
    print(summary.render(Format::json_if(args.json))?)?;
    published.with_context(|| {
        format!("the results are kept; `tester show {} --csv` prints them", stored.id)
    })?;
    Ok(if summary.failed > 0 { Exit::Failure } else { Exit::Success })
}

//! `tester run` from end to end: plan, prepare, run, store, report.

mod answers;
mod plan;
mod progress;
mod provenance;
mod publish;
mod select;
mod summary;
mod summary_text;

use std::collections::HashSet;
use std::ops::ControlFlow;

use anyhow::{Context, Result};

use self::answers::Answers;
use self::plan::Plan;
pub use self::progress::Progress;
pub use self::select::{Shard, check_same_cases};
pub use self::summary::Summary;
pub use self::summary_text::figure;
use crate::batch::{Engine, Local};
use crate::cli::run::Args;
use crate::cli::{Exit, note, print};
use crate::compare::Comparison;
use crate::compare::live::LiveComparison;
use crate::filter::Filter;
use crate::history::{Journal, StoredRun};
use crate::problem::CaseInfo;
use crate::process::interrupt;
use crate::project::Project;
use crate::ratio::Bests;
use crate::result::{CaseResult, Run};
use crate::solver::Solver;
use crate::{remote, source};

/// Does all that `args` ask for. Bad input is found before anything is stored or overwritten.
pub fn execute(project: &Project, args: &Args) -> Result<Exit> {
    let baseline =
        args.against.as_deref().map(|name| source::resolve(project, name)).transpose()?;
    let Some(mut plan) = Plan::new(project, args, baseline.as_ref())? else {
        note("The last run had no failures.");
        return Ok(Exit::Success);
    };
    publish::check_writable(plan.info.csv.as_deref().unwrap_or(&project.csv()))?;
    interrupt::catch();
    let solver = Solver::prepare(project, &plan.solver)?;
    let problem = project.problem(&plan.info.in_dir)?;
    let mut cases = problem.prepare(plan.seeds.as_slice())?;
    if !args.resume {
        select::keep_matching(&mut cases, &args.filters, project)?;
    }
    let answers = Answers::open(&plan.info.out_dir, &plan.info.in_dir)?;
    let live =
        baseline.as_ref().map(|baseline| select::pair_with(baseline, &mut cases)).transpose()?;

    let limits = plan.limits()?;
    let jobs = plan.info.jobs.map_or_else(|| project.jobs(), |jobs| jobs.get().into());
    let local = Local { problem: &*problem, solver: &solver, launch: &solver.launch, limits, jobs };
    let in_dir = plan.info.in_dir.clone();
    let work = remote::Work {
        project,
        solver: &solver,
        in_dir: &in_dir,
        limits,
        jobs: plan.info.jobs,
        may_stop_early: args.stop_early,
    };
    let engine = match remote::engine(&plan.info.remote, work) {
        Err(error) if !args.remote.name_a_place() => {
            return Err(error.context("cannot resume where the run began; --local resumes here"));
        }
        engine => engine?.unwrap_or_else(|| Box::new(local)),
    };

    interrupt::check()?;
    let (mut stored, journal) = plan.open_run(project, &solver, &cases)?;
    let mut session = Session { journal, answers, live, stops_early: args.stop_early };
    let warnings = session.run(&*engine, &stored, cases).with_context(|| {
        format!(
            "the run has stopped; its results so far are kept as {}, for `tester run --resume`",
            stored.id
        )
    })?;

    let mut run = stored.load()?;
    let is_cut_short = run.results.len() < stored.info.seed_list()?.as_slice().len();
    if is_cut_short && session.is_settled() {
        stored.info.stopped_early = true;
        stored.save_info()?;
        run.stored = Some(stored.clone());
    }
    report(project, args, &run, baseline.as_ref(), warnings)
}

/// Everything that listens to results.
struct Session {
    journal: Journal,
    answers: Answers,
    live: Option<LiveComparison>,
    stops_early: bool,
}

impl Session {
    /// Runs those of `cases` that `stored` has no result for. Returns the engine's warnings.
    fn run(
        &mut self,
        engine: &dyn Engine,
        stored: &StoredRun,
        mut cases: Vec<CaseInfo>,
    ) -> Result<Vec<String>> {
        let earlier = stored.results()?;
        let mut progress = Progress::new(cases.len(), stored.info.objective, &earlier);
        earlier.iter().for_each(|result| self.compare(result));
        let mut done: HashSet<u64> = earlier.into_iter().map(|result| result.seed).collect();
        cases.retain(|case| !done.contains(&case.seed));
        if cases.is_empty() || self.is_settled() {
            return Ok(Vec::new());
        }
        let warnings = engine.run(&cases, &mut |result, files| {
            if done.insert(result.seed) {
                // In this order, a case that a resumed run skips always has its answer.
                self.answers.save(result.seed, &files)?;
                self.journal.append(&result, &files)?;
                self.compare(&result);
                progress.add(&result, || self.live.as_ref().map(LiveComparison::status));
            }
            Ok(if self.is_settled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        self.journal.sync()?;
        Ok(warnings)
    }

    fn compare(&mut self, result: &CaseResult) {
        self.live.iter_mut().for_each(|live| live.push(result));
    }

    fn is_settled(&self) -> bool {
        self.stops_early && self.live.as_ref().is_some_and(|live| live.settled().is_some())
    }
}

/// Writes the CSV file and the summary. The summary is printed even if the file cannot be written.
fn report(
    project: &Project,
    args: &Args,
    run: &Run,
    baseline: Option<&Run>,
    warnings: Vec<String>,
) -> Result<Exit> {
    let stored = run.stored.as_ref().context("the run is not stored")?;
    let bests = Bests::for_ratios(
        &project.history,
        &[run].into_iter().chain(baseline).collect::<Vec<_>>(),
    )?;
    let mut summary = Summary::of(project, stored, run, &bests)?;
    summary.warnings.extend(warnings);
    summary.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    if summary.cases < summary.planned && !summary.stopped_early {
        print(summary.render(args.json)?)?;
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
    print(summary.render(args.json)?)?;
    published.with_context(|| {
        format!("the results are kept; `tester show {} --csv` prints them", stored.id)
    })?;
    Ok(if summary.failed > 0 { Exit::Failure } else { Exit::Success })
}

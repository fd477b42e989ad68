//! What a run will do: flags first, then the run that it continues, then the project's settings.

use std::time::Duration;

use anyhow::{Context, Result};

use super::baseline::Baseline;
use super::{Args, resume};
use crate::commands::project::Project;
use crate::model::{Limits, RunInfo, RunRequest, SeedList, StoredRun};
use crate::solver::Request;
use crate::store::standings::read_seeds;

const DEFAULT_SEEDS: std::ops::Range<u64> = 0..100;

pub struct Plan {
    /// Complete but for the seeds and the arguments, which are filled in when the run is stored.
    pub request: RunRequest,
    pub seeds: SeedList,
    pub solver: Request,
    pub baseline: Option<Baseline>,
    pub resumed: Option<StoredRun>,
}

impl Plan {
    /// `None` if `--failed` finds nothing to run.
    pub fn new(project: &Project, args: &Args) -> Result<Option<Self>> {
        let history = &project.store.history;
        if let Some(name) = &args.name {
            history.check_name(name)?;
        }
        let listed = args.seeds_from.as_deref().map(read_seeds).transpose()?.or(args.seeds.clone());
        let baseline =
            args.against.as_deref().map(|name| Baseline::find(project, name, args)).transpose()?;
        let mut plan = if args.resume {
            Self::resuming(project, args, listed, baseline)?
        } else if args.failed {
            let last = history.find("latest")?;
            let last = last.context("--failed needs an earlier run, and none is stored here")?;
            let seeds = failures(&last, listed.as_ref())?;
            if seeds.as_slice().is_empty() {
                return Ok(None);
            }
            let mut record = last.info.record.clone();
            // The shell has the last word, as it would with no earlier run.
            let from_shell = last.conditions()?.solver.values.into_iter();
            record
                .solver
                .env
                .extend(from_shell.filter(|(name, _)| std::env::var_os(name).is_none()));
            let RunRequest { time_limit, memory_limit_mib, in_dir, out_dir, again, .. } =
                last.info.request;
            let request = RunRequest {
                time_limit,
                memory_limit_mib,
                in_dir,
                out_dir,
                again,
                is_picked: true,
                ..Default::default()
            };
            Self::with_flags(RunInfo { request, record }, share(seeds, args)?, baseline, args)
        } else {
            let own = project.config.run.seeds.clone().unwrap_or_else(|| DEFAULT_SEEDS.collect());
            let seeds = match (listed, &baseline) {
                (Some(seeds), _) => seeds,
                (None, Some(baseline)) => baseline.seeds(own, !args.filters.is_empty()),
                (None, None) => own,
            };
            Self::with_flags(usual(project), share(seeds, args)?, baseline, args)
        };
        // `latest` will soon mean another run.
        if let Some(name) = &mut plan.solver.again {
            *name = history.get(name)?.id;
        }
        // A run that its stored solver finishes may still write the file, unless a later one has.
        let written = project.csv().metadata().and_then(|meta| meta.modified()).ok();
        if plan.resumed.as_ref().is_none_or(|run| written > Some(run.info.record.started.into())) {
            plan.request.again.clone_from(&plan.solver.again);
        }
        Ok(Some(plan))
    }

    fn resuming(
        project: &Project,
        args: &Args,
        seeds: Option<SeedList>,
        baseline: Option<Baseline>,
    ) -> Result<Self> {
        let seeds = seeds.map(|seeds| share(seeds, args)).transpose()?;
        let stored = resume::find(project, seeds.as_ref(), !args.filters.is_empty())?;
        // The first command with `--resume` added names its baseline by words that may since have
        // come to mean another, as `latest` has.
        let is_repeated = args.against.as_ref().is_none_or(|name| {
            let mut words = stored.info.request.arguments.iter();
            words.any(|word| word.strip_prefix("--against=").unwrap_or(word) == name)
        });
        let kept = is_repeated.then(|| Baseline::of_run(project, &stored)).transpose()?.flatten();
        let plan = Self::with_flags(
            stored.info.clone(),
            stored.info.seed_list()?,
            kept.or(baseline),
            args,
        );
        resume::check_flags(&stored, &plan.request)?;
        Ok(Self { resumed: Some(stored), ..plan })
    }

    fn with_flags(
        earlier: RunInfo,
        seeds: SeedList,
        baseline: Option<Baseline>,
        args: &Args,
    ) -> Self {
        let RunInfo { request: base, record } = earlier;
        let mut solver = args.solver.request();
        solver.no_build |= base.no_build;
        if !args.solver.is_chosen() {
            solver.again.clone_from(&base.again);
            solver.revision = record.solver.revision;
            solver.name = record.solver.name;
            if solver.name.is_none() {
                solver.command = record.solver.command;
            }
        } else if args.resume && solver.again.is_some() && base.again.is_some() {
            solver.again.clone_from(&base.again);
        }
        solver.env = record.solver.env.into_iter().chain(solver.env).collect();
        // A number of jobs suits only the machines that it was chosen for.
        let (remote, jobs) = match args.remote.placement() {
            Some(placement) => (placement, args.jobs),
            None => (base.remote, args.jobs.or(base.jobs)),
        };
        let request = RunRequest {
            name: args.name.clone().or(base.name),
            comment: args.comment.clone().or(base.comment),
            time_limit: args
                .case
                .time_limit
                .as_ref()
                .map_or(base.time_limit, Duration::as_secs_f64),
            memory_limit_mib: args.case.memory_limit.unwrap_or(base.memory_limit_mib),
            in_dir: args.case.in_dir.clone().unwrap_or(base.in_dir),
            out_dir: args.out_dir.clone().unwrap_or(base.out_dir),
            csv: args.csv.clone().or(base.csv),
            jobs,
            remote,
            against: baseline.as_ref().map(|baseline| baseline.label.clone()),
            stop_early: args.stop_early || args.tolerance.is_some() || base.stop_early,
            interleave: args.interleave || base.interleave,
            tolerance: args.tolerance.map(|tolerance| tolerance.0).or(base.tolerance),
            measure: args.measure.measure.or(base.measure),
            no_build: solver.no_build,
            is_filtered: base.is_filtered || !args.filters.is_empty(),
            sets_variables: base.sets_variables || !args.solver.request().env.is_empty(),
            ..base
        };
        Self { request, seeds, solver, baseline, resumed: None }
    }

    pub fn limits(&self) -> Result<Limits> {
        let time = Limits::time_from(self.request.time_limit)?;
        Ok(Limits { time, memory_mib: self.request.memory_limit_mib })
    }
}

/// What a run does when no flag says otherwise.
fn usual(project: &Project) -> RunInfo {
    let limits = project.limits();
    let request = RunRequest {
        time_limit: limits.time.as_secs_f64(),
        memory_limit_mib: limits.memory_mib,
        in_dir: project.in_dir(),
        out_dir: project.out_dir(),
        ..RunRequest::default()
    };
    RunInfo { request, ..RunInfo::default() }
}

fn share(seeds: SeedList, args: &Args) -> Result<SeedList> {
    match args.shard {
        Some(shard) => shard.share(&seeds),
        None => Ok(seeds),
    }
}

fn failures(run: &StoredRun, among: Option<&SeedList>) -> Result<SeedList> {
    let failed = run.results()?.into_iter().filter(|result| !result.is_accepted());
    let is_wanted =
        |seed: &u64| among.is_none_or(|list| list.as_slice().binary_search(seed).is_ok());
    let unjudged = run.info.record.unjudged.iter().copied();
    Ok(failed.map(|result| result.seed).chain(unjudged).filter(is_wanted).collect())
}

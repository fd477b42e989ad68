//! What a run will do: flags first, then the run that it continues, then the project's settings.

use std::env::args_os;
use std::time::Duration;

use crate::commands::project::Project;
use crate::model::{Limits, Run, RunInfo, RunRecord, RunRequest, SeedList, SolverInfo, StoredRun};
use crate::output::note;
use crate::problem::CaseInfo;
use crate::solver::{Request, Solver};
use crate::store::history::Journal;
use anyhow::{Context, Result, bail, ensure};

use super::Args;
use super::provenance;

const DEFAULT_SEEDS: std::ops::Range<u64> = 0..100;

pub struct Plan {
    /// Complete but for the seeds and the arguments, which [`Plan::open_run`] fills in.
    pub request: RunRequest,
    pub seeds: SeedList,
    pub solver: Request,
    resumed: Option<(StoredRun, Journal)>,
}

impl Plan {
    /// `None` if `--failed` finds nothing to run.
    pub fn new(project: &Project, args: &Args, baseline: Option<&Run>) -> Result<Option<Self>> {
        if let Some(other) = baseline.filter(|run| run.objective != project.objective()) {
            bail!("{} has the opposite objective to this problem", other.label);
        }
        if args.resume {
            return Self::resume(project, args).map(Some);
        }
        let limits = project.limits();
        let mut solver = SolverInfo::default();
        let mut request = RunRequest {
            time_limit: limits.time.as_secs_f64(),
            memory_limit_mib: limits.memory_mib,
            in_dir: project.in_dir(),
            out_dir: project.out_dir(),
            ..RunRequest::default()
        };
        let of_baseline = || Some(baseline?.results.iter().map(|result| result.seed).collect());
        let seeds =
            args.seeds.clone().or_else(of_baseline).or_else(|| project.config.run.seeds.clone());
        let mut seeds = seeds.unwrap_or_else(|| DEFAULT_SEEDS.collect());
        if args.failed {
            let last = project.store.history.find("latest")?;
            let last = last.context("--failed needs an earlier run, and none is stored here")?;
            let failed = last.results()?.into_iter().filter(|result| !result.is_accepted());
            let is_wanted = |seed: &u64| {
                args.seeds.as_ref().is_none_or(|list| list.as_slice().binary_search(seed).is_ok())
            };
            seeds = failed.map(|result| result.seed).filter(is_wanted).collect();
            if seeds.as_slice().is_empty() {
                return Ok(None);
            }
            let remote = Default::default();
            request =
                RunRequest { comment: None, csv: None, jobs: None, remote, ..last.info.request };
            solver = last.info.record.solver;
        }
        let seeds = args.shard.map_or(Ok(seeds.clone()), |shard| shard.share(&seeds))?;
        Ok(Some(Self::with_flags(request, &solver, seeds, args)))
    }

    fn resume(project: &Project, args: &Args) -> Result<Self> {
        let stored = find_resumable(project, args)?;
        let journal =
            stored.journal()?.with_context(|| format!("run {} is still going", stored.id))?;
        let RunInfo { request: old, record } = &stored.info;
        let plan = Self::with_flags(old.clone(), &record.solver, stored.info.seed_list()?, args);
        let new = &plan.request;
        ensure!(
            (old.time_limit, old.memory_limit_mib) == (new.time_limit, new.memory_limit_mib),
            "cannot resume run {}: it had other limits ({} s and {} MiB)",
            stored.id,
            old.time_limit,
            old.memory_limit_mib
        );
        Ok(Self { resumed: Some((stored, journal)), ..plan })
    }

    fn with_flags(base: RunRequest, earlier: &SolverInfo, seeds: SeedList, args: &Args) -> Self {
        let mut solver = Request {
            command: args.command.clone(),
            env: earlier.env.clone(),
            revision: args.rev.clone(),
        };
        if solver.command.is_empty() && solver.revision.is_none() {
            solver.command.clone_from(&earlier.command);
            solver.revision.clone_from(&earlier.revision);
        }
        solver.env.extend(args.env.iter().cloned());
        // A number of jobs suits only the machines that it was chosen for.
        let (remote, jobs) = match args.remote.placement() {
            Some(placement) => (placement, args.jobs),
            None => (base.remote, args.jobs.or(base.jobs)),
        };
        let request = RunRequest {
            comment: args.comment.clone().or(base.comment),
            time_limit: args.time_limit.as_ref().map_or(base.time_limit, Duration::as_secs_f64),
            memory_limit_mib: args.memory_limit.unwrap_or(base.memory_limit_mib),
            in_dir: args.in_dir.clone().unwrap_or(base.in_dir),
            out_dir: args.out_dir.clone().unwrap_or(base.out_dir),
            csv: args.csv.clone().or(base.csv),
            jobs,
            remote,
            ..base
        };
        Self { request, seeds, solver, resumed: None }
    }

    pub fn limits(&self) -> Result<Limits> {
        let time = Limits::time_from(self.request.time_limit)?;
        Ok(Limits { time, memory_mib: self.request.memory_limit_mib })
    }

    /// Stores a new run, or checks that the resumed one still has the same solver and cases.
    pub fn open_run(
        &mut self,
        project: &Project,
        solver: &Solver,
        cases: &[CaseInfo],
    ) -> Result<(StoredRun, Journal)> {
        if let Some((mut stored, journal)) = self.resumed.take() {
            let refusal = format!("cannot resume run {}", stored.id);
            ensure!(
                stored.info.record.solver.fingerprint == solver.info.fingerprint,
                "{refusal}: the solver has changed since then; restore it, or start a new run"
            );
            let earlier = stored.load()?;
            crate::engine::check_same_cases(&earlier, cases).context(refusal)?;
            let done = earlier.results.len();
            note(format!("Resuming run {}: {done} of {} cases are done.", stored.id, cases.len()));
            stored.info.request = self.request.clone();
            stored.info.record.stopped_early = false;
            stored.save_info()?;
            return Ok((stored, journal));
        }
        let (commit, diff) = match &solver.info.revision {
            Some(commit) => (Some(commit.clone()), Vec::new()),
            None => provenance::working_tree(project, &self.request),
        };
        let record = RunRecord {
            started: jiff::Timestamp::now(),
            commit,
            dirty: !diff.is_empty(),
            solver: solver.info.clone(),
            problem: project.problem_name().into(),
            objective: project.objective(),
            ..RunRecord::default()
        };
        let mut request = self.request.clone();
        request.arguments = args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
        request.seeds = cases.iter().map(|case| case.seed).collect::<SeedList>().to_string();
        let stored = project.store.history.create(RunInfo { request, record }, &diff)?;
        let journal = stored.journal()?.context("another process has taken the new run")?;
        Ok((stored, journal))
    }
}

/// The newest run that was cut short or, if there is none, the newest. Seed flags narrow the choice,
/// so that adding `--resume` to the first command finds its run.
fn find_resumable(project: &Project, args: &Args) -> Result<StoredRun> {
    let wanted = match (&args.seeds, args.shard) {
        (Some(seeds), Some(shard)) => Some(shard.share(seeds)?),
        (seeds, _) => seeds.clone(),
    };
    let mut fallback = None;
    for run in project.store.history.runs()?.into_iter().rev() {
        let seeds = run.info.seed_list()?;
        let fits = |wanted: &SeedList| {
            let is_wanted = |seed| wanted.as_slice().binary_search(seed).is_ok();
            *wanted == seeds || !args.filters.is_empty() && seeds.as_slice().iter().all(is_wanted)
        };
        if !wanted.as_ref().is_none_or(fits) {
            continue;
        }
        let is_cut_short =
            !run.info.record.stopped_early && run.results()?.len() < seeds.as_slice().len();
        if is_cut_short && run.journal()?.is_some() {
            return Ok(run);
        }
        fallback.get_or_insert(run);
    }
    fallback.context(match wanted {
        Some(_) => "nothing to resume: no stored run has these seeds",
        None => "nothing to resume: no run is stored here",
    })
}

//! A study's runs, kept under `.tester/studies/<name>/` in the form of the run history.
//!
//! A study has no other state: resuming replays the search, and finds its runs already done.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::mem::{Discriminant, discriminant};
use std::path::PathBuf;

use crate::analysis::compare::Conclusion;
use crate::analysis::compare::live::LiveComparison;
use crate::commands::project::Project;
use crate::engine::{self, Engine, Keep, Pairing, Session, Work, check_same_cases};
use crate::model::{
    CaseResult, Run, RunInfo, RunRecord, RunRequest, SeedList, StoredRun, Variables, Warning,
};
use crate::output::progress::Progress;
use crate::output::warn;
use crate::problem::{CaseInfo, Problem};
use crate::store::history::History;
use crate::util::files;
use anyhow::{Context, Result, bail, ensure};

use super::sampler::Setting;
use super::search::Search;

/// The error for a study that the user has interrupted.
#[derive(Debug, thiserror::Error)]
#[error("Interrupted. The same command resumes the study.")]
pub struct Interrupted;

/// What a run is to its study.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// The Nth run on the search's seeds, where the defaults are 0.
    Trial(usize),
    /// A setting on fresh seeds.
    Confirmation(&'a SeedList, &'a Setting),
}

pub struct Study<'a> {
    pub folder: PathBuf,
    history: History,
    stored: Vec<StoredRun>,
    seeds: String,
    problem: &'a dyn Problem,
    solver: &'a crate::solver::Solver,
    engine: Box<dyn Engine + 'a>,
    /// What all the study's runs have in common.
    template: RunInfo,
    warned: HashSet<Discriminant<Warning>>,
    _lock: File,
}

impl<'a> Study<'a> {
    /// Opens a study, or starts it. With no `name`, its terms name it; a named one that was started
    /// on other terms is refused.
    pub fn open(
        project: &Project,
        name: Option<String>,
        work: Work<'a>,
        search: &Search<'_>,
    ) -> Result<Self> {
        let (solver, time_limit) = (&work.solver.info, work.limits.time.as_secs_f64());
        let terms = serde_json::json!({
            "format": 1,
            "solver": solver.fingerprint,
            "parameters": search.space,
            "seeds": search.seeds.to_string(),
            "time limit": time_limit,
        });
        let name =
            name.unwrap_or_else(|| files::short_hash(terms.to_string().as_bytes())[..8].into());
        let folder = project.store.history.folder(&format!("studies/{name}"))?;
        let lock = File::create(folder.join("lock"))?;
        ensure!(
            !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
            "the study `{name}` is still going"
        );
        let path = folder.join("study.json");
        if path.exists() {
            let stored: serde_json::Value = serde_json::from_str(&files::read_text(&path, 32)?)
                .with_context(|| path.display().to_string())?;
            let mut keys = terms.as_object().into_iter().flat_map(|terms| terms.keys());
            if let Some(key) = keys.find(|&key| stored.get(key) != terms.get(key)) {
                bail!(
                    "cannot resume the study `{name}`: its {key} changed; start another with --study NAME"
                );
            }
        } else {
            files::replace(&path, &serde_json::to_vec_pretty(&terms)?)?;
        }
        let request = RunRequest {
            time_limit,
            memory_limit_mib: work.limits.memory_mib,
            in_dir: project.in_dir(),
            ..RunRequest::default()
        };
        let record = RunRecord {
            solver: solver.clone(),
            problem: project.problem_name().into(),
            objective: project.objective(),
            ..RunRecord::default()
        };
        let history = History { on_damage: warn, ..History::at(&folder) };
        Ok(Self {
            stored: history.runs()?,
            folder,
            history,
            seeds: search.seeds.to_string(),
            problem: work.problem,
            solver: work.solver,
            engine: engine::open(&Default::default(), work)?,
            template: RunInfo { request, record },
            warned: HashSet::new(),
            _lock: lock,
        })
    }

    pub fn find(&self, role: Role<'_>) -> Option<&StoredRun> {
        let on =
            |seeds: String| self.stored.iter().filter(move |run| run.info.request.seeds == seeds);
        match role {
            Role::Trial(number) => on(self.seeds.clone()).nth(number),
            Role::Confirmation(seeds, setting) => {
                on(seeds.to_string()).find(|run| run.info.record.solver.env == self.env(setting))
            }
        }
    }

    /// The `count` fresh seeds on which `setting` has begun to be confirmed. The defaults run first,
    /// so seeds that only they have met are still fresh.
    pub fn confirmation_seeds(&self, setting: &Setting, count: u64) -> Option<&str> {
        let mut groups = self.stored.chunk_by(|a, b| a.info.request.seeds == b.info.request.seeds);
        let group = groups.find(|runs| {
            runs[0].info.request.seeds != self.seeds
                && runs[0].info.seed_list().is_ok_and(|list| list.as_slice().len() as u64 == count)
                && runs[1..].iter().all(|run| run.info.record.solver.env == self.env(setting))
        });
        Some(&group?[0].info.request.seeds)
    }

    fn env(&self, setting: &Setting) -> Variables {
        self.template.record.solver.env.clone().into_iter().chain(setting.clone()).collect()
    }

    /// The highest seed that any run has been given.
    pub fn last_seed(&self) -> Result<u64> {
        let last =
            |run: &StoredRun| Ok(run.info.seed_list()?.as_slice().last().copied().unwrap_or(0));
        self.stored.iter().try_fold(0, |highest, run| last(run).map(|seed: u64| seed.max(highest)))
    }

    pub fn prepare(&self, seeds: &SeedList) -> Result<Vec<CaseInfo>> {
        self.problem.prepare(seeds.as_slice())
    }

    /// Runs what is missing of the run in this `role`. With a `rival`, it ends once the paired test
    /// calls it worse or it fails a case that the rival does not.
    pub fn run(
        &mut self,
        role: Role<'_>,
        title: &str,
        setting: &Setting,
        cases: &[CaseInfo],
        rival: Option<&Run>,
    ) -> Result<Run> {
        let mut stored =
            self.find(role).cloned().map_or_else(|| self.create(title, setting, cases), Ok)?;
        let journal = stored.journal()?.context("another process is writing to the study")?;
        let earlier = stored.load()?;
        check_same_cases(&earlier, cases)?;

        let order: Vec<u64> = cases.iter().map(|case| case.seed).collect();
        let mut live = rival.map(|rival| (rival, LiveComparison::new(rival, &order).eager()));
        let mut is_hopeless = |result: &CaseResult| {
            live.as_mut().is_some_and(|(rival, live)| {
                live.push(result);
                let fails_anew = !result.is_accepted()
                    && rival.get(result.seed).is_some_and(CaseResult::is_accepted);
                fails_anew
                    || live.settled().is_some_and(|settled| settled.verdict == Conclusion::Worse)
            })
        };
        let mut is_dropped =
            stored.info.record.stopped_early || earlier.results.iter().any(&mut is_hopeless);
        if !is_dropped {
            let mut progress = Progress::new(cases.len(), earlier.objective, &earlier.results);
            // Answers would take most of a study's space, and only a failure's is ever wanted.
            let solver = &self.solver.variant(setting)?;
            let session = Session { stored: &stored, solver, cases, journal, keep: Keep::Failures };
            let report = engine::run_sessions(
                &mut *self.engine,
                &mut [session],
                Pairing::Free,
                |_, result| {
                    progress.add(result, || Some(title.into()));
                    is_dropped = is_hopeless(result);
                    is_dropped
                },
            )?;
            drop(progress);
            report
                .warnings
                .iter()
                .filter(|&new| self.warned.insert(discriminant(new)))
                .for_each(warn);
        }
        if is_dropped && !stored.info.record.stopped_early {
            stored.info.record.stopped_early = true;
            stored.save_info()?;
        }
        let run = Run { label: title.into(), ..stored.load()? };
        ensure!(is_dropped || run.results.len() >= cases.len(), Interrupted);
        Ok(run)
    }

    fn create(&mut self, title: &str, setting: &Setting, cases: &[CaseInfo]) -> Result<StoredRun> {
        let mut info = self.template.clone();
        info.request.comment = Some(title.into());
        info.request.seeds = cases.iter().map(|case| case.seed).collect::<SeedList>().to_string();
        info.record.started = jiff::Timestamp::now();
        info.record.solver.env = self.env(setting);
        let run = self.history.create(info, &[])?;
        self.stored.push(run.clone());
        Ok(run)
    }
}

//! A study's runs, kept under `.tester/studies/<name>/` in the form of the run history.
//!
//! A study has no other state: resuming replays the search, and finds its runs already done.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use treant_gen::SeedList;

use super::Search;
use super::sampler::Setting;
use crate::batch::{Engine, Local};
use crate::cli::note;
use crate::compare::Conclusion;
use crate::compare::live::LiveComparison;
use crate::files;
use crate::history::{CaseFiles, History, RunInfo, StoredRun};
use crate::problem::CaseInfo;
use crate::process::Launch;
use crate::project::Project;
use crate::result::{CaseResult, Run};
use crate::run::{Progress, check_same_cases};

/// The error for a study that the user has interrupted.
#[derive(Debug, thiserror::Error)]
#[error("Interrupted. The same command resumes the study.")]
pub struct Interrupted;

pub struct Study<'a> {
    pub folder: PathBuf,
    history: History,
    stored: Vec<StoredRun>,
    engine: Local<'a>,
    /// What all the study's runs have in common.
    template: RunInfo,
    warned: HashSet<String>,
    _lock: File,
}

impl<'a> Study<'a> {
    /// Opens a study, or starts it. With no `name`, its terms name it; a named one that was started
    /// on other terms is refused.
    pub fn open(
        project: &Project,
        name: Option<String>,
        engine: Local<'a>,
        search: &Search<'_>,
    ) -> Result<Self> {
        let (solver, time_limit) = (&engine.solver.info, engine.limits.time.as_secs_f64());
        let terms = serde_json::json!({
            "format": 1,
            "solver": solver.fingerprint,
            "parameters": search.space,
            "seeds": search.seeds.to_string(),
            "time limit": time_limit,
        });
        let name =
            name.unwrap_or_else(|| files::short_hash(terms.to_string().as_bytes())[..8].into());
        let folder = project.history.folder(&format!("studies/{name}"))?;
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
        let template = RunInfo {
            solver: solver.clone(),
            problem: project.problem_name().into(),
            objective: project.objective(),
            time_limit,
            memory_limit_mib: engine.limits.memory_mib,
            in_dir: project.in_dir(),
            ..RunInfo::default()
        };
        let history = History::at(&folder);
        Ok(Self {
            stored: history.runs()?,
            folder,
            history,
            engine,
            template,
            warned: HashSet::new(),
            _lock: lock,
        })
    }

    /// The stored run with this title.
    pub fn find(&self, title: &str) -> Option<&StoredRun> {
        self.stored.iter().find(|run| run.info.comment.as_deref() == Some(title))
    }

    /// The highest seed that any run has been given.
    pub fn last_seed(&self) -> Result<u64> {
        let last =
            |run: &StoredRun| Ok(run.info.seed_list()?.as_slice().last().copied().unwrap_or(0));
        self.stored.iter().try_fold(0, |highest, run| last(run).map(|seed: u64| seed.max(highest)))
    }

    pub fn prepare(&self, seeds: &SeedList) -> Result<Vec<CaseInfo>> {
        self.engine.problem.prepare(seeds.as_slice())
    }

    /// Runs what is missing of the run `title`. With a `rival`, it ends as soon as the paired test
    /// calls it worse or it fails a case that the rival does not.
    pub fn run(
        &mut self,
        title: &str,
        setting: &Setting,
        cases: &[CaseInfo],
        rival: Option<&Run>,
    ) -> Result<Run> {
        let mut stored =
            self.find(title).cloned().map_or_else(|| self.create(title, setting, cases), Ok)?;
        let mut journal = stored.journal()?.context("another process is writing to the study")?;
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
            stored.info.stopped_early || earlier.results.iter().any(&mut is_hopeless);
        let missing: Vec<CaseInfo> =
            cases.iter().filter(|case| earlier.get(case.seed).is_none()).cloned().collect();
        if !is_dropped && !missing.is_empty() {
            let mut progress = Progress::new(cases.len(), earlier.objective, &earlier.results);
            let launch =
                Launch { env: stored.info.solver.env.clone(), ..self.engine.launch.clone() };
            let warnings =
                Local { launch: &launch, ..self.engine }.run(&missing, &mut |result, files| {
                    // Answers would take most of a study's space, and only a failure's is ever wanted.
                    journal.append(
                        &result,
                        &if result.is_accepted() { CaseFiles::default() } else { files },
                    )?;
                    progress.add(&result, || Some(title.into()));
                    is_dropped = is_hopeless(&result);
                    Ok(if is_dropped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
                })?;
            drop(progress);
            journal.sync()?;
            let is_new =
                |warning: &String| self.warned.insert(warning.replace(char::is_numeric, ""));
            warnings
                .into_iter()
                .filter(is_new)
                .for_each(|warning| note(format!("warning: {warning}")));
        }
        if is_dropped && !stored.info.stopped_early {
            stored.info.stopped_early = true;
            stored.save_info()?;
        }
        let run = Run { label: title.into(), ..stored.load()? };
        ensure!(is_dropped || run.results.len() >= cases.len(), Interrupted);
        Ok(run)
    }

    fn create(&mut self, title: &str, setting: &Setting, cases: &[CaseInfo]) -> Result<StoredRun> {
        let mut info = RunInfo {
            started: jiff::Timestamp::now(),
            comment: Some(title.into()),
            seeds: cases.iter().map(|case| case.seed).collect::<SeedList>().to_string(),
            ..self.template.clone()
        };
        info.solver.env.extend(setting.clone());
        let run = self.history.create(info, &[])?;
        self.stored.push(run.clone());
        Ok(run)
    }
}

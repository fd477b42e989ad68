//! Gathering the cards of the runs in progress, or of the latest run.
//!
//! Against its own baseline, a run's figures are the events that it has logged, and then its report.
//! Against any other, its results go through a [`Monitor`] here, as they do in a run.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use anyhow::Result;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::Comparison;
use treant_core::analysis::compare::live::{LiveComparison, StopRule, turn};
use treant_core::analysis::progress::{Monitor, Progress};
use treant_core::model::{Filter, Run};
use treant_harness::project::Project;
use treant_harness::run::RunReport;
use treant_harness::store::history::{Follower, History, StoredRun};

use super::lock;
use super::run_list::RunList;
use crate::dashboard::card::{CardComparison, RunCard};
use crate::dashboard::runs::RunLabel;
use crate::dashboard::stored_run;
use crate::pages::{ALL_OR_NOTHING, is_entrant};

const MAX_CARDS: usize = 4;

/// Readers are kept between requests. Each then costs only the results that are new, and so takes
/// little from the solver being timed.
#[derive(Default)]
pub struct Cards(Mutex<HashMap<ReaderKey, RunReader>>);

#[derive(PartialEq, Eq, Hash)]
struct ReaderKey {
    run: String,
    chosen_baseline: Option<String>,
    has_log: bool,
    /// A run that has ended is read again whenever the history or the measure changes.
    stamp: Option<u64>,
}

impl Cards {
    /// Newest first. `against` is the baseline that the page has chosen.
    pub fn current(
        &self,
        project: &Project,
        list: &RunList,
        against: Option<&str>,
    ) -> Result<Vec<RunCard>> {
        let chosen = against.map(|id| stored_run(project, id)).transpose()?;
        // An interleaved baseline is shown within its candidate's card.
        let candidates = list.runs.iter().enumerate().rev().filter(|(_, run)| {
            run.info.record.partner.is_none() || run.info.request.against.is_some()
        });
        let running = Vec::from_iter(candidates.clone().filter(|(_, run)| run.is_running()));
        let is_running = !running.is_empty();
        let history = &project.store.history;
        let latest = candidates.filter(|(_, run)| history.is_own(&run.folder)).take(1);
        let shown = if is_running { running } else { latest.collect() };

        let mut readers = lock(&self.0);
        let is_shown = |id: &String| shown.iter().any(|(_, run)| run.id == *id);
        let stamp = (!is_running).then_some(list.stamp);
        // Another tab may be following a running run against another baseline.
        let is_wanted = |key: &ReaderKey| is_running || key.chosen_baseline.as_deref() == against;
        readers.retain(|key, _| is_shown(&key.run) && key.stamp == stamp && is_wanted(key));
        let mut cards = Vec::new();
        for &(place, run) in shown.iter().take(MAX_CARDS) {
            let chosen = chosen.as_ref().filter(|chosen| !stands_for_own_baseline(chosen, run));
            let log = run.milestones();
            let key = ReaderKey {
                run: run.id.clone(),
                chosen_baseline: chosen.map(|chosen| chosen.id.clone()),
                has_log: !log.is_empty(),
                stamp,
            };
            let mut reader = match readers.remove(&key) {
                Some(reader) => reader,
                None => RunReader::new(project, run, chosen, &list.runs[..place], key.has_log)?,
            };
            reader.catch_up(&list.runs)?;
            cards.push(reader.card(project, run, log, is_running));
            readers.insert(key, reader);
        }
        Ok(cards)
    }
}

/// As in `tester compare`, the run that `--against` named stands for the results that were used.
fn stands_for_own_baseline(chosen: &StoredRun, run: &StoredRun) -> bool {
    let record = &run.info.record;
    let used = record.partner.as_ref().or(record.baseline.as_ref());
    [Some(&run.id), run.info.request.against.as_ref(), used].contains(&Some(&chosen.id))
}

struct RunReader {
    results: Follower,
    seeds_read: HashSet<u64>,
    /// Or why there is none.
    baseline: Result<Run, String>,
    is_own_baseline: bool,
    /// For a baseline that is still running.
    baseline_results: Option<Follower>,
    /// It only counts, if the run has logged this comparison itself.
    monitor: Monitor,
    milestones: Vec<Progress>,
}

impl RunReader {
    fn new(
        project: &Project,
        run: &StoredRun,
        chosen: Option<&StoredRun>,
        earlier: &[StoredRun],
        has_log: bool,
    ) -> Result<Self> {
        let mut seeds = run.info.seed_list()?.as_slice().to_vec();
        let named = match chosen {
            Some(chosen) => chosen.load().map(Some),
            None => project.store.baseline_of(run),
        };
        let is_own_baseline = chosen.is_none() && matches!(named, Ok(Some(_)));
        // Two entrants alone would give a verdict that does not allow for the rest of their race.
        let entry = run.info.request.entry.as_ref();
        let newest = || newest_with_half(&project.store.history, earlier, &seeds);
        let baseline = match (named.transpose().or_else(|| entry.is_none().then(newest)?), entry) {
            (Some(run), _) => {
                run.map_err(|error| format!("The baseline cannot be read: {error:#}"))
            }
            (None, Some(entry)) => {
                Err(format!("It is part of a race; `tester show {}` ranks it.", entry.race_title()))
            }
            (None, None) => Err("No earlier run has half of these seeds.".into()),
        };
        let is_logged = is_own_baseline && has_log;
        let mut monitor = Monitor::new(seeds.len(), Scale::from(run.info.record.objective), None);
        let mut baseline_results = None;
        if let Some(baseline) = baseline.as_ref().ok().filter(|_| !is_logged) {
            let stored = baseline.stored.clone().map(|entry| project.store.history.stored(entry));
            let growing = stored.filter(StoredRun::is_running);
            // The test enters each new result in the ranks itself, so the scale must not hold it.
            let known =
                growing.as_ref().map_or_else(|| baseline.clone(), StoredRun::without_results);
            let scale = project.scale(None, &[&known, &run.without_results()])?;
            let mut rule = StopRule::new(&scale, baseline, run.info.request.tolerance);
            let recorded = run.info.record.collapse.filter(|_| is_own_baseline);
            rule.collapse = recorded.unwrap_or(rule.collapse);
            // The order in which `tester run` takes the seeds.
            if run.info.request.against.is_some() {
                seeds.sort_by_cached_key(|&seed| turn(seed));
            }
            let test = match growing {
                Some(_) => LiveComparison::interleaved(&scale, &seeds),
                None => LiveComparison::against(&scale, baseline, &seeds),
            };
            monitor.live = Some(test.with_rule(rule));
            baseline_results = growing.as_ref().map(StoredRun::follow);
        }
        Ok(Self {
            results: run.follow(),
            seeds_read: HashSet::new(),
            baseline,
            is_own_baseline,
            baseline_results,
            monitor,
            milestones: Vec::new(),
        })
    }

    /// Takes the new results, and any new name of the baseline from `runs`.
    fn catch_up(&mut self, runs: &[StoredRun]) -> Result<()> {
        if let Ok(Run { stored: Some(entry), .. }) = &mut self.baseline
            && let Some(fresh) = runs.iter().find(|run| run.id == entry.id)
        {
            entry.clone_from(&fresh.entry);
        }
        if let Some(results) = &mut self.baseline_results {
            results.poll()?.iter().for_each(|result| self.monitor.push_baseline(result));
        }
        for result in self.results.poll()? {
            if self.seeds_read.insert(result.seed) {
                self.monitor.push(&result);
            }
            if self.monitor.passes_milestone() {
                self.milestones.push(self.monitor.progress());
            }
        }
        Ok(())
    }

    fn card(
        &self,
        project: &Project,
        run: &StoredRun,
        log: Vec<Progress>,
        is_running: bool,
    ) -> RunCard {
        let now = self.monitor.progress();
        let events = match self.monitor.live {
            Some(_) => self.milestones.iter().chain([&now]).cloned().collect(),
            None => log,
        };
        let comparison = self.baseline.as_ref().map_err(String::clone).and_then(|baseline| {
            let verdict = if is_running { Ok(None) } else { self.verdict(project, run, baseline) };
            let comparison = verdict.and_then(|it| CardComparison::new(baseline, &events, it));
            comparison.map_err(|error| format!("Not compared: {error:#}"))
        });
        let is_all_or_nothing = project.config.problem.as_ref().is_some_and(|it| it.all_or_nothing);
        RunCard {
            run: RunLabel::in_history(run, &project.store.history),
            is_running,
            done: now.done,
            planned: now.planned,
            failures: now.failed,
            note: comparison.as_ref().err().cloned(),
            comparison: comparison.ok(),
            alert: (is_all_or_nothing && now.failed > 0).then(|| ALL_OR_NOTHING.into()),
        }
    }

    /// Of a run that has ended. One that was cut short has none against its own baseline.
    fn verdict(
        &self,
        project: &Project,
        run: &StoredRun,
        baseline: &Run,
    ) -> Result<Option<Comparison>> {
        if self.is_own_baseline {
            return RunReport::of(project, run)?.comparison.transpose();
        }
        let run = run.load()?;
        let scale = project.scale(None, &[baseline, &run])?;
        Comparison::new(baseline, &run, &Filter::default(), &scale).map(Some)
    }
}

/// The newest of `runs` that has results on half of `seeds`, which are sorted. The runs of other
/// worktrees and of races are other experiments, and are passed over.
fn newest_with_half(history: &History, runs: &[StoredRun], seeds: &[u64]) -> Option<Result<Run>> {
    let has_half = |others: &[u64]| {
        2 * others.iter().filter(|seed| seeds.binary_search(seed).is_ok()).count() >= seeds.len()
    };
    let played_half = |run: &Run| has_half(&Vec::from_iter(run.results.iter().map(|it| it.seed)));
    // A plan is quicker to read than results.
    let planned_half =
        |run: &&StoredRun| has_half(run.info.seed_list().unwrap_or_default().as_slice());
    let is_step = |run: &&StoredRun| !is_entrant(run) && history.is_own(&run.folder);
    let mut loaded = runs.iter().rev().filter(planned_half).filter(is_step).map(StoredRun::load);
    loaded.find(|run| run.as_ref().map_or(true, played_half))
}

//! Following runs in progress, each against its baseline.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::Comparison;
use treant_core::analysis::compare::live::{LiveComparison, StopRule, turn};
use treant_core::model::{Filter, Run};
use treant_harness::project::Project;
use treant_harness::store::history::{Follower, StoredRun};

use super::{lock, stored_run};
use crate::dashboard::{Paired, Progress, RunLabel, Step};

/// About how many points the chart of the interval has.
const STEPS: usize = 100;
/// The most cards on the page.
const MAX_FOLLOWED: usize = 4;

/// The runs being followed, by their ids and those of the baselines that the page chose. Each look
/// then costs only the results that are new, and so takes little from the solver being timed.
#[derive(Default)]
pub struct Trackers(Mutex<HashMap<(String, Option<String>), Tracker>>);

impl Trackers {
    /// The runs in progress, newest first, or else the latest run. `runs` come oldest first.
    pub fn progress(
        &self,
        project: &Project,
        runs: &[StoredRun],
        against: Option<&str>,
    ) -> Result<Vec<Progress>> {
        let chosen = against.map(|id| stored_run(project, id)).transpose()?;
        // An interleaved baseline is shown within its candidate's card.
        let candidates = || {
            let newest_first = runs.iter().enumerate().rev();
            newest_first.filter(|(_, run)| {
                run.info.record.partner.is_none() || run.info.request.against.is_some()
            })
        };
        let running: Vec<_> = candidates().filter(|(_, run)| run.is_running()).collect();
        let is_running = !running.is_empty();
        let shown = if is_running { running } else { candidates().take(1).collect() };

        let mut trackers = lock(&self.0);
        trackers.retain(|(id, _), _| is_running && shown.iter().any(|(_, run)| run.id == *id));
        let mut all = Vec::new();
        for (place, run) in shown.into_iter().take(MAX_FOLLOWED) {
            let key = (run.id.clone(), against.map(String::from));
            let mut tracker = match trackers.remove(&key) {
                Some(tracker) => tracker,
                None => Tracker::new(project, run, chosen.as_ref(), &runs[..place])?,
            };
            tracker.catch_up(run, runs)?;
            all.push(tracker.progress(is_running));
            if is_running {
                trackers.insert(key, tracker);
            }
        }
        Ok(all)
    }
}

struct Tracker {
    run: Run,
    follower: Follower,
    planned: usize,
    /// Or why there is none.
    pairing: Result<Pairing, String>,
}

struct Pairing {
    baseline: Run,
    /// It lacks the results that arrive through followers.
    scale: Scale,
    /// For a baseline that may still grow.
    follower: Option<Follower>,
    test: LiveComparison,
    steps: Vec<Step>,
}

impl Tracker {
    fn new(
        project: &Project,
        stored: &StoredRun,
        chosen: Option<&StoredRun>,
        earlier: &[StoredRun],
    ) -> Result<Self> {
        let mut order = stored.info.seed_list()?.as_slice().to_vec();
        let baseline = baseline(project, stored, chosen, earlier, &order);
        // The order in which `tester run` takes the seeds.
        if stored.info.request.against.is_some() {
            order.sort_by_cached_key(|&seed| turn(seed));
        }
        let pairing = match baseline {
            Ok(baseline) => Ok(Pairing::new(project, stored, baseline, &order)?),
            Err(why) => Err(why),
        };
        let (run, follower) = (without_results(stored), stored.follow());
        Ok(Self { run, follower, planned: order.len(), pairing })
    }

    /// Takes the new results, and any new names from `runs`.
    fn catch_up(&mut self, stored: &StoredRun, runs: &[StoredRun]) -> Result<()> {
        let new = self.follower.poll()?;
        if let Ok(pairing) = &mut self.pairing {
            let id = pairing.baseline.stored.as_ref().map(|baseline| &baseline.id);
            if let Some(fresh) = runs.iter().find(|run| Some(&run.id) == id) {
                pairing.baseline.stored = Some(fresh.entry.clone());
            }
            if let Some(follower) = &mut pairing.follower {
                for result in follower.poll()? {
                    pairing.test.push_baseline(&result);
                }
            }
            for result in &new {
                pairing.test.push(result);
                let last = pairing.steps.last().map_or(0, |step| step.pairs);
                // Closer together at first, where the interval moves most.
                let stride = (last / 8).min(self.planned / STEPS).max(1);
                if pairing.test.tally().cases >= last + stride {
                    pairing.steps.extend(Step::of(&pairing.test));
                }
            }
        }
        self.run =
            Run { results: std::mem::take(&mut self.run.results), ..without_results(stored) };
        self.run.results.extend(new);
        self.run.results.sort_by_key(|result| result.seed);
        self.run.results.dedup_by_key(|result| result.seed);
        Ok(())
    }

    fn progress(&self, is_running: bool) -> Progress {
        let run = &self.run;
        let pairing = self.pairing.as_ref().map_err(String::clone);
        let paired = pairing.and_then(|pairing| pairing.paired(run, is_running));
        Progress {
            run: RunLabel::of_run(run),
            is_running,
            done: run.results.len(),
            planned: self.planned,
            failures: run.results.len() - run.accepted().count(),
            note: paired.as_ref().err().cloned(),
            paired: paired.ok(),
        }
    }
}

impl Pairing {
    fn new(project: &Project, run: &StoredRun, baseline: Run, order: &[u64]) -> Result<Self> {
        let (request, record) = (&run.info.request, &run.info.record);
        // A partner takes its lock a moment apart from the run.
        let is_partner = record.partner.as_ref() == Some(&baseline.label) && run.is_running();
        let stored = baseline.stored.clone().map(|entry| project.store.history.stored(entry));
        let growing = stored.as_ref().filter(|stored| is_partner || stored.is_running());
        // The test enters each new result in the ranks itself, so the scale must not hold it.
        let mut known = vec![without_results(run)];
        known.push(growing.map_or_else(|| baseline.clone(), without_results));
        if growing.is_some() {
            known.extend(request.against.iter().flat_map(|id| stored_run(project, id)?.load()));
        }
        let scale = project.scale(request.measure, &Vec::from_iter(known.iter().rev()))?;

        let mut rule = StopRule::new(&scale, &baseline, request.tolerance);
        if [&request.against, &record.partner].contains(&&Some(baseline.label.clone())) {
            rule.collapse = record.collapse.unwrap_or(rule.collapse);
        }
        let test = match growing {
            Some(_) => LiveComparison::interleaved(&scale, order),
            None => LiveComparison::against(&scale, &baseline, order),
        };
        let follower = growing.map(StoredRun::follow);
        Ok(Self { baseline, scale, follower, test: test.with_rule(rule), steps: Vec::new() })
    }

    fn paired(&self, run: &Run, is_running: bool) -> Result<Paired, String> {
        let mut steps = self.steps.clone();
        steps.extend(Step::of(&self.test));
        if !is_running {
            let mut bests = self.scale.bests().clone();
            bests.add(&run.results);
            let named = Some(self.scale.measure()).filter(|_| self.scale.is_named());
            let mut scale = Scale::new(run.objective, named, bests);
            scale.assumed.clone_from(&self.scale.assumed);
            let comparison = Comparison::new(&self.baseline, run, &Filter::default(), &scale);
            let comparison = comparison.map_err(|error| format!("Not compared: {error:#}"))?;
            return Ok(Paired::ended(&self.baseline, &comparison, steps));
        }
        match self.test.mismatch() {
            Some(seed) => {
                Err(format!("Not compared: seed {seed} is another case in the baseline."))
            }
            None => Ok(Paired::live(&self.baseline, &self.test, steps)),
        }
    }
}

fn without_results(run: &StoredRun) -> Run {
    let objective = run.info.record.objective;
    Run {
        label: run.id.clone(),
        objective,
        stored: Some(run.entry.clone()),
        conditions: run.conditions().unwrap_or_default(),
        ..Run::default()
    }
}

/// The run that the page chose, else the run's own baseline, else the newest earlier run that has
/// half of its `seeds`, which are sorted.
fn baseline(
    project: &Project,
    run: &StoredRun,
    chosen: Option<&StoredRun>,
    earlier: &[StoredRun],
    seeds: &[u64],
) -> Result<Run, String> {
    let in_words = |error| format!("The baseline cannot be read: {error:#}");
    if let Some(chosen) = chosen.filter(|chosen| chosen.id != run.id) {
        return chosen.load().map_err(in_words);
    }
    if let Some(own) = project.store.baseline_of(run).map_err(in_words)? {
        return Ok(own);
    }
    let is_enough = |others: &mut dyn Iterator<Item = u64>| {
        2 * others.filter(|seed| seeds.binary_search(seed).is_ok()).count() >= seeds.len()
    };
    for other in earlier.iter().rev() {
        // Its plan is quicker to read than its results.
        let plan = other.info.seed_list().unwrap_or_default();
        if is_enough(&mut plan.as_slice().iter().copied()) {
            let other = other.load().map_err(in_words)?;
            if is_enough(&mut other.results.iter().map(|result| result.seed)) {
                return Ok(other);
            }
        }
    }
    Err("No earlier run has half of these seeds.".into())
}

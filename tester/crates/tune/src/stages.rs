//! A study from end to end: the defaults, the search, and the confirmation on fresh seeds.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use treant_core::model::{Filter, MAX_SEEDS, Run, SeedList};
use treant_core::text::{count, grouped, percent, seed_list};
use treant_harness::problem::{CaseInfo, Problem};
use treant_harness::project::Project;
use treant_harness::store::scores;
use treant_harness::store::study::{Choice, Confirmation, Goal, Slot, TrialRecord};
use treant_process::files;

use super::runner::Runner;
use crate::fresh::MIN_CONFIRMATION;
use crate::search::{
    Allocation, Allowance, Observations, Search, TrialReport, defaults_in_play, trial_reports,
};
use crate::starts::assignments;
use crate::study::scale_of;

/// Cases on which to look for a feature that only the solver gives.
const FEATURE_PROBE: usize = 4;
/// A trial that must be compiled starts on at least one in this many of the seeds.
const COMPILED_SHARE: usize = 4;

pub struct Stages<'a> {
    pub project: &'a Project,
    pub problem: &'a dyn Problem,
    pub in_dir: &'a Path,
    pub runner: Runner<'a>,
    pub goal: Goal,
    pub filter: Filter,
    /// The value of `--confirm`.
    pub confirm: Option<u64>,
}

impl Stages<'_> {
    /// Runs the study on `cases` to its end, passing over whatever it has done before.
    pub fn run(&mut self, cases: &[CaseInfo]) -> Result<()> {
        let mut choice = match self.runner.study.record.choice.clone() {
            Some(choice) => choice,
            None => {
                self.check_fresh_seeds(cases)?;
                self.run_defaults(cases)?;
                self.search(cases)?
            }
        };
        if !choice.trials().is_empty() {
            choice.confirmation = Some(self.find_confirmation(&choice, cases)?);
        }
        self.runner.study.record.choice = Some(choice.clone());
        self.runner.save()?;
        choice.confirmation.map_or(Ok(()), |place| self.confirm(&choice, place))
    }

    /// Whether the cases alone can answer `--where`. If not, the defaults' output must.
    pub fn is_filter_known(&self, cases: &[CaseInfo]) -> bool {
        let is_known = |name| cases.iter().any(|case| case.features.get(name).is_some());
        self.filter.features().all(is_known)
    }

    pub fn passing(&self, cases: &[CaseInfo]) -> Vec<CaseInfo> {
        let is_known = self.is_filter_known(cases);
        let passes = |case: &&CaseInfo| !is_known || self.filter.matches(case.seed, &case.features);
        cases.iter().filter(passes).cloned().collect()
    }

    fn run_defaults(&mut self, cases: &[CaseInfo]) -> Result<()> {
        let slot = Slot::search(0);
        if !self.is_filter_known(cases) {
            let few = cases.iter().take(FEATURE_PROBE).cloned().collect();
            self.runner.run(vec![(slot, few)], "defaults", f64::INFINITY)?;
            self.filter
                .check(&self.runner.study.run(slot).map(Run::feature_names).unwrap_or_default())?;
        }
        let end = self.runner.clock.end_of_defaults();
        self.runner.run(vec![(slot, self.passing(cases))], "defaults", end)?;

        let defaults = defaults_in_play(&self.runner.study, None)?;
        let first = defaults.results.first().context("none of the seeds passes --where")?;
        if defaults.accepted().next().is_none() {
            let reason = first.reason.as_deref().unwrap_or_default();
            bail!("with no parameter set, the solver fails every case: {reason}");
        }
        let (in_play, all) = (defaults.results.len(), cases.len());
        if in_play < all {
            self.project.events.note(format!(
                "Searching on {} of the {} seeds.",
                grouped(in_play),
                grouped(all)
            ));
        }
        Ok(())
    }

    fn search(&mut self, cases: &[CaseInfo]) -> Result<Choice> {
        let space = self.runner.study.record.terms.parameters.clone();
        let starts = self.goal.starts.clone();
        let mut search = Search::new(&space, &starts);
        let is_compiled = space.keys().any(|name| self.runner.solver.builds_with(name));
        let mut round: Vec<Allocation> = Vec::new();
        loop {
            let study = &self.runner.study;
            self.filter.refuse_metrics(&Vec::from_iter(study.runs.values()))?;
            let scale = scale_of(self.project, study)?;
            let observations = Observations::of(study, &scale)?;
            for report in trial_reports(study, &observations, &scale) {
                if round.iter().any(|order| order.trial == report.number) {
                    self.project.events.note(describe(&report));
                }
            }

            let seeds = observations.baseline.results.len();
            let size = self.confirm.unwrap_or(2 * seeds as u64);
            let end = self.runner.clock.end_of_search(2 * size, self.confirm.is_some());
            let allowance = Allowance {
                trials: self.goal.trials.unwrap_or(usize::MAX),
                runs: self.runner.clock.runs_until(end),
                slots: self.runner.slots(),
                least_seeds: if is_compiled { seeds / COMPILED_SHARE } else { 1 },
            };
            round = search.next(&observations.trials, allowance);
            if round.is_empty() {
                if search.is_exhausted {
                    self.project.events.note("Every setting that may win has been tried.");
                }
                return Ok(observations.choose(search.leader(&observations.trials)));
            }

            let mut assignments = Vec::new();
            for Allocation { trial, setting, seeds } in &round {
                let trials = &mut self.runner.study.record.trials;
                if *trial == trials.len() {
                    trials.push(TrialRecord { setting: setting.clone(), ..TrialRecord::default() });
                }
                let find = |seed| cases.binary_search_by_key(seed, |case| case.seed).ok();
                let own = seeds.iter().map(|seed| find(seed).map(|at| cases[at].clone()));
                let own =
                    own.collect::<Option<_>>().context("a stored result is for another seed")?;
                assignments.push((Slot::search(*trial), own));
            }
            let title = count(self.runner.study.record.trials.len() - 1, "trial");
            self.runner.run(assignments, &title, end)?;
        }
    }

    /// The place of the confirmation for `choice`: the one that it has begun, or a new one.
    fn find_confirmation(&mut self, choice: &Choice, cases: &[CaseInfo]) -> Result<usize> {
        let (study, clock) = (&self.runner.study, &self.runner.clock);
        let known = &study.record.confirmations;
        let is_wanted = |&place: &usize| self.confirm.is_none_or(|size| size == known[place].size);
        if let Some(place) = choice.confirmation.filter(is_wanted) {
            return Ok(place);
        }
        let trials = choice.trials();
        let in_play = defaults_in_play(study, None)?.results.len().max(1) as u64;
        let affordable = (clock.runs_until(clock.end()) / trials.len()) as u64;
        let usual = (2 * in_play).min(affordable.max(MIN_CONFIRMATION)).min(MAX_SEEDS);
        let size = self.confirm.unwrap_or(usual);
        let is_reusable = |known: &Confirmation| {
            known.size == size && known.runs.keys().all(|trial| trials.contains(trial))
        };
        if let Some(place) = known.iter().position(is_reusable) {
            return Ok(place);
        }

        let seeds = self.fresh_seeds(size, cases)?.to_string();
        let known = &mut self.runner.study.record.confirmations;
        known.push(Confirmation { size, seeds, ..Confirmation::default() });
        Ok(known.len() - 1)
    }

    /// The best of many trials owes part of its lead to luck, so it races the defaults.
    fn confirm(&mut self, choice: &Choice, place: usize) -> Result<()> {
        let seeds: SeedList = self.runner.study.record.confirmations[place].seeds.parse()?;
        let trials = choice.trials();
        let names = Vec::from_iter(trials[1..].iter().map(|trial| format!("trial {trial}")));
        let listed = seed_list(seeds.as_slice());
        self.project.events.note(format!("Confirming {} on seeds {listed}.", names.join(", ")));
        let slot = |trial| Slot { trial, confirmation: Some(place) };
        let mut cases = self.problem.prepare(seeds.as_slice())?;
        if !self.is_filter_known(&cases) {
            self.runner.race(&[slot(0)], &cases, "confirming")?;
            let in_play = defaults_in_play(&self.runner.study, Some(place))?;
            cases.retain(|case| in_play.get(case.seed).is_some());
            ensure!(!cases.is_empty(), "none of the fresh seeds passes --where; raise --confirm");
        }
        self.runner.race(&Vec::from_iter(trials.into_iter().map(slot)), &cases, "confirming")?;

        let study = &self.runner.study;
        let scale = scale_of(self.project, study)?;
        let Some(winner) = choice.winner.and_then(|winner| study.run(slot(winner))) else {
            return Ok(());
        };
        let defaults = &defaults_in_play(study, Some(place))?;
        for (name, run) in [("defaults.csv", defaults), ("winner.csv", winner)] {
            let table = scores::to_csv(run, |result| scale.bests().ratio(result))?;
            files::replace(&study.folder.join(name), &table)?;
        }
        Ok(())
    }
}

fn describe(trial: &TrialReport) -> String {
    let gain = trial.measured.map_or("failed".into(), percent);
    let seeds = count(trial.cases, "seed");
    format!("trial {:>3} {gain:>8} on {seeds:>9}  {}", trial.number, assignments(&trial.setting))
}

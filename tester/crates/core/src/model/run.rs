//! A run: the results of one solver.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CaseResult, Conditions, Objective, RunInfo, Timing, Variables};
use crate::text::{differing, quote};

/// The results of one solver, wherever they were read from.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// What the user calls it: a path, a revision or a run's id.
    pub label: String,
    pub objective: Objective,
    /// Sorted by seed, each seed once.
    pub results: Vec<CaseResult>,
    pub conditions: Conditions,
    /// The commit whose solver it is of, if the user named it by that.
    pub commit: Option<String>,
    pub stand_in: Option<StandIn>,
    /// Its entry in the history, with its answers, if it has one.
    pub stored: Option<RunEntry>,
}

/// Whose results a revision's `scores.csv` holds, where they are not known to be its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    /// As the user named it.
    pub revision: String,
    /// The commit that they were made from if that `is_known`, and else the one that saved them.
    pub commit: String,
    pub is_known: bool,
}

impl Run {
    /// What to call it before people: a stored run as [`RunEntry::called`], and else its label.
    /// A baseline's replay goes by the name that the user knows.
    pub fn called(&self) -> String {
        let stored = self.stored.as_ref().filter(|stored| stored.id == self.label);
        let Some(stored) = stored else { return self.label.clone() };
        match stored.info.record.replay_of.as_ref().filter(|_| stored.info.request.name.is_none()) {
            Some(baseline) => format!("{baseline} replayed"),
            None => stored.called(),
        }
    }

    /// The variables that were set for its solver, and those that it took from the shell.
    pub fn variables(&self) -> Variables {
        let mut variables = self.conditions.solver.values.clone();
        variables.extend(self.stored.iter().flat_map(|it| it.info.record.solver.env.clone()));
        variables
    }

    /// For each run, the variables that tell it from the others: `T0=2000 V=6`, or nothing.
    pub fn told_apart(runs: &[&Self]) -> Vec<String> {
        differing(&Vec::from_iter(runs.iter().map(|run| run.variables())))
    }

    /// What it is called, with its comment if it has one.
    pub fn title(&self) -> String {
        match self.stored.as_ref().and_then(|stored| stored.info.request.comment.as_ref()) {
            Some(comment) => format!("{comment} ({})", self.called()),
            None => self.called(),
        }
    }

    pub fn get(&self, seed: u64) -> Option<&CaseResult> {
        // Most runs have a range of seeds with no gaps.
        let offset = seed.checked_sub(self.results.first()?.seed)?;
        let guess = self.results.get(offset as usize).filter(|result| result.seed == seed);
        guess.or_else(|| {
            let place = self.results.binary_search_by_key(&seed, |result| result.seed).ok()?;
            Some(&self.results[place])
        })
    }

    /// Whether its ratios are to targets. If only some cases have one, the rest are to best scores.
    pub fn has_targets(&self) -> bool {
        let has_target = |result: &CaseResult| result.target.is_some();
        self.results.iter().any(has_target) && self.accepted().all(has_target)
    }

    pub fn accepted(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().filter(|result| result.is_accepted())
    }

    pub fn feature_names(&self) -> Vec<&str> {
        feature_names(&[self])
    }
}

/// One run in the history. The store reads and writes its folder.
#[derive(Clone, Debug)]
pub struct RunEntry {
    /// The start in UTC and four random letters: `20261225-061500-kqzt`.
    pub id: String,
    pub info: RunInfo,
    pub folder: PathBuf,
}

impl RunEntry {
    /// Its name, else `RACE/LABEL`, else its short id. Commands accept each.
    pub fn called(&self) -> String {
        let request = &self.info.request;
        let entrant = || request.entry.as_ref().filter(|it| it.repeat == 0).map(|it| it.title());
        request.name.clone().or_else(entrant).unwrap_or_else(|| Self::short_id(&self.id).into())
    }

    /// Its variables, and what else it was given that sets it apart from a plain run.
    pub fn settings(&self, from_shell: Variables) -> Variables {
        let RunInfo { request, record } = &self.info;
        let mut settings = from_shell;
        settings.extend(record.solver.env.clone());
        let mut add = |name: &str, value: Option<String>| {
            settings.extend(value.map(|value| (name.to_string(), value)));
        };
        add("solver", record.solver.name.clone());
        add("command", request.has_typed_command.then(|| quote(&record.solver.command)));
        add("rev", record.solver.revision.as_ref().map(|commit| format!("{commit:.7}")));
        for (flag, value) in request.timing.flags(Timing::default()) {
            add(flag.trim_start_matches('-'), Some(value));
        }
        settings
    }

    /// The four letters that end an id.
    pub fn short_id(id: &str) -> &str {
        id.rsplit('-').next().unwrap_or(id)
    }
}

/// The features of any of the runs, in the order first met.
pub fn feature_names<'a>(runs: &[&'a Run]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut met = HashSet::new();
    for result in runs.iter().flat_map(|run| &run.results) {
        for (place, (name, _)) in result.features.iter().enumerate() {
            // Most results have the same names in the same order, and need no hashing.
            if names.get(place) != Some(&name) && met.insert(name) {
                names.push(name);
            }
        }
    }
    names
}

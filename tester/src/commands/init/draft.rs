//! The settings that `init` has arrived at, as a file and as an account for the user.

use std::path::PathBuf;

use toml::Value;

use super::paths;
use super::solver::Recipe;
use super::tools::Tools;
use crate::config::{self, FeatureNames};
use crate::model::Objective;
use crate::util::text::quote;

/// A value, and how far it can be trusted.
pub struct Found<T> {
    pub value: T,
    /// Empty if the user said so.
    doubt: String,
}

impl<T> Found<T> {
    pub fn given(value: T) -> Self {
        Self { value, doubt: String::new() }
    }

    pub fn guessed(value: T, clue: String) -> Self {
        Self { value, doubt: format!(" (guessed from {clue})") }
    }

    pub fn assumed(value: T) -> Self {
        Self { value, doubt: " (assumed: nothing here says)".into() }
    }
}

/// What only the problem's statement can settle.
pub struct Facts {
    pub objective: Found<Objective>,
    /// In seconds.
    pub time_limit: Found<f64>,
    pub features: Found<FeatureNames>,
}

/// The programs and folders of a project.
#[derive(Default)]
pub struct Draft {
    pub tools: Tools,
    pub judge: Vec<String>,
    pub is_interactive: bool,
    pub solver: Recipe,
    pub name: Option<String>,
    pub objective: Option<Found<Objective>>,
    pub score_regex: Option<String>,
    pub seeds: Option<String>,
    pub jobs: Option<u16>,
    pub in_dir: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    pub notes: Vec<String>,
}

impl Draft {
    pub fn to_toml(&self, facts: &Facts) -> String {
        let folder = |path: &Option<PathBuf>| path.as_deref().map(paths::word);
        let package = self.tools.is_package().then(|| paths::word(&self.tools.folder));
        let build = match &self.solver.build[..] {
            [] => None,
            [step] => Some(Value::from(step.clone())),
            steps => Some(Value::from(steps.to_vec())),
        };
        let call = if self.is_interactive { "SOLVER < in > out" } else { "in out" };
        [
            "# Settings for `tester`. Commands run with no shell; paths start from this folder.\n"
                .into(),
            "\n[problem]\n".into(),
            entry("name", self.name.clone(), ""),
            entry("objective", Some(direction(facts)), "max or min"),
            entry("interactive", Some(self.is_interactive), &format!("calls `judge {call}`")),
            entry("tools", package, "built with cargo when it changes"),
            entry("gen", self.tools.program("gen"), "makes the missing cases"),
            entry("judge", Some(self.judge.clone()), ""),
            entry("score_regex", self.score_regex.clone(), ""),
            entry(
                "features",
                Some(facts.features.value.0.clone()),
                "names for a case's first line; \"_\" skips a token",
            ),
            "\n[solver]\n".into(),
            entry("build", build, ""),
            entry("run", Some(self.solver.run.clone()), ""),
            "\n[run]\n".into(),
            entry("seeds", Some(self.seeds.as_deref().unwrap_or("0-99")), "both ends included"),
            entry("time_limit", Some(facts.time_limit.value), "seconds"),
            entry("jobs", self.jobs.map(i64::from), ""),
            entry("in", folder(&self.in_dir), ""),
            entry("out", folder(&self.out_dir), ""),
        ]
        .concat()
    }

    pub fn account(&self, facts: &Facts) -> String {
        let Facts { objective, time_limit, features } = facts;
        let kind = if self.is_interactive { "interactive" } else { "batch" };
        let names = features.value.0.join(", ");
        let names = if names.is_empty() { "none" } else { &names };
        let cases = self.in_dir.as_deref().map_or("in".into(), paths::word);
        let missing = match self.tools.program("gen") {
            Some(_) => "missing ones are made with the contest's gen",
            None => "there is no gen to make more",
        };
        let rows = [
            ("Problem", format!("{kind}, judged by {}", quote(&self.judge))),
            ("Solver", self.solver.description.clone()),
            ("Cases", format!("{cases}/; {missing}")),
            ("Objective", format!("{}{}", direction(facts), objective.doubt)),
            ("Time limit", format!("{} s{}", time_limit.value, time_limit.doubt)),
            ("Features", format!("{names}{}", features.doubt)),
        ];
        let mut lines: Vec<String> = rows.map(|(name, value)| format!("{name:<12}{value}")).into();
        lines.push(String::new());
        lines.extend(self.notes.iter().cloned());
        let is_sure = objective.doubt.is_empty() && time_limit.doubt.is_empty();
        let check =
            if is_sure { "Next:" } else { "Check its guesses against the statement, then:" };
        lines.push(format!("Wrote {}. {check} tester run\n", config::FILE));
        lines.join("\n")
    }
}

fn direction(facts: &Facts) -> &'static str {
    if facts.objective.value == Objective::Max { "max" } else { "min" }
}

/// One line of the file, or nothing if there is no value.
fn entry(key: &str, value: Option<impl Into<Value>>, comment: &str) -> String {
    match value.map(|value| format!("{key} = {}", value.into())) {
        Some(line) if comment.is_empty() => line + "\n",
        Some(line) => format!("{line:<35} # {comment}\n"),
        None => String::new(),
    }
}

//! The settings that `init` has arrived at, and the file that holds them.

use std::path::PathBuf;

use toml::Value;
use treant_harness::config::FeatureNames;

use super::calls::ToolCalls;
use super::facts::ContestFacts;
use super::paths;
use super::solver::SolverDraft;
use super::tools::Tools;

/// The programs and folders of a project.
#[derive(Default)]
pub struct Draft {
    pub tools: Tools,
    pub calls: ToolCalls,
    pub is_judge_assumed: bool,
    pub solver: SolverDraft,
    pub name: Option<String>,
    pub features: FeatureNames,
    /// The file that named the features, if the user did not.
    pub features_source: Option<PathBuf>,
    pub seeds: Option<String>,
    pub jobs: Option<u16>,
    pub in_dir: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    pub notes: Vec<String>,
}

impl Draft {
    pub fn to_toml(&self, facts: &ContestFacts) -> String {
        let folder = |path: &Option<PathBuf>| path.as_deref().map(paths::word);
        let package = self.tools.is_package().then(|| paths::word(&self.tools.folder));
        let build = match &self.solver.build[..] {
            [] => None,
            [step] => Some(Value::from(step.clone())),
            steps => Some(Value::from(steps.to_vec())),
        };
        let measure = facts.measure.if_assumed().is_none().then_some(facts.measure.value.name());
        let vis = self.tools.program("vis").filter(|vis| !self.calls.judge.starts_with(vis));
        [
            "# Settings for `tester`. Commands run with no shell; paths start from this folder.\n"
                .into(),
            "\n[problem]\n".into(),
            entry("name", self.name.clone(), ""),
            entry("objective", Some(facts.objective.value.name()), "max or min"),
            entry("measure", measure, "geometric, sum, relative or rank"),
            entry(
                "all_or_nothing",
                facts.all_or_nothing.as_ref().map(|_| true),
                "one failed case makes a submission 0",
            ),
            entry("tools", package, "built with cargo when it changes"),
            self.calls.entries().map(|(key, value)| entry(key, value, "")).concat(),
            entry("vis", vis, ""),
            entry("visualiser", self.tools.visualiser().map(|link| link.0), ""),
            entry(
                "features",
                Some(self.features.0.clone()),
                "names for a case's first line; \"_\" skips a token",
            ),
            "\n[solver]\n".into(),
            entry("build", build, ""),
            entry("run", Some(self.solver.run.clone()), ""),
            self.variables(),
            "\n[run]\n".into(),
            entry("seeds", Some(self.seeds.as_deref().unwrap_or("0-99")), "both ends included"),
            entry("time_limit", Some(facts.time_limit.value.as_secs_f64()), "seconds"),
            entry("jobs", self.jobs.map(i64::from), ""),
            entry("in", folder(&self.in_dir), ""),
            entry("out", folder(&self.out_dir), ""),
            self.assumptions(facts),
        ]
        .concat()
    }

    /// The `[solver.env]` table, or nothing.
    fn variables(&self) -> String {
        let entries = self.solver.env.iter();
        let entries: String = entries
            .map(|(name, value)| entry(name, Some(value.as_str()), "as on AtCoder"))
            .collect();
        if entries.is_empty() { entries } else { format!("\n[solver.env]\n{entries}") }
    }

    /// The `[assumed]` table, or nothing.
    pub fn assumptions(&self, facts: &ContestFacts) -> String {
        let ContestFacts { objective, measure, time_limit, .. } = facts;
        let advice = "set `measure` under [problem]: sum, relative or rank";
        let entries = [
            entry("objective", objective.if_assumed().map(|it| it.name()), ""),
            entry("measure", measure.if_assumed().map(|it| it.name()), advice),
            entry("time_limit", time_limit.if_assumed().map(|it| it.as_secs_f64()), ""),
            entry("solver", self.solver.is_assumed.then(|| self.solver.name.clone()), ""),
            entry("judge", self.is_judge_assumed.then(|| self.calls.judge.clone()), ""),
        ]
        .concat();
        if entries.is_empty() {
            return entries;
        }
        format!(
            "\n# Nothing here settled these. Each draws a warning until you correct its setting above,\n# or confirm it by deleting its line below.\n[assumed]\n{entries}"
        )
    }
}

/// One line of the file, or nothing if there is no value.
fn entry(key: &str, value: Option<impl Into<Value>>, comment: &str) -> String {
    match value.map(|value| format!("{key} = {}", value.into())) {
        Some(line) if comment.is_empty() => line + "\n",
        Some(line) => format!("{line:<35} # {comment}\n"),
        None => String::new(),
    }
}

//! What an older or a hand-written `tester.toml` lacks, that `init` would write today.

use treant_harness::config::{Config, FILE};

use crate::contests::ContestName;
use crate::survey::{self, Survey};
use crate::tools::Tools;
use crate::{facts, judge_flags, statement};

/// Each is an edit, with its reason.
pub fn find(config: &Config, tools: &Tools) -> Vec<String> {
    let survey = Survey::take();
    let mut found = Vec::new();
    for edit in config.solver.iter().flat_map(|solver| judge_flags::lacking(solver, &survey)) {
        found.push(format!("To measure what AtCoder will, {edit}."));
    }
    // A user who has written `false` has decided.
    let is_open = !survey::text(FILE.as_ref()).to_lowercase().contains("all_or_nothing");
    if let Some(problem) = config.problem.as_ref().filter(|_| is_open) {
        let contest = ContestName::find(tools, problem.name.as_deref()).and_then(|it| it.contest());
        let source = facts::all_or_nothing(contest.as_ref(), &statement::find(tools, &survey));
        found.extend(source.map(|source| {
            format!(
                "One failed case makes a submission 0 in this contest (from {source}); set \
                 `all_or_nothing = true` under [problem]."
            )
        }));
    }
    found
}

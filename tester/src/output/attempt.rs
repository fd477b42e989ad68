//! What `tester try` prints.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use anyhow::Result;
use treant_core::model::{CaseResult, Objective, Score};
use treant_core::text::percent;
use treant_harness::store::SeedResult;

use super::document::inert;

/// One case, and what there is to compare it with.
pub struct Tried<'a> {
    pub result: &'a CaseResult,
    /// Under a debugger, time and memory are not the solver's own.
    pub is_debugged: bool,
    pub sanitizer: Option<Vec<String>>,
    pub objective: Objective,
    pub best: Option<Score>,
    /// From the newest run that has this case.
    pub latest: Option<&'a SeedResult>,
    pub answer: &'a Path,
    pub picture: Result<PathBuf>,
}

impl Tried<'_> {
    pub fn text(&self) -> String {
        let result = self.result;
        let mut lines = vec![self.headline()];
        lines.extend(result.reason.iter().map(|reason| format!("  {reason}")));
        lines.extend(self.sanitizer.iter().flatten().map(|line| format!("  | {line}")));

        let mut rows = vec![("score", outcome(result))];
        rows.extend(result.target.map(|target| ("target", target.to_string())));
        rows.push(("best seen", self.best.map_or("none".into(), |best| self.beside(best))));
        let latest = self.latest.map(|SeedResult { run, result }| {
            let score =
                if result.is_accepted() { self.beside(result.score) } else { outcome(result) };
            format!("{score}, in {run}")
        });
        rows.push(("latest run", latest.unwrap_or("none has this case".into())));
        rows.push(("answer", self.answer.display().to_string()));
        rows.push(match &self.picture {
            Ok(path) => ("picture", path.display().to_string()),
            Err(cause) => ("picture", format!("none: {cause:#}")),
        });
        lines.extend(rows.iter().map(|(name, value)| format!("{name:<12}{value}")));
        lines.iter().map(|line| inert(line) + "\n").collect()
    }

    fn headline(&self) -> String {
        let result = self.result;
        let mut line = format!("Seed {}: {}", result.seed, result.verdict);
        if self.is_debugged {
            line += ", going by the answer alone";
        } else if let Some((millis, kib)) = result.time_ms.zip(result.memory_kib) {
            line += &format!(", {millis} ms, {} MiB", kib.div_ceil(1024));
        }
        let features = result.features.iter().map(|(name, value)| format!("{name}={value}"));
        let features: Vec<String> = features.collect();
        if !features.is_empty() {
            line += &format!(" ({})", features.join(" "));
        }
        line
    }

    /// Another score, with how this try stands to it.
    fn beside(&self, other: Score) -> String {
        if !self.result.is_accepted() {
            return other.to_string();
        }
        let way = match self.objective.rank(self.result.score, other) {
            Ordering::Equal => return format!("{other} (the same)"),
            Ordering::Greater => "better",
            Ordering::Less => "worse",
        };
        let change = ((self.result.score.value() - other.value()) / other.value()).abs();
        if change.is_normal() {
            format!("{other} (this try is {} {way})", percent(change).trim_start_matches('+'))
        } else {
            format!("{other} (this try is {way})")
        }
    }
}

fn outcome(result: &CaseResult) -> String {
    result.accepted_score().map_or(format!("none ({})", result.verdict), |it| it.to_string())
}

//! The figures that sum a run up. Their names are the keys of `--json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use treant_gen::SeedList;

use crate::compare::{Comparison, page};
use crate::history::{RunInfo, StoredRun};
use crate::process::{printable, quote};
use crate::project::Project;
use crate::ratio::{Bests, geometric_mean};
use crate::result::{CaseResult, Run, Score, Verdict};

/// How many cases each list holds.
const LISTED: usize = 5;
const STDERR_LINES: usize = 5;
/// The share of the time limit from which a case is at risk on the contest's machine.
const NEAR_LIMIT: f64 = 0.95;

/// Means are over accepted cases.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub run: String,
    pub cases: usize,
    pub planned: usize,
    pub stopped_early: bool,
    pub failed: usize,
    pub failures_by_verdict: BTreeMap<Verdict, usize>,
    /// `target`, or `best` for the best score seen.
    pub ratio_to: &'static str,
    pub geometric_mean_ratio: Option<f64>,
    pub geometric_mean_score: Option<f64>,
    pub mean_score: Option<f64>,
    pub slowest: Option<Highlight>,
    pub lowest_ratios: Vec<Highlight>,
    pub first_failures: Vec<FailedCase>,
    pub warnings: Vec<String>,
    /// The file that the results were written to.
    pub csv: Option<PathBuf>,
    /// With the baseline of `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Highlight {
    pub seed: u64,
    pub score: Score,
    /// The target or the best score.
    pub reference: Option<f64>,
    pub ratio: f64,
    pub time_ms: f64,
}

#[derive(Debug, Serialize)]
pub struct FailedCase {
    pub seed: u64,
    pub verdict: Verdict,
    pub reason: String,
    pub stderr_tail: Vec<String>,
    pub reproduce: String,
}

impl Summary {
    pub fn of(project: &Project, stored: &StoredRun, run: &Run, bests: &Bests) -> Result<Self> {
        let (mut accepted, failed): (Vec<_>, Vec<_>) =
            run.results.iter().partition(|result| result.is_accepted());
        let mut failures_by_verdict = BTreeMap::new();
        failed
            .iter()
            .for_each(|result| *failures_by_verdict.entry(result.verdict).or_default() += 1);
        let time = |result: &CaseResult| result.time_ms.unwrap_or_default();
        let highlight = |result: &CaseResult| Highlight {
            seed: result.seed,
            score: result.score,
            reference: result.target.or_else(|| bests.best(result).map(Score::value)),
            ratio: bests.ratio(result),
            time_ms: time(result),
        };
        let is_near_limit =
            |result: &&&CaseResult| time(result) >= NEAR_LIMIT * 1000.0 * stored.info.time_limit;
        let near_limit: SeedList =
            accepted.iter().filter(is_near_limit).map(|result| result.seed).collect();
        let scores = || accepted.iter().map(|result| result.score.value());
        let geometric_mean_score = geometric_mean(scores());
        let mean_score =
            Some(scores().sum::<f64>() / accepted.len() as f64).filter(|mean| mean.is_finite());
        accepted.sort_by(|a, b| bests.ratio(a).total_cmp(&bests.ratio(b)));
        Ok(Self {
            run: stored.id.clone(),
            cases: run.results.len(),
            planned: stored.info.seed_list()?.as_slice().len(),
            stopped_early: stored.info.stopped_early,
            failed: failed.len(),
            failures_by_verdict,
            ratio_to: if run.results.iter().all(|result| result.target.is_some()) {
                "target"
            } else {
                "best"
            },
            geometric_mean_ratio: bests.mean_ratio(&run.results),
            geometric_mean_score,
            mean_score,
            slowest: run.results.iter().max_by(|a, b| time(a).total_cmp(&time(b))).map(highlight),
            lowest_ratios: accepted.into_iter().take(LISTED).map(highlight).collect(),
            first_failures: explain(project, stored, failed)?,
            warnings: near_limit_warning(near_limit.as_slice()).into_iter().collect(),
            csv: None,
            comparison: None,
        })
    }

    pub fn render(&self, as_json: bool) -> Result<String> {
        Ok(match &self.comparison {
            _ if as_json => page::json(self)?,
            Some(comparison) => format!("{self}\n{}", comparison.brief()),
            None => self.to_string(),
        })
    }
}

fn near_limit_warning(seeds: &[u64]) -> Option<String> {
    let first: SeedList = seeds.iter().copied().take(2 * LISTED).collect();
    let more = if seeds.len() > first.as_slice().len() { " and more" } else { "" };
    (!seeds.is_empty()).then(|| {
        format!("within 5% of the time limit: {} of the cases (seeds {first}{more})", seeds.len())
    })
}

/// The first few failures, with one of each verdict among them.
fn explain(
    project: &Project,
    stored: &StoredRun,
    mut failed: Vec<&CaseResult>,
) -> Result<Vec<FailedCase>> {
    let mut seen = BTreeMap::<Verdict, usize>::new();
    failed.sort_by_cached_key(|result| {
        *seen.entry(result.verdict).and_modify(|count| *count += 1).or_default()
    });
    failed.truncate(LISTED);
    failed.sort_by_key(|result| result.seed);
    let seeds: Vec<u64> = failed.iter().map(|result| result.seed).collect();
    let files = if seeds.is_empty() {
        BTreeMap::new()
    } else {
        stored.case_files(&seeds)?.into_iter().collect()
    };
    let explain = |result: &CaseResult| FailedCase {
        seed: result.seed,
        verdict: result.verdict,
        reason: result.reason.clone().unwrap_or_default(),
        stderr_tail: files
            .get(&result.seed)
            .map(|files| last_lines(&files.stderr))
            .unwrap_or_default(),
        reproduce: reproduce(project, &stored.info, result.seed),
    };
    Ok(failed.into_iter().map(explain).collect())
}

fn last_lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    let mut lines: Vec<String> =
        text.trim_end().lines().rev().take(STDERR_LINES).map(printable).collect();
    lines.reverse();
    lines
}

/// The command that runs `seed` again as this run did.
fn reproduce(project: &Project, run: &RunInfo, seed: u64) -> String {
    let mut words = vec!["tester".to_string(), "run".into(), "--seeds".into(), seed.to_string()];
    let mut flag = |name: &str, value: String, is_needed: bool| {
        if is_needed {
            words.extend([name.to_string(), value]);
        }
    };
    let (limits, solver) = (project.limits(), &run.solver);
    flag("--in", run.in_dir.display().to_string(), run.in_dir != project.in_dir());
    flag("--time-limit", run.time_limit.to_string(), run.time_limit != limits.time.as_secs_f64());
    flag(
        "--memory-limit",
        run.memory_limit_mib.to_string(),
        run.memory_limit_mib != limits.memory_mib,
    );
    flag("--rev", solver.revision.clone().unwrap_or_default(), solver.revision.is_some());
    solver.env.iter().for_each(|(name, value)| flag("--env", format!("{name}={value}"), true));
    if project.config.solver.as_ref().is_none_or(|own| own.run.0 != solver.command) {
        words.push("--".into());
        words.extend(solver.command.iter().cloned());
    }
    quote(words)
}

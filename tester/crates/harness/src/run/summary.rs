//! A run's summary, with what its failures wrote and the commands that repeat them.

use anyhow::Result;
use treant_core::analysis::Scale;
use treant_core::analysis::summary::Summary;
use treant_core::model::{Run, RunInfo, Variables};
use treant_core::text::{printable, quote};

use crate::project::Project;
use crate::sanitizer;
use crate::store::history::StoredRun;

const STDERR_LINES: usize = 5;

pub fn summarise(
    project: &Project,
    stored: &StoredRun,
    run: &Run,
    scale: &Scale,
) -> Result<Summary> {
    let mut summary = Summary::of(stored, run, scale)?;
    for case in &mut summary.first_failures {
        case.reproduce = reproduce(project, &stored.info, &run.conditions.solver.values, case.seed);
        if let Some((_, files)) = stored.case_files(&[case.seed])?.pop() {
            let stderr = String::from_utf8_lossy(&files.stderr);
            case.stderr_tail = sanitizer::excerpt(&stderr).unwrap_or_else(|| last_lines(&stderr));
        }
    }
    Ok(summary)
}

fn last_lines(text: &str) -> Vec<String> {
    let lines = Vec::from_iter(text.trim_end().lines());
    lines[lines.len().saturating_sub(STDERR_LINES)..].iter().copied().map(printable).collect()
}

/// The command that runs `seed` again as this run did, and stores nothing.
fn reproduce(project: &Project, run: &RunInfo, from_shell: &Variables, seed: u64) -> String {
    let mut words = vec!["tester".to_string(), "try".into(), seed.to_string()];
    let mut flag = |name: &str, value: String| words.extend([name.to_string(), value]);
    let (asked, solver) = (&run.request, &run.record.solver);
    let limits = project.limits();
    if asked.in_dir != project.in_dir() {
        flag("--in", asked.in_dir.display().to_string());
    }
    if asked.time_limit != limits.time.as_secs_f64() {
        flag("--time-limit", asked.time_limit.to_string());
    }
    if asked.memory_limit_mib != limits.memory_mib {
        flag("--memory-limit", asked.memory_limit_mib.to_string());
    }
    for (name, value) in from_shell.iter().chain(&solver.env) {
        flag("--env", format!("{name}={value}"));
    }
    if let Some(again) = &asked.again {
        flag("--again", again.clone());
        return quote(words);
    }
    if let Some(revision) = &solver.revision {
        flag("--rev", revision.clone());
    }
    if let Some(name) = &solver.name {
        flag("--solver", name.clone());
    } else if project.config.solver.as_ref().is_none_or(|own| own.run.0 != solver.command) {
        words.push("--".into());
        words.extend(solver.command.iter().cloned());
    }
    quote(words)
}

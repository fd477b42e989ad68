//! The summary as a terminal shows it.

use std::fmt::{self, Write};

use console::style;
use treant_core::analysis::summary::Summary;
use treant_core::text::{count, figure};

use super::comparison::brief;
use super::document::{Format, inert, json};

pub fn render(summary: &Summary, format: Format) -> anyhow::Result<String> {
    if format == Format::Json {
        return json(summary);
    }
    let mut text = String::new();
    write_figures(summary, &mut text)?;
    if let Some(comparison) = &summary.comparison {
        write!(text, "\n{}", brief(comparison))?;
    }
    Ok(text)
}

fn write_failures(summary: &Summary, f: &mut String) -> fmt::Result {
    for case in &summary.first_failures {
        let verdict = style(case.verdict).yellow().bold();
        writeln!(f, "{verdict} seed {}: {}", case.seed, inert(&case.reason))?;
        for line in &case.stderr_tail {
            writeln!(f, "    | {}", inert(line))?;
        }
        writeln!(f, "    $ {}", inert(&case.reproduce))?;
    }
    let more = summary.failed - summary.first_failures.len();
    if more > 0 {
        writeln!(f, "and {more} more; `tester run --failed` runs them all again")?;
    }
    if summary.failed > 0 { writeln!(f) } else { Ok(()) }
}

fn cases_text(summary: &Summary) -> String {
    let Summary { cases, planned, stopped_early, .. } = *summary;
    let why = if stopped_early { ", stopped early" } else { "" };
    if planned > cases { format!("{cases} of {planned}{why}") } else { cases.to_string() }
}

fn failures_text(summary: &Summary) -> String {
    let verdicts =
        summary.failures_by_verdict.iter().map(|(verdict, count)| format!("{count} {verdict}"));
    let verdicts = verdicts.collect::<Vec<_>>().join(", ");
    if summary.failed == 0 { "0".into() } else { format!("{} ({verdicts})", summary.failed) }
}

/// The headline, unless it is the ratio, which is always shown.
fn headline_row(summary: &Summary) -> Option<(&'static str, String)> {
    let headline = summary.figure.filter(|_| !summary.measure.is_ratio())?;
    let bold = |text: String| style(text).bold();
    Some(if summary.measure.is_score() {
        let total = headline * summary.cases as f64;
        let total = if total.abs() >= 1e5 { format!("{total:.0}") } else { figure(total) };
        ("Sum of scores", format!("{} ({} per case)", bold(total), figure(headline)))
    } else {
        let text = bold(summary.measure.format(headline));
        (summary.measure.title(), format!("{text} (among the stored runs)"))
    })
}

fn write_figures(summary: &Summary, f: &mut String) -> fmt::Result {
    write_failures(summary, f)?;
    let mut row = |name: &str, value: String| writeln!(f, "{name:<21}{value}");
    let or_dash = |value: Option<String>| value.unwrap_or_else(|| "-".into());
    let name = summary.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    row("Run", inert(&format!("{}{name}", summary.run)))?;
    row("Cases", cases_text(summary))?;
    row("Failures", failures_text(summary))?;

    let mut ratio = style(or_dash(summary.geometric_mean_ratio.map(|ratio| format!("{ratio:.4}"))));
    match headline_row(summary) {
        Some((name, value)) => row(name, value)?,
        None => ratio = ratio.bold(),
    }
    row(&format!("Score / {}", summary.ratio_to), format!("{ratio} (geometric mean)"))?;
    let mut geometric = or_dash(summary.geometric_mean_score.map(figure));
    if summary.zeros > 0 && summary.geometric_mean_score.is_some_and(|mean| mean > 0.0) {
        geometric += &format!(" (without {} of 0)", count(summary.zeros, "score"));
    }
    row("Geometric mean score", geometric)?;
    row("Mean score", or_dash(summary.mean_score.map(figure)))?;
    if let Some(case) = &summary.slowest {
        row("Slowest", format!("{} ms, seed {}", case.time_ms, case.seed))?;
    }
    let mut name = format!("Furthest from {}", summary.ratio_to);
    for case in summary.lowest_ratios.iter().filter(|case| case.ratio < 1.0) {
        let reference = or_dash(case.reference.map(|value| value.to_string()));
        let ratio = if case.ratio == 0.0 { "0".into() } else { format!("{:.4}", case.ratio) };
        let text = format!("{ratio:<6}  seed {}: {} against {reference}", case.seed, case.score);
        row(&std::mem::take(&mut name), text)?;
    }
    match &summary.csv {
        Some(path) => row("Written to", inert(&path.display().to_string())),
        None => Ok(()),
    }
}

//! A comparison as lines and tables.

pub mod ranking;

use anyhow::Result;
use console::Style;
use treant_core::analysis::compare::{
    Comparison, Conclusion, Extreme, FailedSeed, Overview, seeds_of,
};
use treant_core::text::{count, listed, percent};

use super::document::{Document, Format, json};

/// JSON lists every failure.
const FAILURES_SHOWN: usize = 10;

/// All of the comparison, new failures first.
pub fn render(comparison: &Comparison, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(comparison);
    }
    let mut page = Document::new(format);
    write_new_failures(comparison, &mut page);
    let sides = [("baseline", &comparison.baseline), ("candidate", &comparison.candidate)];
    let figures = Overview::headings(comparison.measure);
    let headings: Vec<&str> =
        ["", "run"].into_iter().chain(figures.iter().map(String::as_str)).collect();
    let row = |(side, run): (&str, &Overview)| {
        [vec![side.into(), run.label.clone()], run.cells(comparison.measure)].concat()
    };
    page.table(&headings, sides.map(row));
    write_verdict(comparison, &mut page);
    page.lines(listed("Fixed failures", &seeds_of(&comparison.fixed_failures)));
    page.lines(listed("Failed on both sides", &comparison.both_failed));
    page.lines(listed("Only in the baseline", &comparison.only_in_baseline));
    page.lines(listed("Only in the candidate", &comparison.only_in_candidate));
    write_bands(comparison, &mut page);
    write_extremes(comparison, &mut page, "largest gains", &comparison.gains);
    write_extremes(comparison, &mut page, "largest regressions", &comparison.regressions);
    Ok(page.finish())
}

/// The new failures, the verdict and the warnings alone, for the end of a run.
pub fn brief(comparison: &Comparison) -> String {
    let mut page = Document::new(Format::Terminal);
    write_new_failures(comparison, &mut page);
    write_verdict(comparison, &mut page);
    page.finish()
}

fn write_verdict(comparison: &Comparison, page: &mut Document) {
    let style = match comparison.verdict {
        Conclusion::Better => Style::new().green(),
        Conclusion::Worse => Style::new().red(),
        Conclusion::Unclear => Style::new().yellow(),
    };
    let explanation = comparison.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
    let verdict = format!("Verdict: {}{}{explanation}", comparison.verdict, comparison.qualified());
    page.strong(verdict, style);
    page.lines(comparison.change_line());
    page.line(format!(
        "{}{}: {}, {}, {} {}",
        count(comparison.pairs, "paired seed"),
        narrowed(&comparison.filter),
        count(comparison.wins, "win"),
        count(comparison.ties, "tie"),
        comparison.losses,
        if comparison.losses == 1 { "loss" } else { "losses" }
    ));
    page.lines(comparison.notes());
    page.warnings(&comparison.warnings);
}

fn write_new_failures(comparison: &Comparison, page: &mut Document) {
    let Some(title) = listed("New failures", &seeds_of(&comparison.new_failures)) else { return };
    page.strong(title, Style::new().red());
    let row = |FailedSeed { seed, verdict, reason }: &FailedSeed| {
        vec![seed.to_string(), verdict.to_string(), reason.clone().unwrap_or_default()]
    };
    let shown = comparison.new_failures.iter().take(FAILURES_SHOWN);
    page.table(&[">seed", "verdict", "reason"], shown.map(row));
}

fn write_extremes(comparison: &Comparison, page: &mut Document, title: &str, extremes: &[Extreme]) {
    let row = |Extreme { seed, baseline, candidate, gain, .. }: &Extreme| {
        let gain = gain.map_or("-".into(), percent);
        vec![format!("seed {seed}"), baseline.to_string(), candidate.to_string(), gain]
    };
    if !extremes.is_empty() {
        let change = format!(">{}", comparison.change_word());
        page.table(&[title, ">baseline", ">candidate", &change], extremes.iter().map(row));
    }
}

fn write_bands(comparison: &Comparison, page: &mut Document) {
    let change = format!(">{}", comparison.change_word());
    let mut headings =
        vec!["feature", "band", ">seeds", &change, ">95% interval", ">wins", ">losses"];
    headings.extend((!comparison.new_failures.is_empty()).then_some(">new failures"));
    let mut rows = Vec::new();
    for feature in &comparison.features {
        for (place, band) in feature.bands.iter().enumerate() {
            let (from, to) = (band.from, band.to);
            let mut row = vec![
                if place == 0 { feature.feature.clone() } else { String::new() },
                if from == to { from.to_string() } else { format!("{from} to {to}") },
                band.pairs.to_string(),
                band.change.estimate_text(),
                band.change.interval_text(),
            ];
            row.extend([band.wins, band.losses, band.new_failures].map(|n| n.to_string()));
            row.truncate(headings.len());
            rows.push(row);
        }
    }
    if !rows.is_empty() {
        page.table(&headings, rows);
    }
}

pub(super) fn narrowed(filter: &Option<String>) -> String {
    filter.as_ref().map(|filter| format!(" where {filter}")).unwrap_or_default()
}

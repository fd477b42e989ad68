//! A comparison as lines and tables.

pub mod breakdown;
pub mod ranking;

use anyhow::Result;
use console::Style;
use treant_core::analysis::compare::{
    Comparison, Conclusion, Extreme, FailedSeed, Overview, band_text, seeds_of,
};
use treant_core::text::{count, figure, grouped, listed, percent};
use treant_core::trace::TraceSummary;

use super::document::{Document, Format, json};

/// JSON has all the failures and metrics.
const FAILURES_SHOWN: usize = 10;
const METRICS_SHOWN: usize = 12;
const METRICS_IN_BRIEF: usize = 4;
/// The longest name of a run that heads a column of numbers.
const MAX_HEADING: usize = 16;

/// All of the comparison, new failures first. A terminal shows the end of it, so there the verdict
/// comes last.
pub fn render(comparison: &Comparison, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(comparison);
    }
    let mut page = Document::new(format);
    write_new_failures(comparison, &mut page);
    write_runs(comparison, &mut page, format);
    if format == Format::Markdown {
        write_verdict(comparison, &mut page);
    }
    write_bands(comparison, &mut page);
    write_extremes(comparison, &mut page, "largest gains", &comparison.gains);
    write_extremes(comparison, &mut page, "largest regressions", &comparison.regressions);
    write_effects(comparison, &mut page, METRICS_SHOWN);
    if let Some(traces) = &comparison.traces {
        write_traces(&comparison.baseline, &traces.baseline, &mut page);
        write_traces(&comparison.candidate, &traces.candidate, &mut page);
    }
    page.lines(listed("Fixed failures", &seeds_of(&comparison.fixed_failures)));
    page.lines(listed("Failed on both sides", &comparison.both_failed));
    page.lines(listed("Only in the baseline", &comparison.only_in_baseline));
    page.lines(listed("Only in the candidate", &comparison.only_in_candidate));
    if format == Format::Terminal {
        write_verdict(comparison, &mut page);
    }
    Ok(page.finish())
}

/// For the end of a run, whose summary has the candidate's own failures and traces.
pub fn brief(comparison: &Comparison) -> String {
    let mut page = Document::new(Format::Terminal);
    write_effects(comparison, &mut page, METRICS_IN_BRIEF);
    if let Some(traces) = &comparison.traces {
        write_traces(&comparison.baseline, &traces.baseline, &mut page);
    }
    write_variables(comparison, &mut page);
    if let Some(title) = listed("New failures", &seeds_of(&comparison.new_failures)) {
        page.strong(title, Style::new().red());
    }
    write_verdict(comparison, &mut page);
    page.finish()
}

fn write_runs(comparison: &Comparison, page: &mut Document, format: Format) {
    let Comparison { baseline, candidate, measure, .. } = comparison;
    let mut columns = vec![
        (String::new(), vec!["baseline".into(), "candidate".into()]),
        ("~run".into(), vec![baseline.name.clone(), candidate.name.clone()]),
    ];
    let cells = [baseline, candidate].map(|run| run.cells(*measure));
    for (place, heading) in Overview::headings(*measure).into_iter().enumerate() {
        columns.push((heading, cells.iter().map(|row| row[place].clone()).collect()));
    }
    write_columns(columns, page);
    if shows_variables(format) {
        write_variables(comparison, page);
    }
}

/// They may be from the shell, and Markdown is made to be published.
fn shows_variables(format: Format) -> bool {
    format == Format::Terminal
}

fn write_variables(comparison: &Comparison, page: &mut Document) {
    let [old, new] = [&comparison.baseline, &comparison.candidate]
        .map(|run| if run.variables.is_empty() { "(unset)" } else { &run.variables });
    page.lines((old != new).then(|| format!("Variables: {old} → {new}")));
}

/// A heading and its cells.
type Column = (String, Vec<String>);

/// Leaves out a column of figures that only repeats an earlier one.
fn write_columns(columns: Vec<Column>, page: &mut Document) {
    let mut shown = Vec::<Column>::new();
    for (heading, cells) in columns {
        let has_decimals = cells.iter().any(|cell| cell.contains('.'));
        if !(has_decimals && shown.iter().any(|(_, earlier)| *earlier == cells)) {
            shown.push((heading, cells));
        }
    }
    let headings = Vec::from_iter(shown.iter().map(|(heading, _)| heading.as_str()));
    let row = |row: usize| shown.iter().map(|(_, cells)| cells[row].clone()).collect();
    page.table(&headings, (0..shown[0].1.len()).map(row));
}

/// The headings of the two sides' columns: their names, if those are fit for it.
fn side_headings(comparison: &Comparison) -> [String; 2] {
    let names = [&comparison.baseline.name, &comparison.candidate.name].map(String::as_str);
    let is_fit = |name: &&str| {
        name.starts_with(char::is_alphanumeric) && console::measure_text_width(name) <= MAX_HEADING
    };
    let are_fit = names[0] != names[1] && names.iter().all(is_fit);
    (if are_fit { names } else { ["baseline", "candidate"] }).map(|name| format!(">{name}"))
}

fn write_effects(comparison: &Comparison, page: &mut Document, most: usize) {
    let rows = comparison.effects.rows(most);
    if !rows.is_empty() {
        let [old, new] = &side_headings(comparison);
        page.table(&["~per case", old, new, ">change"], rows.into_iter().map(Vec::from));
    }
    page.lines(comparison.effects.lines(most));
}

fn write_traces(run: &Overview, traces: &TraceSummary, page: &mut Document) {
    page.lines(traces.lines().into_iter().map(|line| format!("{}: {line}", run.name)));
}

/// A paragraph that ends with the verdict.
fn write_verdict(comparison: &Comparison, page: &mut Document) {
    page.lines(comparison.notes());
    page.warnings(&comparison.warnings);
    page.gap();
    page.line(format!(
        "{}{}, {} against {}: {}, {}, {} {}",
        count(comparison.pairs, "paired seed"),
        narrowed(&comparison.filter),
        comparison.candidate.name,
        comparison.baseline.name,
        count(comparison.wins, "win"),
        count(comparison.ties, "tie"),
        grouped(comparison.losses),
        if comparison.losses == 1 { "loss" } else { "losses" }
    ));
    page.lines(comparison.change_line());
    let style = match comparison.verdict {
        Conclusion::Better => Style::new().green(),
        Conclusion::Worse => Style::new().red(),
        Conclusion::Unclear => Style::new().yellow(),
    };
    let explanation = comparison.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
    let verdict = format!("Verdict: {}{}{explanation}", comparison.verdict, comparison.qualified());
    page.strong(verdict, style);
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
    let row = |Extreme { seed, baseline, candidate, points, gain, .. }: &Extreme| {
        let gain = gain.map_or("-".into(), percent);
        // Subtracting decimals leaves noise in the last digits.
        let size = points.abs();
        let size = if size.fract() == 0.0 { grouped(size) } else { grouped(figure(size)) };
        let sign = if comparison.objective.towards_score(*points) < 0.0 { '-' } else { '+' };
        let points = format!("{sign}{size}");
        vec![format!("seed {seed}"), grouped(baseline), grouped(candidate), points, gain]
    };
    if !extremes.is_empty() {
        let change = format!(">{}", comparison.change_word());
        let [old, new] = &side_headings(comparison);
        page.table(&[title, old, new, "?>points", &change], extremes.iter().map(row));
    }
}

fn write_bands(comparison: &Comparison, page: &mut Document) {
    let change = format!(">{}", comparison.change_word());
    let mut headings =
        vec!["~feature", "band", ">seeds", &change, ">95% interval", "?>wins", "?>losses"];
    headings.extend((!comparison.new_failures.is_empty()).then_some(">new failures"));
    let mut rows = Vec::new();
    for feature in &comparison.features {
        for (place, band) in feature.bands.iter().enumerate() {
            let mut row = vec![
                if place == 0 { feature.feature.clone() } else { String::new() },
                band_text(band.from, band.to),
                grouped(band.pairs),
                band.change.estimate_text(),
                band.change.interval_text(),
            ];
            row.extend([band.wins, band.losses, band.new_failures].map(grouped));
            row.truncate(headings.len());
            rows.push(row);
        }
    }
    if !rows.is_empty() && comparison.ties < comparison.pairs {
        page.table(&headings, rows);
    }
}

pub(super) fn narrowed(filter: &Option<String>) -> String {
    filter.as_ref().map(|filter| format!(" where {filter}")).unwrap_or_default()
}

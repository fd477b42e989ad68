//! A comparison as lines and tables.

mod ranking;
mod verdict;

use anyhow::Result;
use console::Style;

use super::document::{Format, Page, json};
use crate::analysis::compare::{Caveat, Comparison, Conclusion, Extreme, Failure, Overview};
use crate::model::Objective;
use crate::util::text::{count, percent, seed_list};

/// JSON lists every failure.
const FAILURES_SHOWN: usize = 10;

impl Comparison {
    /// All of the comparison, new failures first.
    pub fn render(&self, format: Format) -> Result<String> {
        if format == Format::Json {
            return json(self);
        }
        let mut page = Page::new(format);
        self.write_new_failures(&mut page);
        let sides = [("baseline", &self.baseline), ("candidate", &self.candidate)];
        let figures = Overview::headings_in(self.measure);
        let headings: Vec<&str> =
            ["", "run"].into_iter().chain(figures.iter().map(String::as_str)).collect();
        let row = |(side, run): (&str, &Overview)| {
            [vec![side.into(), run.label.clone()], run.cells_in(self.measure)].concat()
        };
        page.table(&headings, sides.map(row));
        self.write_verdict(&mut page);
        self.write_other_seeds(&mut page);
        self.write_bands(&mut page);
        self.write_extremes(&mut page, "largest gains", &self.gains);
        self.write_extremes(&mut page, "largest regressions", &self.regressions);
        Ok(page.finish())
    }

    /// The new failures, the verdict and the warnings alone, for the end of a run.
    pub fn brief(&self) -> String {
        let mut page = Page::new(Format::Terminal);
        self.write_new_failures(&mut page);
        self.write_verdict(&mut page);
        page.finish()
    }

    fn write_verdict(&self, page: &mut Page) {
        let style = match self.verdict {
            Conclusion::Better => Style::new().green(),
            Conclusion::Worse => Style::new().red(),
            Conclusion::Unclear => Style::new().yellow(),
        };
        let explanation = self.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
        page.strong(format!("Verdict: {}{}{explanation}", self.verdict, self.qualified()), style);
        if let Some(line) = self.change_line() {
            page.line(line);
        }
        page.line(format!(
            "{}{}: {}, {}, {} {}",
            count(self.pairs, "paired seed"),
            narrowed(&self.filter),
            count(self.wins, "win"),
            count(self.ties, "tie"),
            self.losses,
            if self.losses == 1 { "loss" } else { "losses" }
        ));
        for note in self.notes() {
            page.line(note);
        }
        write_warnings(page, &self.warnings);
    }

    fn write_new_failures(&self, page: &mut Page) {
        let Some(title) = listed("New failures", &seeds_of(&self.new_failures)) else { return };
        page.strong(title, Style::new().red());
        let row = |Failure { seed, verdict, reason }: &Failure| {
            vec![seed.to_string(), verdict.to_string(), reason.clone().unwrap_or_default()]
        };
        let shown = self.new_failures.iter().take(FAILURES_SHOWN);
        page.table(&[">seed", "verdict", "reason"], shown.map(row));
    }

    fn write_other_seeds(&self, page: &mut Page) {
        write_seeds(page, "Fixed failures", &seeds_of(&self.fixed_failures));
        write_seeds(page, "Failed on both sides", &self.both_failed);
        write_seeds(page, "Only in the baseline", &self.only_in_baseline);
        write_seeds(page, "Only in the candidate", &self.only_in_candidate);
    }

    fn write_extremes(&self, page: &mut Page, title: &str, extremes: &[Extreme]) {
        let row = |Extreme { seed, baseline, candidate, gain, .. }: &Extreme| {
            let gain = gain.map_or("-".into(), percent);
            vec![format!("seed {seed}"), baseline.to_string(), candidate.to_string(), gain]
        };
        if !extremes.is_empty() {
            let change = format!(">{}", self.change_word());
            page.table(&[title, ">baseline", ">candidate", &change], extremes.iter().map(row));
        }
    }

    fn write_bands(&self, page: &mut Page) {
        let change = format!(">{}", self.change_word());
        let mut headings =
            vec!["feature", "band", ">seeds", &change, ">95% interval", ">wins", ">losses"];
        headings.extend((!self.new_failures.is_empty()).then_some(">new failures"));
        let mut rows = Vec::new();
        for feature in &self.features {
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
}

fn narrowed(filter: &Option<String>) -> String {
    filter.as_ref().map(|filter| format!(" where {filter}")).unwrap_or_default()
}

/// What follows a figure, to say which way is good where that is not plain.
pub fn direction(objective: Objective) -> &'static str {
    if objective == Objective::Min { "; lower is better" } else { "" }
}

pub fn seeds_of(failures: &[Failure]) -> Vec<u64> {
    failures.iter().map(|failure| failure.seed).collect()
}

/// `Title: 2 seeds (4,7)`, unless there are none.
pub fn listed(title: &str, seeds: &[u64]) -> Option<String> {
    let line = || format!("{title}: {} ({})", count(seeds.len(), "seed"), seed_list(seeds));
    (!seeds.is_empty()).then(line)
}

fn write_seeds(page: &mut Page, title: &str, seeds: &[u64]) {
    if let Some(line) = listed(title, seeds) {
        page.line(line);
    }
}

fn write_warnings(page: &mut Page, warnings: &[Caveat]) {
    for warning in warnings {
        page.line(format!("Warning: {warning}"));
    }
}

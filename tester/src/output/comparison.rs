//! The words in which a comparison and a ranking are shown.

use anyhow::Result;
use console::Style;

use super::document::{Format, Page, json};
use crate::analysis::compare::{
    Caveat, Comparison, Conclusion, Extreme, Failure, Method, Overview, Ranking,
};
use crate::analysis::stats::MIN_DIFFERING;
use crate::model::Objective;
use crate::util::text::{count, figure, percent, seed_list};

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
        page.table(
            &[&["", "run"], &Overview::HEADINGS[..]].concat(),
            sides.map(|(side, run)| [vec![side.into(), run.label.clone()], run.cells()].concat()),
        );
        self.write_verdict(&mut page);
        self.write_other_seeds(&mut page);
        self.write_bands(&mut page);
        write_extremes(&mut page, "largest gains", &self.gains);
        write_extremes(&mut page, "largest regressions", &self.regressions);
        Ok(page.finish())
    }

    /// The new failures, the verdict and the warnings alone, for the end of a run.
    pub fn brief(&self) -> String {
        let mut page = Page::new(Format::Terminal);
        self.write_new_failures(&mut page);
        self.write_verdict(&mut page);
        page.finish()
    }

    /// Why the verdict is not what the interval alone says, or what would settle it.
    pub fn explanation(&self) -> Option<String> {
        let (new, fixed) = (self.new_failures.len(), self.fixed_failures.len());
        let is_clear = self.change.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0);
        let differing = self.wins + self.losses;
        let mut reasons = Vec::new();
        match self.verdict {
            Conclusion::Better if is_clear => {}
            Conclusion::Better if fixed > 0 => reasons.push(count(fixed, "fixed failure")),
            _ if new > 0 => reasons.push(count(new, "new failure")),
            Conclusion::Worse if is_clear => {}
            Conclusion::Better | Conclusion::Worse => reasons.push("by wins and losses".into()),
            _ if is_clear => {
                reasons.push("the cases that have no ratio point the other way".into())
            }
            _ if differing + self.ties == 0 => {
                reasons.push("no case is accepted on both sides".into())
            }
            _ if differing == 0 => reasons.push("every score is the same".into()),
            _ if differing < MIN_DIFFERING => {
                reasons.push(format!("it takes at least {MIN_DIFFERING} scores that differ"));
            }
            _ => {}
        }
        reasons.extend(self.seeds_to_settle.map(|seeds| match seeds {
            ..=1_000_000 => {
                format!("about {seeds} seeds in all would settle a change of this size")
            }
            _ => "a million seeds would not settle a change this small".into(),
        }));
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// The change and its interval, if any case has a ratio.
    pub fn change_line(&self) -> Option<String> {
        self.change.change?;
        let mut line = format!("Change in geometric mean: {}", self.change.estimate_text());
        if self.change.interval.is_some() {
            let kind = if self.method == Method::Sequential { " sequential" } else { "" };
            line += &format!(" (95%{kind} interval {})", self.change.interval_text());
        }
        Some(line + direction(self.objective))
    }

    fn write_verdict(&self, page: &mut Page) {
        let style = match self.verdict {
            Conclusion::Better => Style::new().green(),
            Conclusion::Worse => Style::new().red(),
            Conclusion::Unclear => Style::new().yellow(),
        };
        let explanation = self.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
        page.strong(format!("Verdict: {}{explanation}", self.verdict), style);
        self.change_line().iter().for_each(|line| page.line(line));
        page.line(format!(
            "{}{}: {}, {}, {} {}",
            count(self.pairs, "paired seed"),
            narrowed(&self.filter),
            count(self.wins, "win"),
            count(self.ties, "tie"),
            self.losses,
            if self.losses == 1 { "loss" } else { "losses" }
        ));
        write_seeds(page, "Left out of the mean for a score of 0 or below", &self.without_ratio);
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

    fn write_bands(&self, page: &mut Page) {
        let mut headings =
            vec!["feature", "band", ">seeds", ">change", ">95% interval", ">wins", ">losses"];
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

impl Ranking {
    pub fn render(&self, format: Format) -> Result<String> {
        if format == Format::Json {
            return json(self);
        }
        let mut page = Page::new(format);
        let share = match self.objective {
            Objective::Max => "score / best score",
            Objective::Min => "best score / score",
        };
        let seeds = count(self.seeds, "shared seed") + &narrowed(&self.filter);
        page.line(format!("Ranked on {seeds} by the mean of {share}, failures as 0"));
        let rows = self.ranking.iter().map(|standing| {
            let (rank, label) = (standing.rank.to_string(), standing.run.label.clone());
            let relative = format!("{:.3}%", standing.relative * 100.0);
            [vec![rank, label, relative, standing.bests.to_string()], standing.run.cells()].concat()
        });
        let headings = [[">rank", "run", ">relative", ">best on"], Overview::HEADINGS].concat();
        page.table(&headings, rows);
        write_seeds(&mut page, "Left out, since some run lacks them", &self.left_out);
        write_warnings(&mut page, &self.warnings);
        Ok(page.finish())
    }
}

impl Overview {
    /// The headings of [`Overview::cells`], for [`Page::table`].
    pub const HEADINGS: [&str; 4] = [">cases", ">failures", ">mean score", ">ratio"];

    pub fn cells(&self) -> Vec<String> {
        vec![
            self.cases.to_string(),
            self.failures.to_string(),
            self.mean_score.map_or("-".into(), figure),
            self.ratio.map_or("-".into(), |ratio| format!("{ratio:.4}")),
        ]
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
    listed(title, seeds).iter().for_each(|line| page.line(line));
}

fn write_warnings(page: &mut Page, warnings: &[Caveat]) {
    warnings.iter().for_each(|warning| page.line(format!("Warning: {warning}")));
}

fn write_extremes(page: &mut Page, title: &str, extremes: &[Extreme]) {
    let row = |Extreme { seed, baseline, candidate, change }: &Extreme| {
        vec![format!("seed {seed}"), baseline.to_string(), candidate.to_string(), percent(*change)]
    };
    if !extremes.is_empty() {
        page.table(&[title, ">baseline", ">candidate", ">change"], extremes.iter().map(row));
    }
}

//! The summary as a terminal shows it.

use std::fmt::{self, Display, Formatter};

use console::style;

use super::document::{Format, inert, json};
use crate::analysis::summary::Summary;
use crate::model::Measure;
use crate::util::text::{count, figure};

impl Summary {
    pub fn render(&self, format: Format) -> anyhow::Result<String> {
        Ok(match &self.comparison {
            _ if format == Format::Json => json(self)?,
            Some(comparison) => format!("{self}\n{}", comparison.brief()),
            None => self.to_string(),
        })
    }

    fn write_failures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for case in &self.first_failures {
            let verdict = style(case.verdict).yellow().bold();
            writeln!(f, "{verdict} seed {}: {}", case.seed, inert(&case.reason))?;
            for line in &case.stderr_tail {
                writeln!(f, "    | {}", inert(line))?;
            }
            writeln!(f, "    $ {}", inert(&case.reproduce))?;
        }
        let more = self.failed - self.first_failures.len();
        if more > 0 {
            writeln!(f, "and {more} more; `tester run --failed` runs them all again")?;
        }
        if self.failed > 0 { writeln!(f) } else { Ok(()) }
    }

    fn cases_text(&self) -> String {
        match self.planned > self.cases {
            true if self.stopped_early => {
                format!("{} of {}, stopped early", self.cases, self.planned)
            }
            true => format!("{} of {}", self.cases, self.planned),
            false => self.cases.to_string(),
        }
    }

    fn failures_text(&self) -> String {
        let verdicts =
            self.failures_by_verdict.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        let verdicts = verdicts.collect::<Vec<_>>().join(", ");
        if self.failed == 0 { "0".into() } else { format!("{} ({verdicts})", self.failed) }
    }

    /// The headline of a measure other than the geometric mean.
    fn headline_row(&self) -> Option<(&'static str, String)> {
        let headline = self.figure.filter(|_| self.measure != Measure::Geometric)?;
        let bold = |text: String| style(text).bold();
        Some(if self.measure == Measure::Sum {
            let total = headline * self.cases as f64;
            let total = if total.abs() >= 1e5 { format!("{total:.0}") } else { figure(total) };
            ("Sum of scores", format!("{} ({} per case)", bold(total), figure(headline)))
        } else {
            let text = bold(self.measure.format(headline));
            (self.measure.title(), format!("{text} (among the stored runs)"))
        })
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_failures(f)?;
        let mut row = |name: &str, value: String| writeln!(f, "{name:<21}{value}");
        let or_dash = |value: Option<String>| value.unwrap_or_else(|| "-".into());
        let name = self.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        row("Run", inert(&format!("{}{name}", self.run)))?;
        row("Cases", self.cases_text())?;
        row("Failures", self.failures_text())?;

        let mut ratio =
            style(or_dash(self.geometric_mean_ratio.map(|ratio| format!("{ratio:.4}"))));
        match self.headline_row() {
            Some((name, value)) => row(name, value)?,
            None => ratio = ratio.bold(),
        }
        row(&format!("Score / {}", self.ratio_to), format!("{ratio} (geometric mean)"))?;
        let mut geometric = or_dash(self.geometric_mean_score.map(figure));
        if self.zeros > 0 && self.geometric_mean_score.is_some_and(|mean| mean > 0.0) {
            geometric += &format!(" (without {} of 0)", count(self.zeros, "score"));
        }
        row("Geometric mean score", geometric)?;
        row("Mean score", or_dash(self.mean_score.map(figure)))?;
        if let Some(case) = &self.slowest {
            row("Slowest", format!("{} ms, seed {}", case.time_ms, case.seed))?;
        }
        let mut name = format!("Furthest from {}", self.ratio_to);
        for case in self.lowest_ratios.iter().filter(|case| case.ratio < 1.0) {
            let reference = or_dash(case.reference.map(|value| value.to_string()));
            let ratio = if case.ratio == 0.0 { "0".into() } else { format!("{:.4}", case.ratio) };
            let text =
                format!("{ratio:<6}  seed {}: {} against {reference}", case.seed, case.score);
            row(&std::mem::take(&mut name), text)?;
        }
        match &self.csv {
            Some(path) => row("Written to", inert(&path.display().to_string())),
            None => Ok(()),
        }
    }
}

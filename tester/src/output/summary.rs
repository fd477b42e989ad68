//! The summary as a terminal shows it.

use std::fmt::{self, Display, Formatter};

use console::style;

use super::document::{Format, json};
use crate::analysis::summary::Summary;
use crate::util::text::figure;

impl Summary {
    pub fn render(&self, format: Format) -> anyhow::Result<String> {
        Ok(match &self.comparison {
            _ if format == Format::Json => json(self)?,
            Some(comparison) => format!("{self}\n{}", comparison.brief()),
            None => self.to_string(),
        })
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for case in &self.first_failures {
            writeln!(
                f,
                "{} seed {}: {}",
                style(case.verdict).yellow().bold(),
                case.seed,
                case.reason
            )?;
            case.stderr_tail.iter().try_for_each(|line| writeln!(f, "    | {line}"))?;
            writeln!(f, "    $ {}", case.reproduce)?;
        }
        if self.failed > self.first_failures.len() {
            writeln!(
                f,
                "and {} more; `tester run --failed` runs them all again",
                self.failed - self.first_failures.len()
            )?;
        }
        if self.failed > 0 {
            writeln!(f)?;
        }

        let mut row = |name: &str, value: String| writeln!(f, "{name:<21}{value}");
        let or_dash = |value: Option<String>| value.unwrap_or_else(|| "-".into());
        let shortfall = match self.planned > self.cases {
            true if self.stopped_early => format!(" of {}, stopped early", self.planned),
            true => format!(" of {}", self.planned),
            false => String::new(),
        };
        let verdicts: Vec<String> = self
            .failures_by_verdict
            .iter()
            .map(|(verdict, count)| format!("{count} {verdict}"))
            .collect();
        let verdicts =
            if verdicts.is_empty() { String::new() } else { format!(" ({})", verdicts.join(", ")) };
        let ratio = or_dash(self.geometric_mean_ratio.map(|ratio| format!("{ratio:.4}")));
        row("Run", self.run.clone())?;
        row("Cases", format!("{}{shortfall}", self.cases))?;
        row("Failures", format!("{}{verdicts}", self.failed))?;
        row(
            &format!("Score / {}", self.ratio_to),
            format!("{} (geometric mean)", style(ratio).bold()),
        )?;
        row("Geometric mean score", or_dash(self.geometric_mean_score.map(figure)))?;
        row("Mean score", or_dash(self.mean_score.map(figure)))?;
        if let Some(case) = &self.slowest {
            row("Slowest", format!("{} ms, seed {}", case.time_ms, case.seed))?;
        }
        let mut name = format!("Furthest from {}", self.ratio_to);
        for case in self.lowest_ratios.iter().filter(|case| case.ratio < 1.0) {
            let reference = or_dash(case.reference.map(|value| value.to_string()));
            row(
                &std::mem::take(&mut name),
                format!(
                    "{:.4}  seed {}: {} against {reference}",
                    case.ratio, case.seed, case.score
                ),
            )?;
        }
        self.csv.iter().try_for_each(|path| row("Written to", path.display().to_string()))
    }
}

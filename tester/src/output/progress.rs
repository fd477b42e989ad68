//! The progress bar. It draws only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::analysis::Scale;
use crate::model::measure::GeometricMean;
use crate::model::{CaseResult, Measure};
use crate::util::text::figure;

const TEMPLATE: &str = "{bar:20.cyan/blue} {pos}/{len}  {eta} left  {wide_msg}";

pub struct Progress {
    bar: ProgressBar,
    scale: Scale,
    accepted: usize,
    failed: usize,
    score_sum: f64,
    figure_sum: f64,
    ratios: GeometricMean,
    /// Whether some case has had a target or an earlier score to be measured against.
    has_reference: bool,
}

impl Progress {
    /// A bar for `total` cases, of which `earlier` are done already.
    pub fn new(total: usize, scale: &Scale, earlier: &[CaseResult]) -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_position(earlier.len() as u64)
            .with_finish(ProgressFinish::AndClear);
        bar.reset_eta();
        bar.tick();
        let mut progress = Self {
            bar,
            scale: scale.clone(),
            accepted: 0,
            failed: 0,
            score_sum: 0.0,
            figure_sum: 0.0,
            ratios: GeometricMean::default(),
            has_reference: false,
        };
        for result in earlier {
            progress.count(result);
        }
        progress
    }

    /// Shows one more result, and what `comparison` has to say.
    pub fn add(&mut self, result: &CaseResult, comparison: impl FnOnce() -> Option<String>) {
        if self.bar.is_hidden() {
            return;
        }
        self.count(result);
        let mean = (self.accepted > 0).then(|| self.score_sum / self.accepted as f64);
        let parts = [
            Some(format!("{} failed", self.failed)),
            comparison(),
            self.headline(),
            mean.map(|mean| format!("mean {}", figure(mean))),
        ];
        self.bar.set_message(parts.into_iter().flatten().collect::<Vec<_>>().join("  "));
        self.bar.inc(1);
    }

    fn headline(&self) -> Option<String> {
        let measure = self.scale.measure();
        let figure = match measure {
            _ if !self.has_reference && measure != Measure::Sum => return None,
            Measure::Geometric => self.ratios.mean()?,
            _ => self.figure_sum / (self.accepted + self.failed) as f64,
        };
        Some(format!("{} {}", measure.heading(), measure.format(figure)))
    }

    fn count(&mut self, result: &CaseResult) {
        let figure = self.scale.figure(result);
        self.figure_sum += figure;
        let has_target = result.target.is_some() && self.scale.measure() == Measure::Geometric;
        self.has_reference |= has_target || self.scale.bests().best(result).is_some();
        if result.is_accepted() {
            self.accepted += 1;
            self.score_sum += result.score.value();
            self.ratios.push(figure);
        } else {
            self.failed += 1;
        }
    }
}

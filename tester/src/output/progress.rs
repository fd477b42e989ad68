//! The progress bar. It draws only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::model::{CaseResult, Objective};
use crate::util::text::figure;

const TEMPLATE: &str = "{bar:20.cyan/blue} {pos}/{len}  {eta} left  {wide_msg}";

pub struct Progress {
    bar: ProgressBar,
    objective: Objective,
    accepted: usize,
    failed: usize,
    score_sum: f64,
    /// NaN once a case has had no target.
    log_ratio_sum: f64,
}

impl Progress {
    /// A bar for `total` cases, of which `earlier` are done already.
    pub fn new(total: usize, objective: Objective, earlier: &[CaseResult]) -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_position(earlier.len() as u64)
            .with_finish(ProgressFinish::AndClear);
        bar.reset_eta();
        bar.tick();
        let mut progress =
            Self { bar, objective, accepted: 0, failed: 0, score_sum: 0.0, log_ratio_sum: 0.0 };
        earlier.iter().for_each(|result| progress.count(result));
        progress
    }

    /// Shows one more result, and what `comparison` has to say.
    pub fn add(&mut self, result: &CaseResult, comparison: impl FnOnce() -> Option<String>) {
        if self.bar.is_hidden() {
            return;
        }
        self.count(result);
        let mean = |sum: f64| Some(sum / self.accepted as f64).filter(|mean| mean.is_finite());
        let parts = [
            Some(format!("{} failed", self.failed)),
            comparison(),
            mean(self.log_ratio_sum).map(|mean| format!("ratio {:.3}", mean.exp())),
            mean(self.score_sum).map(|mean| format!("mean {}", figure(mean))),
        ];
        self.bar.set_message(parts.into_iter().flatten().collect::<Vec<_>>().join("  "));
        self.bar.inc(1);
    }

    fn count(&mut self, result: &CaseResult) {
        if !result.is_accepted() {
            self.failed += 1;
            return;
        }
        let score = result.score.value();
        self.accepted += 1;
        self.score_sum += score;
        self.log_ratio_sum += self.objective.ratio(score, result.target.unwrap_or(f64::NAN)).ln();
    }
}

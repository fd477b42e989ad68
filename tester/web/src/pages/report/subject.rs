//! The runs of a report, and the figure by which it shows each case.

use treant_core::analysis::Scale;
use treant_core::analysis::ratio::geometric_mean;
use treant_core::analysis::stats::bootstrap_interval;
use treant_core::model::{CaseResult, Measure, Objective, Run};

/// What a run's scores are set against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reference {
    Target,
    Best,
    /// It has no targets, and holds every best score.
    None,
}

pub struct Subject<'a> {
    pub(super) baseline: Option<&'a Run>,
    pub(super) run: &'a Run,
    pub(super) scale: &'a Scale,
    pub(super) reference: Reference,
    pub(super) time_limit: Option<f64>,
}

impl<'a> Subject<'a> {
    /// `time_limit`, in seconds, is for results that do not say what theirs was.
    pub fn new(
        baseline: Option<&'a Run>,
        run: &'a Run,
        scale: &'a Scale,
        time_limit: Option<f64>,
    ) -> Self {
        let has_targets = run.results.iter().any(|result| result.target.is_some());
        let is_beaten = |result: &CaseResult| {
            scale.bests().best(result).is_some_and(|best| best != result.score)
        };
        let reference = if has_targets && scale.measure() == Measure::Geometric {
            Reference::Target
        } else if run.accepted().any(is_beaten) {
            Reference::Best
        } else if has_targets {
            Reference::Target
        } else {
            Reference::None
        };
        Self { baseline, run, scale, reference, time_limit }
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &'a Run> + use<'a> {
        self.baseline.into_iter().chain([self.run])
    }

    pub(super) fn minimises(&self) -> bool {
        self.run.objective == Objective::Min
    }

    /// When minimising, a gain is not the change of the score, and must not pass for it.
    pub(super) fn change_word(&self) -> &'static str {
        if self.minimises() { "Gain" } else { "Change" }
    }

    /// Whether it is shown by a geometric mean of scores, since every ratio would be 1.
    pub(super) fn lacks_ratios(&self) -> bool {
        self.scale.measure() == Measure::Geometric && self.reference == Reference::None
    }

    pub(super) fn is_by_score(&self) -> bool {
        self.lacks_ratios() || self.scale.measure() == Measure::Sum
    }

    /// The key of the column that holds [`Subject::figure`].
    pub(super) fn figure_key(&self) -> &'static str {
        match self.scale.measure() {
            _ if self.is_by_score() => "score",
            Measure::Geometric => "ratio",
            measure => measure.name(),
        }
    }

    /// A case of the run in one figure.
    pub(super) fn figure(&self, result: &CaseResult) -> f64 {
        if self.lacks_ratios() { result.score.value() } else { self.scale.figure(result) }
    }

    /// Some cases of the run in one figure, with its 95% interval.
    pub(super) fn mean(&self, results: &[&CaseResult]) -> Option<(f64, Option<[f64; 2]>)> {
        let all = || results.iter().copied();
        if !self.lacks_ratios() {
            return Some((self.scale.headline(all())?, self.scale.headline_interval(all())));
        }
        let scores = all().filter(|result| result.is_accepted()).map(|result| result.score.value());
        let mean = geometric_mean(scores.clone()).filter(|&mean| mean > 0.0)?;
        // Measured from the mean, since the interval of a few values is stretched to hold 0.
        let logs: Vec<f64> = scores.map(|score| (score / mean).ln()).collect();
        let interval = bootstrap_interval(&logs).map(|ends| [ends.low, ends.high]);
        Some((mean, interval.map(|ends| ends.map(|end| mean * end.exp()))))
    }
}

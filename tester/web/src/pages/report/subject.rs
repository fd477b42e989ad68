//! The runs of a report, and the figure by which it shows each case.

use treant_core::analysis::Scale;
use treant_core::analysis::headline::{self, RunningHeadline};
use treant_core::model::{CaseResult, Objective, Run};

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
        let has_targets = run.has_targets();
        let is_beaten = |result: &CaseResult| {
            scale.bests().best(result).is_some_and(|best| best != result.score)
        };
        let has_some_targets = !has_targets && run.accepted().any(|result| result.target.is_some());
        let reference = if has_targets && scale.measure().is_ratio() {
            Reference::Target
        } else if run.accepted().any(is_beaten) || has_some_targets {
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
        self.scale.measure().is_ratio() && self.reference == Reference::None
    }

    pub(super) fn is_by_score(&self) -> bool {
        self.lacks_ratios() || self.scale.measure().is_score()
    }

    /// The key of the column that holds [`Subject::figure`].
    pub(super) fn figure_key(&self) -> &'static str {
        match self.scale.measure() {
            _ if self.is_by_score() => "score",
            measure if measure.is_ratio() => "ratio",
            measure => measure.name(),
        }
    }

    /// A case of the run in one figure.
    pub(super) fn figure(&self, result: &CaseResult) -> f64 {
        if self.lacks_ratios() { result.score.value() } else { self.scale.figure(result) }
    }

    /// Some cases of the run in one figure, and how many scores of 0 that leaves out.
    pub(super) fn headline(&self, results: &[&CaseResult]) -> (RunningHeadline, usize) {
        let results = results.iter().copied();
        if self.lacks_ratios() {
            return headline::of_scores(results).unwrap_or_default();
        }
        (self.scale.sum_up(self.scale.start_headline().with_interval(), results), 0)
    }
}

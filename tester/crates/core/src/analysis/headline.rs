//! A run in one figure. Every command and page gets it here, one case at a time.

use std::ops::Deref;

use super::stats::bootstrap_interval;
use crate::model::{COLLAPSE, CaseResult, Measure, Objective, Rivals, Score};

/// The mean of some cases' figures: geometric over the accepted cases if they are ratios, and else
/// arithmetic over all.
#[derive(Clone, Debug, Default)]
pub struct RunningHeadline {
    measure: Measure,
    objective: Objective,
    pub cases: usize,
    pub failures: usize,
    score_sum: f64,
    worst_score: Option<Score>,
    /// A term is a figure, or the log of one that is a ratio.
    term_sum: f64,
    lowest_term: f64,
    terms: usize,
    /// Cases that count, but have no term of their own. See [`Self::substitute`].
    gaps: usize,
    kept_terms: Option<Vec<f64>>,
}

impl RunningHeadline {
    pub fn new(measure: Measure, objective: Objective) -> Self {
        Self { measure, objective, ..Self::default() }
    }

    /// Call it before the first case, for [`Self::interval`].
    pub fn with_interval(self) -> Self {
        Self { kept_terms: Some(Vec::new()), ..self }
    }

    /// Takes in one case, as [`Measure::figure`] does.
    pub fn push<'a>(
        &mut self,
        score: Option<Score>,
        target: Option<f64>,
        rivals: &impl Deref<Target = Rivals<'a>>,
    ) {
        self.cases += 1;
        self.failures += usize::from(score.is_none());
        if let Some(score) = score {
            self.score_sum += score.value();
            self.worst_score = Some(self.objective.worse(score, self.worst_score));
        } else if self.measure.is_ratio() {
            return;
        }
        let figure = self.measure.figure(self.objective, score, target, rivals);
        let term = if self.measure.is_ratio() { figure.map(f64::ln) } else { figure };
        match term.filter(|term| term.is_finite()) {
            Some(term) => self.push_term(term),
            None => self.gaps += 1,
        }
    }

    fn push_term(&mut self, term: f64) {
        self.terms += 1;
        self.term_sum += term;
        self.lowest_term = self.lowest_term.min(term);
        self.kept_terms.iter_mut().for_each(|kept| kept.push(term));
    }

    /// Over accepted cases.
    pub fn mean_score(&self) -> Option<f64> {
        let accepted = self.cases - self.failures;
        (accepted > 0).then(|| self.score_sum / accepted as f64)
    }

    /// `None` if no case counts, or if a sum to be minimised has only failures of unknown cost.
    pub fn value(&self) -> Option<f64> {
        if self.terms == 0 {
            let is_zero = self.gaps > 0 && !self.measure.lower_is_better(self.objective);
            return is_zero.then_some(0.0);
        }
        Some(self.figure_of(self.mean_term()))
    }

    /// The 95% interval of the value, given two or more cases.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let kept = self.kept_terms.as_ref().filter(|kept| !kept.is_empty())?;
        let terms = kept.iter().copied().chain(std::iter::repeat_n(self.substitute(), self.gaps));
        let mean = self.mean_term();
        let interval = bootstrap_interval(&Vec::from_iter(terms.map(|term| term - mean)))?;
        Some([interval.low, interval.high].map(|end| self.figure_of(mean + end)))
    }

    fn mean_term(&self) -> f64 {
        (self.term_sum + self.gaps as f64 * self.substitute()) / (self.terms + self.gaps) as f64
    }

    /// The term of a case that has none. A ratio of 0 would wipe out the mean, so it counts as a
    /// hundredth, or as the lowest ratio if that is less. A failure on a case that no run has solved
    /// is priced by this run's own worst score.
    fn substitute(&self) -> f64 {
        if self.measure.is_ratio() {
            return self.lowest_term.min(-COLLAPSE.ln());
        }
        self.objective.failure_score(self.worst_score.unwrap_or_default())
    }

    fn figure_of(&self, term: f64) -> f64 {
        let figure = if self.measure.is_ratio() { term.exp() } else { term };
        if self.measure.is_share() { figure.clamp(0.0, 1.0) } else { figure }
    }
}

/// The geometric mean of the accepted scores themselves, and how many scores of 0 it leaves out.
/// `None` if one is negative. With nothing but zeros it is 0.
pub fn of_scores<'a>(
    results: impl IntoIterator<Item = &'a CaseResult>,
) -> Option<(RunningHeadline, usize)> {
    let mut mean = RunningHeadline::new(Measure::Geometric, Objective::Max).with_interval();
    let mut zeros = 0;
    for score in results.into_iter().filter_map(CaseResult::accepted_score) {
        match score.value() {
            0.0 => zeros += 1,
            ..0.0 => return None,
            score => mean.push_term(score.ln()),
        }
    }
    if mean.terms == 0 {
        mean.gaps = std::mem::take(&mut zeros);
    }
    Some((mean, zeros))
}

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
    /// For each measure that is wanted.
    terms: [Option<TermSums>; Measure::ALL.len()],
}

/// A term is a figure, or the log of one that is a ratio.
#[derive(Clone, Debug, Default)]
struct TermSums {
    count: usize,
    sum: f64,
    lowest: f64,
    /// Cases that count, but have no term of their own. See [`RunningHeadline::substitute`].
    gaps: usize,
    kept: Option<Vec<f64>>,
}

impl TermSums {
    #[inline]
    fn push(&mut self, term: f64) {
        self.count += 1;
        self.sum += term;
        self.lowest = self.lowest.min(term);
        self.kept.iter_mut().for_each(|kept| kept.push(term));
    }

    fn mean(&self, substitute: f64) -> f64 {
        (self.sum + self.gaps as f64 * substitute) / (self.count + self.gaps) as f64
    }
}

impl RunningHeadline {
    pub fn new(measure: Measure, objective: Objective) -> Self {
        Self { measure, objective, ..Self::default() }.also_in(measure)
    }

    /// Call it before the first case, for [`Self::value_in`].
    pub fn also_in(mut self, measure: Measure) -> Self {
        self.terms[measure as usize].get_or_insert_default();
        self
    }

    /// Call it before the first case, for [`Self::interval`].
    pub fn with_interval(mut self) -> Self {
        self.terms[self.measure as usize].get_or_insert_default().kept = Some(Vec::new());
        self
    }

    /// Takes in one case, as [`Measure::figure`] does. `tester list` calls it for every stored
    /// result, so the small functions that it calls are marked for inlining across crates.
    #[inline]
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
        }
        for (&measure, terms) in Measure::ALL.iter().zip(&mut self.terms) {
            let counts = score.is_some() || !measure.is_ratio();
            let Some(terms) = terms.as_mut().filter(|_| counts) else { continue };
            let figure = measure.figure(self.objective, score, target, rivals);
            let term = if measure.is_ratio() { figure.map(f64::ln) } else { figure };
            match term.filter(|term| term.is_finite()) {
                Some(term) => terms.push(term),
                None => terms.gaps += 1,
            }
        }
    }

    /// Over accepted cases.
    pub fn mean_score(&self) -> Option<f64> {
        let accepted = self.cases - self.failures;
        (accepted > 0).then(|| self.score_sum / accepted as f64)
    }

    /// `None` if no case counts, or if a sum to be minimised has only failures of unknown cost.
    pub fn value(&self) -> Option<f64> {
        self.value_in(self.measure)
    }

    pub fn value_in(&self, measure: Measure) -> Option<f64> {
        let terms = self.terms[measure as usize].as_ref()?;
        if terms.count == 0 {
            return (terms.gaps > 0 && !measure.lower_is_better(self.objective)).then_some(0.0);
        }
        Some(figure_of(measure, terms.mean(self.substitute(measure, terms))))
    }

    /// The 95% interval of the value, given two or more cases.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let terms = self.terms[self.measure as usize].as_ref()?;
        let kept = terms.kept.as_ref().filter(|kept| !kept.is_empty())?;
        let substitute = self.substitute(self.measure, terms);
        let all = kept.iter().copied().chain(std::iter::repeat_n(substitute, terms.gaps));
        let mean = terms.mean(substitute);
        let interval = bootstrap_interval(&Vec::from_iter(all.map(|term| term - mean)))?;
        Some([interval.low, interval.high].map(|end| figure_of(self.measure, mean + end)))
    }

    /// The term of a case that has none. A ratio of 0 would wipe out the mean, so it counts as a
    /// hundredth, or as the lowest ratio if that is less. A failure on a case that no run has solved
    /// is priced by this run's own worst score.
    fn substitute(&self, measure: Measure, terms: &TermSums) -> f64 {
        if measure.is_ratio() {
            return terms.lowest.min(-COLLAPSE.ln());
        }
        self.objective.failure_score(self.worst_score.unwrap_or_default())
    }
}

fn figure_of(measure: Measure, term: f64) -> f64 {
    let figure = if measure.is_ratio() { term.exp() } else { term };
    if measure.is_share() { figure.clamp(0.0, 1.0) } else { figure }
}

/// The geometric mean of the accepted scores themselves, and how many scores of 0 it leaves out.
/// `None` if one is negative. With nothing but zeros it is 0.
pub fn of_scores<'a>(
    results: impl IntoIterator<Item = &'a CaseResult>,
) -> Option<(RunningHeadline, usize)> {
    let mut mean = RunningHeadline::new(Measure::Geometric, Objective::Max).with_interval();
    let terms = mean.terms[Measure::Geometric as usize].as_mut()?;
    let mut zeros = 0;
    for score in results.into_iter().filter_map(CaseResult::accepted_score) {
        match score.value() {
            0.0 => zeros += 1,
            ..0.0 => return None,
            score => terms.push(score.ln()),
        }
    }
    if terms.count == 0 {
        terms.gaps = std::mem::take(&mut zeros);
    }
    Some((mean, zeros))
}

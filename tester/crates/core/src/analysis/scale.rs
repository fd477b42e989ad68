//! Scores as a measure sees them: a case's figure, a run's headline and a pair's gain.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::sync::Arc;

use super::outcome::{Difference, Outcome};
use super::ratio::share_of;
use super::stats::bootstrap_interval;
use crate::model::measure::{COLLAPSE, GeometricMean, failure_score};
use crate::model::{Bests, CaseResult, Doubt, Measure, Objective, Score};

/// The objective, the measure, and what the stored runs and named files scored on each case.
#[derive(Clone, Debug, Default)]
pub struct Scale {
    named: Option<Measure>,
    bests: Arc<Bests>,
    /// The settings that every figure rests on, and that nobody has confirmed.
    pub assumed: Vec<Doubt>,
}

/// A scale that knows no runs.
impl From<Objective> for Scale {
    fn from(objective: Objective) -> Self {
        Self::new(objective, None, Bests::new(objective))
    }
}

impl Scale {
    /// `named` is the measure that a flag or the project gives. For `rank`, `bests` must hold every
    /// entrant.
    pub fn new(objective: Objective, named: Option<Measure>, mut bests: Bests) -> Self {
        bests.objective = objective;
        Self { named, bests: Arc::new(bests), assumed: Vec::new() }
    }

    /// For results that are yet to come, under this limit.
    pub fn with_time_limit(mut self, seconds: f64) -> Self {
        Arc::make_mut(&mut self.bests).usual_limit = Some(seconds);
        self
    }

    /// The same runs in another measure.
    pub fn in_measure(&self, measure: Measure) -> Self {
        Self { named: Some(measure), ..self.clone() }
    }

    pub fn measure(&self) -> Measure {
        self.named.unwrap_or_default()
    }

    /// Whether the user chose the measure.
    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    pub fn objective(&self) -> Objective {
        self.bests.objective
    }

    pub fn bests(&self) -> &Bests {
        &self.bests
    }

    /// Whether a lower figure is better. Only a sum is not turned round when minimising.
    pub fn lower_is_better(&self) -> bool {
        self.measure() == Measure::Sum && self.objective() == Objective::Min
    }

    /// One case's ratio, score, share of the best score or share for its rank.
    pub fn figure(&self, result: &CaseResult) -> f64 {
        let is_new = self.is_new(result);
        self.figure_beside(result, if is_new { std::slice::from_ref(&result) } else { &[] })
    }

    /// The geometric mean of the accepted cases' ratios, or else the mean figure of all cases.
    pub fn headline<'a>(&self, results: impl IntoIterator<Item = &'a CaseResult>) -> Option<f64> {
        let terms = self.terms(results)?;
        Some(self.undo_term(terms.iter().sum::<f64>() / terms.len() as f64))
    }

    /// The 95% interval of the headline, given two or more cases.
    pub fn headline_interval<'a>(
        &self,
        results: impl IntoIterator<Item = &'a CaseResult>,
    ) -> Option<[f64; 2]> {
        let terms = self.terms(results)?;
        let mean = terms.iter().sum::<f64>() / terms.len() as f64;
        let offsets: Vec<f64> = terms.iter().map(|term| term - mean).collect();
        let interval = bootstrap_interval(&offsets)?;
        let ends = [interval.low, interval.high].map(|end| self.undo_term(mean + end));
        let is_share = matches!(self.measure(), Measure::Relative | Measure::Rank);
        Some(if is_share { ends.map(|end| end.clamp(0.0, 1.0)) } else { ends })
    }

    /// One pair's log ratio, if it has one, or the difference of its figures.
    pub fn gain(&self, baseline: &CaseResult, candidate: &CaseResult) -> Option<f64> {
        self.difference(baseline, candidate).gain
    }

    /// One pair's gain as a fraction: of the baseline's score, or of the most that a case can earn.
    pub fn gain_fraction(&self, baseline: &CaseResult, candidate: &CaseResult) -> Option<f64> {
        let Difference { gain, unit, .. } = self.difference(baseline, candidate);
        let fraction = match self.measure() {
            Measure::Geometric => gain?.min(700.0).exp_m1(),
            Measure::Sum if gain? != 0.0 => gain? / unit,
            _ => gain?,
        };
        fraction.is_finite().then_some(fraction)
    }

    /// As [`Scale::gain`], with a pair that has no ratio as a hundredfold change.
    pub fn merit(&self, baseline: &CaseResult, candidate: &CaseResult) -> f64 {
        let Difference { outcome, gain, .. } = self.difference(baseline, candidate);
        gain.unwrap_or(match outcome {
            Outcome::FixedFailure | Outcome::NoRatio(Greater) => COLLAPSE.ln(),
            Outcome::NewFailure | Outcome::NoRatio(Less) => -COLLAPSE.ln(),
            _ => 0.0,
        })
    }

    /// A mean gain or merit over `baseline`'s cases, as the fraction that a comparison would give.
    pub fn fraction(&self, mean: f64, baseline: &[CaseResult]) -> f64 {
        if self.measure() == Measure::Geometric {
            return mean.min(700.0).exp_m1();
        }
        let total: f64 = baseline.iter().map(|result| self.figure(result).abs()).sum();
        if total > 0.0 { mean * baseline.len() as f64 / total } else { mean }
    }

    pub fn difference(&self, baseline: &CaseResult, candidate: &CaseResult) -> Difference {
        let pair = [baseline, candidate];
        self.difference_beside(pair, pair.map(|result| self.is_new(result)))
    }

    /// `are_new` tells which of a baseline and a candidate have arrived since the scale was made.
    pub(super) fn difference_beside(
        &self,
        pair: [&CaseResult; 2],
        are_new: [bool; 2],
    ) -> Difference {
        let outcome = Outcome::of(self.objective(), pair[0], pair[1]);
        let [before, after] = pair.map(|result| result.score.value());
        let points = match outcome {
            Outcome::NewFailure => -before.abs(),
            Outcome::FixedFailure => after.abs(),
            Outcome::BothFailed => 0.0,
            _ if self.objective() == Objective::Max => after - before,
            _ => before - after,
        };
        if self.measure() == Measure::Geometric {
            return Difference { outcome, gain: outcome.gain(), unit: 1.0, points };
        }
        // Both must be set against the same scores, so the one that had more time comes as a guest.
        if let [Some(old), Some(new)] =
            pair.map(|result| result.time_limit.or(self.bests.usual_limit))
            && old != new
        {
            let [one, other] =
                pair.map(|it| CaseResult { time_limit: Some(old.min(new)), ..it.clone() });
            return self.difference_beside(
                [&one, &other],
                [are_new[0] || old > new, are_new[1] || new > old],
            );
        }
        let newcomers = match are_new {
            [false, false] if self.measure() == Measure::Rank => &[],
            [true, false] if self.measure() == Measure::Rank => &pair[..1],
            [false, true] if self.measure() == Measure::Rank => &pair[1..],
            // A score met twice changes neither the best nor the worst.
            _ => &pair[..],
        };
        let [before, after] = pair.map(|result| self.figure_beside(result, newcomers));
        let gain = if self.lower_is_better() { before - after } else { after - before };
        Difference { outcome, gain: Some(gain), unit: before.abs(), points }
    }

    fn is_new(&self, result: &CaseResult) -> bool {
        match self.measure() {
            Measure::Rank => result.is_accepted() && self.bests.place(result).equal == 0,
            _ => true,
        }
    }

    /// `newcomers` are results on the same case that `bests` may not hold.
    fn figure_beside(&self, result: &CaseResult, newcomers: &[&CaseResult]) -> f64 {
        let objective = self.objective();
        let by_merit = |one: &Score, other: &Score| objective.rank(*one, *other);
        let scores = newcomers.iter().filter(|new| new.is_accepted()).map(|new| new.score);
        match self.measure() {
            Measure::Sum if result.is_accepted() => result.score.value(),
            Measure::Sum => {
                let worst = scores.chain(self.bests.worst(result)).min_by(by_merit);
                worst.map_or(0.0, |worst| failure_score(objective, worst.value()))
            }
            _ if !result.is_accepted() => 0.0,
            Measure::Geometric if result.target.is_some() => self.bests.ratio(result),
            Measure::Geometric | Measure::Relative => {
                let best = scores.chain(self.bests.best(result)).max_by(by_merit);
                share_of(objective, result, best.unwrap_or(result.score).value())
            }
            Measure::Rank => {
                let mut place = self.bests.place(result);
                place.entrants += newcomers.len();
                for score in scores {
                    place.better += usize::from(by_merit(&score, &result.score) == Greater);
                    place.equal += usize::from(by_merit(&score, &result.score) == Equal);
                }
                place.share()
            }
        }
    }

    /// What the headline is the mean of. `None` if there is nothing.
    fn terms<'a>(&self, results: impl IntoIterator<Item = &'a CaseResult>) -> Option<Vec<f64>> {
        let results: Vec<&CaseResult> = results.into_iter().collect();
        let accepted = results.iter().filter(|result| result.is_accepted());
        let mut terms = Vec::new();
        if self.measure() == Measure::Geometric {
            let ratios: Vec<f64> = accepted.map(|result| self.figure(result)).collect();
            let floor = ratios.iter().copied().collect::<GeometricMean>().floor();
            terms.extend(ratios.iter().map(|ratio| ratio.max(floor).ln()));
        } else {
            let worst = accepted.min_by(|a, b| self.objective().rank(a.score, b.score));
            for result in &results {
                let is_unsolved = self.measure() == Measure::Sum
                    && !result.is_accepted()
                    && self.bests.worst(result).is_none();
                terms.push(match worst {
                    Some(worst) if is_unsolved => {
                        failure_score(self.objective(), worst.score.value())
                    }
                    None if is_unsolved && self.lower_is_better() => return None,
                    _ => self.figure(result),
                });
            }
        }
        (!terms.is_empty()).then_some(terms)
    }

    fn undo_term(&self, term: f64) -> f64 {
        if self.measure() == Measure::Geometric { term.exp() } else { term }
    }
}

//! Results as a measure sees them among the known scores: a case's figure, and a pair's gain.

use std::cell::LazyCell;
use std::cmp::Ordering::{Greater, Less};
use std::sync::Arc;

use super::headline::RunningHeadline;
use super::outcome::{Difference, Outcome};
use crate::model::{Bests, COLLAPSE, CaseResult, Doubt, Ground, Measure, Objective};

/// The objective, the measure, and what the stored runs and named files scored on each case.
#[derive(Clone, Debug, Default)]
pub struct Scale {
    named: Option<Measure>,
    bests: Arc<Bests>,
    /// The settings that every figure rests on, and that nobody has confirmed.
    pub assumed: Vec<Doubt>,
    /// Whether one failed case makes the whole submission 0.
    pub is_all_or_nothing: bool,
}

/// A scale that knows no runs.
impl From<Objective> for Scale {
    fn from(objective: Objective) -> Self {
        Self::new(objective, None, Bests::new(objective))
    }
}

impl Scale {
    /// `named` is the measure that a flag or the project gives. If it
    /// [needs entrants](Measure::needs_entrants), `bests` must hold them all.
    pub fn new(objective: Objective, named: Option<Measure>, mut bests: Bests) -> Self {
        bests.objective = objective;
        Self { named, bests: Arc::new(bests), ..Self::default() }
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

    pub fn lower_is_better(&self) -> bool {
        self.measure().lower_is_better(self.objective())
    }

    /// What one case earns.
    pub fn figure(&self, result: &CaseResult) -> f64 {
        self.bests.figure(self.measure(), result)
    }

    pub fn headline<'a>(&self, results: impl IntoIterator<Item = &'a CaseResult>) -> Option<f64> {
        self.sum_up(self.start_headline(), results).value()
    }

    pub fn start_headline(&self) -> RunningHeadline {
        RunningHeadline::new(self.measure(), self.objective())
    }

    /// `headline` after taking in `results`.
    pub fn sum_up<'a>(
        &self,
        mut headline: RunningHeadline,
        results: impl IntoIterator<Item = &'a CaseResult>,
    ) -> RunningHeadline {
        for result in results {
            let rivals = LazyCell::new(|| self.bests.rivals(result.into()));
            headline.push(result.accepted_score(), result.target, &rivals);
        }
        headline
    }

    /// One pair's log ratio, if it has one, or the difference of its figures.
    pub fn gain(&self, baseline: &CaseResult, candidate: &CaseResult) -> Option<f64> {
        if self.measure().is_ratio() {
            return Outcome::of(self.objective(), baseline, candidate).gain();
        }
        let pair = [baseline, candidate];
        Some(self.gain_between(self.figures(pair, self.are_new(pair))))
    }

    /// One pair's gain as a fraction: of the baseline's score, or of the most that a case can earn.
    pub fn gain_fraction(&self, baseline: &CaseResult, candidate: &CaseResult) -> Option<f64> {
        let Difference { gain, unit, .. } = self.difference(baseline, candidate);
        let fraction = match gain? {
            gain if self.measure().is_ratio() => fraction_of_log(gain),
            gain if self.measure().is_score() && gain != 0.0 => gain / unit,
            gain => gain,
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
        if self.measure().is_ratio() {
            return fraction_of_log(mean);
        }
        let total: f64 = baseline.iter().map(|result| self.figure(result).abs()).sum();
        if total > 0.0 { mean * baseline.len() as f64 / total } else { mean }
    }

    pub(super) fn difference(&self, baseline: &CaseResult, candidate: &CaseResult) -> Difference {
        let pair = [baseline, candidate];
        self.difference_beside(pair, self.are_new(pair))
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
        if self.measure().is_ratio() {
            return Difference { outcome, gain: outcome.gain(), unit: 1.0, points };
        }
        let figures = self.figures(pair, are_new);
        let gain = Some(self.gain_between(figures));
        Difference { outcome, gain, unit: figures[0].abs(), points }
    }

    fn gain_between(&self, [before, after]: [f64; 2]) -> f64 {
        if self.lower_is_better() { before - after } else { after - before }
    }

    /// Which are not yet among the entrants on their case, where that matters.
    fn are_new(&self, pair: [&CaseResult; 2]) -> [bool; 2] {
        let is_absent = |result: &CaseResult| {
            result.is_accepted() && !self.bests.rivals(result.into()).holds(result.score)
        };
        pair.map(|result| self.measure().needs_entrants() && is_absent(result))
    }

    /// The figures of two results on one case, each with the other among its rivals.
    fn figures(&self, pair: [&CaseResult; 2], are_new: [bool; 2]) -> [f64; 2] {
        // Both must be set against the same scores, so the one that had more time comes as new.
        let limits = pair.map(|result| result.time_limit.or(self.bests.usual_limit));
        let shorter = limits[0].zip(limits[1]).map(|(one, other)| one.min(other));
        let grounds = pair.map(|it| Ground { time_limit: shorter.or(it.time_limit), ..it.into() });
        let rivals_on = |ground| {
            let mut rivals = self.bests.rivals(ground);
            for side in 0..2 {
                let had_more_time = shorter.is_some() && limits[side] > shorter;
                rivals.meet(pair[side].accepted_score(), are_new[side] || had_more_time);
            }
            rivals
        };
        let rivals = grounds.map(|ground| LazyCell::new(move || rivals_on(ground)));
        let second = usize::from(grounds[0] != grounds[1]);
        [(pair[0], &rivals[0]), (pair[1], &rivals[second])].map(|(result, rivals)| {
            let score = result.accepted_score();
            self.measure().figure(self.objective(), score, result.target, rivals).unwrap_or(0.0)
        })
    }
}

/// The fraction that a log ratio stands for. It is finite, since JSON has no infinity.
pub(super) fn fraction_of_log(log: f64) -> f64 {
    // Adding 0 turns -0 into 0.
    log.min(700.0).exp_m1() + 0.0
}

//! The one definition of a case's ratio, so that every command gives the same figure for a run.

use crate::model::measure::GeometricMean;
use crate::model::{Bests, CaseResult, Objective};

impl Bests {
    /// The share of the best score that the contest would award: 0 for a failure.
    pub fn share(&self, result: &CaseResult) -> f64 {
        share_of(self.objective, result, self.best(result).unwrap_or(result.score).value())
    }

    /// The score against its target or, with none, against the best seen: 0 for a failure.
    pub fn ratio(&self, result: &CaseResult) -> f64 {
        result
            .target
            .map_or_else(|| self.share(result), |target| share_of(self.objective, result, target))
    }

    /// The headline: the geometric mean of the ratio over accepted cases.
    pub fn mean_ratio(&self, results: &[CaseResult]) -> Option<f64> {
        let accepted = results.iter().filter(|result| result.is_accepted());
        accepted.map(|result| self.ratio(result)).collect::<GeometricMean>().mean()
    }
}

/// A result as a share of `reference`: 0 for a failure.
pub fn share_of(objective: Objective, result: &CaseResult, reference: f64) -> f64 {
    if result.is_accepted() { objective.share(result.score.value(), reference) } else { 0.0 }
}

/// `None` if there are no values or one is negative.
pub fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.fold((0.0, 0.0), |(sum, count), value| (sum + value.ln(), count + 1.0));
    Some(f64::exp(sum / count)).filter(|mean| mean.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict;

    fn result(score: u64, hash: &str) -> CaseResult {
        let verdict = if score == 0 { Verdict::WrongAnswer } else { Verdict::Accepted };
        CaseResult {
            score: score.into(),
            verdict,
            case_hash: Some(hash.into()),
            ..Default::default()
        }
    }

    #[test]
    fn neither_a_failure_nor_another_case_sets_the_best() {
        let mut bests = Bests::new(Objective::Min);
        bests.add(&[result(0, "a"), result(80, "a"), result(100, "a"), result(1, "b")]);
        assert_eq!(bests.ratio(&result(100, "a")), 0.8);
        assert_eq!(bests.ratio(&result(0, "a")), 0.0);
        assert_eq!(bests.ratio(&CaseResult { target: Some(50.0), ..result(100, "a") }), 0.5);
    }
}

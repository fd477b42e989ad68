//! The one definition of a case's ratio, so that every command gives the same figure for a run.

use std::collections::HashMap;

use anyhow::Result;

use crate::history::History;
use crate::result::{CaseResult, Objective, Run, Score};
use crate::scores::{hashes_agree, pahcer};

/// The best accepted score seen on each case.
#[derive(Clone, Debug, Default)]
pub struct Bests {
    objective: Objective,
    /// One seed may name different cases in different runs, which their hashes tell apart.
    by_seed: HashMap<u64, Vec<(Option<String>, Score)>>,
}

impl Bests {
    pub fn new(objective: Objective) -> Self {
        Self { objective, by_seed: HashMap::new() }
    }

    /// The best of every stored run, of what pahcer has left in this folder, and of `runs`.
    pub fn seen(history: &History, objective: Objective, runs: &[&Run]) -> Result<Self> {
        let mut bests = Self::new(objective);
        runs.iter().for_each(|run| bests.add(&run.results));
        for stored in history.runs()?.iter().filter(|run| run.info.objective == objective) {
            bests.add(&stored.results()?);
        }
        if pahcer::objective().is_none_or(|stated| stated == objective) {
            let runs = pahcer::runs(objective).chain(pahcer::bests(objective));
            runs.for_each(|run| bests.add(&run.results));
        }
        Ok(bests)
    }

    /// As [`Bests::seen`], but reads no history if every case has a target and so needs no best.
    pub fn for_ratios(history: &History, runs: &[&Run]) -> Result<Self> {
        let objective = runs.first().map(|run| run.objective).unwrap_or_default();
        let mut accepted = runs.iter().flat_map(|run| run.accepted());
        if accepted.all(|case| case.target.is_some()) {
            return Ok(Self::new(objective));
        }
        Self::seen(history, objective, runs)
    }

    /// Takes in more results. A failure's 0 is never a best score.
    pub fn add(&mut self, results: &[CaseResult]) {
        for result in results.iter().filter(|result| result.is_accepted()) {
            let cases = self.by_seed.entry(result.seed).or_insert_with(|| Vec::with_capacity(1));
            match cases.iter_mut().find(|(hash, _)| *hash == result.case_hash) {
                Some((_, best)) if self.objective.rank(result.score, *best).is_gt() => {
                    *best = result.score;
                }
                Some(_) => {}
                None => cases.push((result.case_hash.clone(), result.score)),
            }
        }
    }

    /// The best score on this result's case. A result with no hash matches by seed alone.
    pub fn best(&self, result: &CaseResult) -> Option<Score> {
        let is_same_case =
            |hash: &Option<String>| hashes_agree(hash.as_deref(), result.case_hash.as_deref());
        let scores = self.by_seed.get(&result.seed)?.iter().filter(|(hash, _)| is_same_case(hash));
        scores.map(|&(_, score)| score).max_by(|&a, &b| self.objective.rank(a, b))
    }

    /// The share of the best score that the contest would award: 0 for a failure.
    pub fn share(&self, result: &CaseResult) -> f64 {
        self.against(result, self.best(result).unwrap_or(result.score).value())
    }

    /// The score against its target or, with none, against the best seen: 0 for a failure.
    pub fn ratio(&self, result: &CaseResult) -> f64 {
        result.target.map_or_else(|| self.share(result), |target| self.against(result, target))
    }

    /// The headline: the geometric mean of the ratio over accepted cases.
    pub fn mean_ratio(&self, results: &[CaseResult]) -> Option<f64> {
        let accepted = results.iter().filter(|result| result.is_accepted());
        geometric_mean(accepted.map(|result| self.ratio(result)))
    }

    fn against(&self, result: &CaseResult, reference: f64) -> f64 {
        share_of(self.objective, result, reference)
    }
}

/// A result as a share of `reference`: 0 for a failure.
pub fn share_of(objective: Objective, result: &CaseResult, reference: f64) -> f64 {
    let score = result.score.value();
    let mut ratio = objective.ratio(score, reference);
    // Below 0, the better score is the one whose size says otherwise.
    if score < 0.0 && reference < 0.0 {
        ratio = ratio.recip();
    }
    if result.is_accepted() && ratio.is_finite() { ratio.max(0.0) } else { 0.0 }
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
    use crate::result::Verdict;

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

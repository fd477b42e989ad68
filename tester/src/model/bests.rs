//! The best accepted score seen on each case.

use std::collections::HashMap;

use super::{CaseResult, Objective, Score, hashes_agree};

#[derive(Clone, Debug, Default)]
pub struct Bests {
    pub objective: Objective,
    /// One seed may name different cases in different runs, which their hashes tell apart.
    by_seed: HashMap<u64, Vec<(Option<String>, Score)>>,
}

impl Bests {
    pub fn new(objective: Objective) -> Self {
        Self { objective, by_seed: HashMap::new() }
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
}

//! A race while its results arrive: who leads, and who is known to be behind.

use std::collections::HashMap;

use super::{RaceRule, mean_result};
use crate::analysis::Scale;
use crate::analysis::compare::Conclusion;
use crate::analysis::compare::stopping::StoppingTest;
use crate::model::CaseResult;

/// Entrants are known by their places, from 0.
pub struct LiveRace {
    scale: Scale,
    repeats: usize,
    /// Each planned seed's place in the order.
    turns: HashMap<u64, usize>,
    /// The results of the turns that are still to be judged, by entrant.
    waiting: HashMap<usize, Vec<Vec<CaseResult>>>,
    judged: usize,
    /// For a candidate, then its baseline.
    tests: Vec<Vec<StoppingTest>>,
    /// After how many seeds each has left.
    left: Vec<Option<usize>>,
    /// The sum of each one's merits over the entrants that it met.
    merits: Vec<f64>,
}

impl LiveRace {
    /// `order` is that of the seeds, fixed beforehand. `scale` knows none of the race's results.
    pub fn new(
        scale: &Scale,
        rule: RaceRule,
        order: &[u64],
        entrants: usize,
        repeats: usize,
    ) -> Self {
        let test = StoppingTest::new(scale, rule.sequential(entrants));
        Self {
            scale: scale.clone(),
            repeats,
            turns: order.iter().copied().zip(0..).collect(),
            waiting: HashMap::new(),
            judged: 0,
            tests: vec![vec![test; entrants]; entrants],
            left: vec![None; entrants],
            merits: vec![0.0; entrants],
        }
    }

    /// For an entrant that left in an earlier part of the race. Call it before the first result.
    pub fn set_left(&mut self, entrant: usize, after: usize) {
        self.left[entrant] = Some(after);
    }

    /// Takes results in any order. A seed is judged once all before it have been, so that fast cases
    /// cannot bias the tests, and the same results always give the same race.
    pub fn push(&mut self, entrant: usize, result: &CaseResult) {
        let Some(&turn) = self.turns.get(&result.seed) else { return };
        if turn < self.judged || self.left[entrant].is_some() {
            return;
        }
        let entrants = self.left.len();
        let arrived = self.waiting.entry(turn).or_insert_with(|| vec![Vec::new(); entrants]);
        arrived[entrant].push(result.clone());
        while let Some(results) = self.take_next() {
            self.judge(&results);
        }
    }

    fn take_next(&mut self) -> Option<Vec<(usize, CaseResult)>> {
        let arrived = self.waiting.get(&self.judged)?;
        if self.remaining().any(|entrant| arrived[entrant].len() < self.repeats) {
            return None;
        }
        let arrived = self.waiting.remove(&self.judged)?;
        let mean =
            |entrant: usize| mean_result(self.scale.measure(), &Vec::from_iter(&arrived[entrant]));
        Some(self.remaining().map(|entrant| (entrant, mean(entrant))).collect())
    }

    fn judge(&mut self, results: &[(usize, CaseResult)]) {
        self.judged += 1;
        for (new, candidate) in results {
            for (old, baseline) in results.iter().filter(|(old, _)| old != new) {
                let difference = self.scale.difference_beside([baseline, candidate], [true; 2]);
                self.tests[*new][*old].push(&difference);
            }
            self.merits[*new] += self.scale.merit(&results[0].1, candidate);
        }
        for &(entrant, _) in results {
            if self
                .remaining()
                .any(|other| self.verdict(other, entrant) == Some(Conclusion::Better))
            {
                self.left[entrant] = Some(self.judged);
            }
        }
    }

    fn verdict(&self, candidate: usize, baseline: usize) -> Option<Conclusion> {
        Some(self.tests[candidate][baseline].settled?.verdict)
    }

    /// After how many seeds it was known to be behind.
    pub fn left_after(&self, entrant: usize) -> Option<usize> {
        self.left[entrant]
    }

    pub fn remaining(&self) -> impl Iterator<Item = usize> {
        (0..self.left.len()).filter(|&entrant| self.left[entrant].is_none())
    }

    /// `None` before the first seed is judged.
    pub fn leader(&self) -> Option<usize> {
        let leader = self.remaining().max_by(|&a, &b| self.merits[a].total_cmp(&self.merits[b]));
        leader.filter(|_| self.judged > 0)
    }

    /// Whether one entrant is left, or all that are left are within the tolerance of one another.
    pub fn is_settled(&self) -> bool {
        let is_level = |one, other| self.verdict(one, other) == Some(Conclusion::Unclear);
        let is_level_with_all =
            |one| self.remaining().all(|other| one == other || is_level(one, other));
        self.left.len() > 1 && self.remaining().all(is_level_with_all)
    }

    /// Those who are left, and the last to leave.
    pub fn finalists(&self) -> Vec<usize> {
        let last = (0..self.left.len()).filter(|&it| self.left[it].is_some());
        self.remaining().chain(last.max_by_key(|&it| self.left[it])).collect()
    }
}

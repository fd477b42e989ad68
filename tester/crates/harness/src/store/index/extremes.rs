//! The highest and the lowest accepted score on each case, so that either objective is served.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use treant_core::model::{Bests, Ground, Objective, PoolId};

use super::records::{Cases, Outcome, Problem};

/// The extremes on one problem's cases, as they are stored.
#[derive(Serialize, Deserialize)]
pub struct Extremes {
    pub problem: Problem,
    rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    seed: u64,
    case_hash: Option<String>,
    judge: Option<Arc<str>>,
    time_limit: Option<f64>,
    scores: [Outcome; 2],
}

impl Extremes {
    pub fn add_to(&self, bests: &mut Bests) {
        for row in &self.rows {
            let (case_hash, judge) = (row.case_hash.as_deref(), row.judge.as_ref());
            let pool =
                bests.pool(Ground { seed: row.seed, case_hash, judge, time_limit: row.time_limit });
            widen(bests, &[pool; 2], &row.scores);
        }
    }
}

/// The extremes of every problem, while runs are added.
#[derive(Default)]
pub struct Tally(Vec<(Problem, Bests)>);

impl Tally {
    pub fn of(stored: &[Extremes]) -> Self {
        let mut tally = Self::default();
        for extremes in stored {
            extremes.add_to(tally.bests(&extremes.problem));
        }
        tally
    }

    /// A function that takes in the outcomes of one run of these cases.
    pub fn adder(&mut self, cases: &Cases) -> impl FnMut(&[Outcome]) {
        let bests = self.bests(&cases.problem);
        let pools = cases.pools(bests);
        move |outcomes| widen(bests, &pools, outcomes)
    }

    pub fn to_stored(&self) -> Vec<Extremes> {
        let mut stored = Vec::new();
        for (problem, bests) in &self.0 {
            let rows =
                bests.extremes().map(|(Ground { seed, case_hash, judge, time_limit }, scores)| {
                    Row {
                        seed,
                        time_limit,
                        case_hash: case_hash.map(String::from),
                        judge: judge.cloned(),
                        scores: scores.map(Outcome::from),
                    }
                });
            stored.push(Extremes { problem: problem.clone(), rows: rows.collect() });
        }
        stored
    }

    fn bests(&mut self, problem: &Problem) -> &mut Bests {
        let place = self.0.iter().position(|(known, _)| known == problem).unwrap_or_else(|| {
            self.0.push((problem.clone(), Bests::new(Objective::Max)));
            self.0.len() - 1
        });
        &mut self.0[place].1
    }
}

fn widen(bests: &mut Bests, pools: &[PoolId], outcomes: &[Outcome]) {
    for (&pool, outcome) in pools.iter().zip(outcomes) {
        if let Some(score) = outcome.score() {
            bests.widen(pool, score);
        }
    }
}

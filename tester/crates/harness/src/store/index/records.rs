//! What the index keeps of a run: its results, as columns.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use treant_core::model::{
    Bests, CaseResult, Ground, Objective, PoolId, Rivals, RunInfo, Score, Verdict,
};

/// The cases of a run, sorted by seed. Most runs of a history have the same ones.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cases {
    pub problem: Problem,
    pub time_limit: f64,
    pub list: Vec<Case>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub seed: u64,
    pub hash: Option<String>,
    pub judge: Option<Arc<str>>,
    pub target: Option<f64>,
}

/// As `run.json` states it, whatever the settings say now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub name: String,
    pub objective: Objective,
}

/// How a case ended. `Score` itself needs a format that describes its values, as JSON does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Whole(u64),
    Negative(i64),
    Real(f64),
    Failed(Verdict),
}

/// Four bytes of the checksum of each of a run's stored files, sorted.
#[derive(Serialize, Deserialize)]
pub struct Tags(Vec<[u8; 4]>);

impl Tags {
    pub fn of(checksums: &[u64]) -> Self {
        let mut tags: Vec<u32> = checksums.iter().map(|&checksum| checksum as u32).collect();
        tags.sort_unstable();
        tags.dedup();
        Self(tags.into_iter().map(u32::to_le_bytes).collect())
    }

    pub fn may_hold(&self, checksum: u64) -> bool {
        self.0.binary_search_by_key(&(checksum as u32), |&tag| u32::from_le_bytes(tag)).is_ok()
    }
}

impl Cases {
    pub fn of(RunInfo { request, record }: &RunInfo, results: &[CaseResult]) -> Self {
        let case = |result: &CaseResult| Case {
            seed: result.seed,
            hash: result.case_hash.clone(),
            judge: result.judge.clone(),
            target: result.target,
        };
        let problem = Problem { name: record.problem.clone(), objective: record.objective };
        Self { problem, time_limit: request.time_limit, list: results.iter().map(case).collect() }
    }

    pub fn place_of(&self, seed: u64) -> Option<usize> {
        self.list.binary_search_by_key(&seed, |case| case.seed).ok()
    }

    pub fn pools(&self, bests: &mut Bests) -> Vec<PoolId> {
        self.grounds().map(|ground| bests.pool(ground)).collect()
    }

    pub fn rivals<'a>(&self, bests: &'a Bests) -> Vec<Rivals<'a>> {
        self.grounds().map(|ground| bests.rivals(ground)).collect()
    }

    fn grounds(&self) -> impl Iterator<Item = Ground<'_>> {
        self.list.iter().map(|Case { seed, hash, judge, .. }| Ground {
            seed: *seed,
            case_hash: hash.as_deref(),
            judge: judge.as_ref(),
            time_limit: Some(self.time_limit),
        })
    }

    /// A result with all that the index knows of it.
    pub fn result(&self, place: usize, outcome: Outcome, microseconds: Option<u64>) -> CaseResult {
        let case = &self.list[place];
        CaseResult {
            seed: case.seed,
            score: outcome.score().unwrap_or_default(),
            verdict: if let Outcome::Failed(verdict) = outcome {
                verdict
            } else {
                Verdict::Accepted
            },
            target: case.target,
            time_ms: microseconds.map(|time| time as f64 / 1e3),
            case_hash: case.hash.clone(),
            judge: case.judge.clone(),
            time_limit: Some(self.time_limit),
            ..CaseResult::default()
        }
    }
}

impl Outcome {
    pub fn of(result: &CaseResult) -> Self {
        if result.is_accepted() { result.score.into() } else { Self::Failed(result.verdict) }
    }

    /// `None` for a failure.
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Whole(score) => Some(Score::Whole(score)),
            Self::Negative(score) => Some(Score::Negative(score)),
            Self::Real(score) => Some(Score::Real(score)),
            Self::Failed(_) => None,
        }
    }
}

impl From<Score> for Outcome {
    fn from(score: Score) -> Self {
        match score {
            Score::Whole(score) => Self::Whole(score),
            Score::Negative(score) => Self::Negative(score),
            Score::Real(score) => Self::Real(score),
        }
    }
}

//! What the index keeps of a run: its results, as columns.

use serde::{Deserialize, Serialize};
use treant_core::model::{
    Bests, CaseResult, Ground, Objective, Rivals, Score, SharedText, Verdict,
};

/// The cases of a run, sorted by seed. Most runs of a history have the same ones.
pub struct CaseList {
    pub problem: IndexedProblem,
    pub list: Vec<IndexedCase>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexedCase {
    pub seed: u64,
    pub hash: Option<String>,
    pub judge: Option<SharedText>,
    pub time_limit: Option<f64>,
    pub target: Option<f64>,
}

/// As `run.json` states it, whatever the settings say now.
#[derive(Default, Serialize, Deserialize)]
pub struct IndexedProblem {
    pub name: String,
    pub objective: Objective,
}

/// A score or a failure. `Score` itself needs a format that describes its values, as JSON does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum IndexedScore {
    Whole(u64),
    Negative(i64),
    Real(f64),
    Failed(Verdict),
}

/// For each of a run's stored files, four bytes of its checksum and four that give the offset of a
/// line of results that names it. Sorted.
#[derive(Default, Serialize, Deserialize)]
pub struct FileTags(Vec<[u8; 8]>);

impl FileTags {
    /// From checksums and offsets. What lies past 4 GiB is left out.
    pub fn of(files: &[(u64, u64)]) -> Self {
        let near = files.iter().filter(|&&(_, line)| line >> 32 == 0);
        let mut tags = Vec::from_iter(near.map(|(checksum, line)| checksum << 32 | line));
        tags.sort_unstable();
        tags.dedup_by_key(|tag| *tag >> 32);
        Self(tags.into_iter().map(u64::to_le_bytes).collect())
    }

    /// The offset of the line that may name this file.
    pub fn line_of(&self, checksum: u64) -> Option<u64> {
        let key = |tag: &[u8; 8]| (u64::from_le_bytes(*tag) >> 32) as u32;
        let place = self.0.binary_search_by_key(&(checksum as u32), key).ok()?;
        Some(u64::from_le_bytes(self.0[place]) & 0xffff_ffff)
    }
}

impl IndexedCase {
    pub fn new(Ground { seed, case_hash, judge, time_limit }: Ground, target: Option<f64>) -> Self {
        Self { seed, hash: case_hash.map(String::from), judge: judge.cloned(), time_limit, target }
    }

    pub fn ground(&self) -> Ground<'_> {
        let Self { seed, time_limit, .. } = *self;
        Ground { seed, case_hash: self.hash.as_deref(), judge: self.judge.as_ref(), time_limit }
    }
}

impl CaseList {
    pub fn place_of(&self, seed: u64) -> Option<usize> {
        self.list.binary_search_by_key(&seed, |case| case.seed).ok()
    }

    pub fn rivals<'a>(&self, bests: &'a Bests) -> Vec<Rivals<'a>> {
        self.list.iter().map(|case| bests.rivals(case.ground())).collect()
    }

    /// A result with all that the index knows of it.
    pub fn result(
        &self,
        place: usize,
        score: IndexedScore,
        microseconds: Option<u64>,
    ) -> CaseResult {
        let case = &self.list[place];
        let verdict = if let IndexedScore::Failed(it) = score { it } else { Verdict::Accepted };
        CaseResult {
            seed: case.seed,
            score: score.score().unwrap_or_default(),
            verdict,
            target: case.target,
            time_ms: microseconds.map(|time| time as f64 / 1e3),
            case_hash: case.hash.as_deref().map(Into::into),
            judge: case.judge.clone(),
            time_limit: case.time_limit,
            ..CaseResult::default()
        }
    }
}

impl IndexedScore {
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

impl From<Score> for IndexedScore {
    fn from(score: Score) -> Self {
        match score {
            Score::Whole(score) => Self::Whole(score),
            Score::Negative(score) => Self::Negative(score),
            Score::Real(score) => Self::Real(score),
        }
    }
}

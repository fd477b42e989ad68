//! What a run yields: one result for each case.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::Features;

/// How a case ended. All but `Accepted` score 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    #[default]
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "RE")]
    RuntimeError,
}

impl Verdict {
    pub const ALL: [Verdict; 5] =
        [Self::Accepted, Self::WrongAnswer, Self::TimeLimit, Self::MemoryLimit, Self::RuntimeError];

    /// AtCoder's abbreviation.
    pub fn code(self) -> &'static str {
        ["AC", "WA", "TLE", "MLE", "RE"][self as usize]
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// Which way is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    #[default]
    #[serde(alias = "Max", alias = "MAX")]
    Max,
    #[serde(alias = "Min", alias = "MIN")]
    Min,
}

impl FromStr for Objective {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
        found.with_context(|| format!("write one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Objective {
    pub const ALL: [Self; 2] = [Self::Max, Self::Min];

    pub fn name(self) -> &'static str {
        ["max", "min"][self as usize]
    }

    /// An accepted score as a share of `reference`, from 0 up, turned so that more is better.
    #[inline]
    pub fn share(self, score: f64, reference: f64) -> f64 {
        // Below 0, the better score is the one whose size says otherwise.
        let size_is_good = (self == Self::Max) != (score < 0.0 && reference < 0.0);
        let ratio = match size_is_good {
            _ if score == reference => 1.0,
            true => score / reference,
            false => reference / score,
        };
        if ratio.is_finite() { ratio.max(0.0) } else { 0.0 }
    }

    /// What a failure adds to a sum, given the worst accepted score on its case: that score, made
    /// worse by its own size. This is the contest's 0 for ordinary scores, and stays a loss for
    /// negative ones and when minimising.
    pub fn failure_score(self, worst: Score) -> f64 {
        let worst = worst.value();
        if self == Self::Max { worst - worst.abs() } else { worst + worst.abs() }
    }

    /// A gain, where more is better, as a change in the direction of the score.
    pub fn towards_score(self, gain: f64) -> f64 {
        if self == Self::Max { gain } else { -gain }
    }

    #[inline]
    pub fn better(self, score: Score, other: Option<Score>) -> Score {
        other.filter(|&other| self.rank(other, score).is_ge()).unwrap_or(score)
    }

    #[inline]
    pub fn worse(self, score: Score, other: Option<Score>) -> Score {
        other.filter(|&other| self.rank(other, score).is_le()).unwrap_or(score)
    }

    /// `Greater` if `score` beats `other`.
    #[inline]
    pub fn rank(self, score: Score, other: Score) -> Ordering {
        let order = match (score.whole(), other.whole()) {
            (Some(score), Some(other)) => score.cmp(&other),
            _ => score.value().total_cmp(&other.value()),
        };
        if self == Self::Max { order } else { order.reverse() }
    }
}

/// A finite score. Whole ones keep all 64 bits, which an `f64` would round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Score {
    Whole(u64),
    Negative(i64),
    Real(f64),
}

impl Score {
    /// `None` for a real number.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Whole(value) => Some(value.into()),
            Self::Negative(value) => Some(value.into()),
            Self::Real(_) => None,
        }
    }

    /// Reads a whole or decimal number.
    pub fn parse(text: &str) -> Option<Score> {
        let whole = text.parse().map(Self::Whole).or_else(|_| text.parse().map(Self::Negative));
        whole.ok().or_else(|| Score::real(text.parse().ok()?))
    }

    /// `None` unless `value` is finite.
    pub fn real(value: f64) -> Option<Score> {
        if value.fract() == 0.0 && (0.0..1e15).contains(&value) {
            return Some(Score::from(value as u64));
        }
        value.is_finite().then_some(Self::Real(value))
    }

    /// The score for arithmetic.
    pub fn value(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Negative(value) => value as f64,
            Self::Real(value) => value,
        }
    }
}

impl From<u64> for Score {
    fn from(value: u64) -> Self {
        Self::Whole(value)
    }
}

impl From<i64> for Score {
    fn from(value: i64) -> Self {
        u64::try_from(value).map_or(Self::Negative(value), Self::Whole)
    }
}

impl Default for Score {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(value) => value.fmt(f),
            Self::Negative(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
        }
    }
}

/// Text that many results have in common, and hold with no copy.
pub type SharedText = arcstr::ArcStr;

/// One case of one run. Files from elsewhere may give no more than the seed and the score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub seed: u64,
    pub score: Score,
    pub verdict: Verdict,
    pub target: Option<f64>,
    pub time_ms: Option<f64>,
    pub cpu_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    /// The first 16 hex digits of the SHA-256 of the case file.
    pub case_hash: Option<smol_str::SmolStr>,
    /// The checksum of the answer, unless that is empty. A stored run has it beside the result.
    #[serde(skip)]
    pub answer_hash: Option<NonZeroU64>,
    pub features: Features,
    /// The machine that ran the case.
    pub host: Option<SharedText>,
    /// The solver's fingerprint.
    pub solver: Option<SharedText>,
    /// The judge's, with the files that it read on this case. A stored run keeps it only once if
    /// there were none, as it does the generator's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<SharedText>,
    #[serde(skip)]
    pub generator: Option<SharedText>,
    /// Its run's, in the machine's seconds: times the time scale. Best scores go by it.
    #[serde(skip)]
    pub time_limit: Option<f64>,
    /// Why the case failed, on one line.
    pub reason: Option<SharedText>,
}

impl CaseResult {
    pub fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    /// `None` for a failure.
    pub fn accepted_score(&self) -> Option<Score> {
        self.is_accepted().then_some(self.score)
    }
}

/// What a solver wrote on one case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseFiles {
    pub answer: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// False only if both results have a hash and the two differ.
pub fn same_case(one: &CaseResult, other: &CaseResult) -> bool {
    hashes_agree(one.case_hash.as_deref(), other.case_hash.as_deref())
}

/// False only if both hashes are known and differ.
pub fn hashes_agree(one: Option<&str>, other: Option<&str>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_keep_every_digit() {
        for text in ["18446744073709551615", "-9007199254740993", "100.125", "0"] {
            let score = Score::parse(text).unwrap();
            assert_eq!(score.to_string(), text);
            assert_eq!(serde_json::to_string(&score).unwrap(), text);
            assert_eq!(serde_json::from_str::<Score>(text).unwrap(), score);
        }
        let [low, high] = [1u64 << 60, (1 << 60) + 1].map(Score::from);
        assert_eq!(Objective::Min.rank(low, high), Ordering::Greater);
        assert_eq!([Score::parse("NaN"), Score::parse("inf"), Score::parse("")], [None; 3]);
    }
}

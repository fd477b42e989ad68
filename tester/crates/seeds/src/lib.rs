//! Seed lists such as `1,5,10-19`, and the names of their cases' files.
#![warn(missing_docs)]

use std::fmt;
use std::str::FromStr;

/// The most seeds that one list may hold.
pub const MAX_SEEDS: u64 = 1_000_000;

/// Distinct seeds in rising order. Ranges include both ends.
///
/// ```
/// let seeds: treant_seeds::SeedList = "7,1-3,2".parse()?;
/// assert_eq!(seeds.as_slice(), [1, 2, 3, 7]);
/// assert_eq!(seeds.to_string(), "1-3,7");
/// # Ok::<(), treant_seeds::SeedListError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SeedList(Vec<u64>);

impl SeedList {
    /// The seeds.
    pub fn as_slice(&self) -> &[u64] {
        &self.0
    }
}

/// Why a text is not a seed list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SeedListError {
    /// A part is neither a seed nor a range.
    #[error("`{0}` is not a seed or a range; a seed list reads like 0-2999, 7 or 1,5,10-19")]
    Malformed(String),
    /// A range ends before it starts.
    #[error("the range {0}-{1} runs backwards")]
    Backwards(u64, u64),
    /// The list is over [`MAX_SEEDS`].
    #[error("a seed list may hold at most {MAX_SEEDS} seeds")]
    TooMany,
}

impl FromStr for SeedList {
    type Err = SeedListError;

    fn from_str(text: &str) -> Result<Self, SeedListError> {
        let mut seeds = Vec::new();
        for part in text.split(',') {
            let number = |digits: &str| {
                digits.trim().parse::<u64>().map_err(|_| SeedListError::Malformed(part.into()))
            };
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (first, last) = (number(first)?, number(last)?);
            let span = last.checked_sub(first).ok_or(SeedListError::Backwards(first, last))?;
            if span >= MAX_SEEDS - seeds.len() as u64 {
                return Err(SeedListError::TooMany);
            }
            seeds.extend(first..=last);
        }
        Ok(seeds.into_iter().collect())
    }
}

impl FromIterator<u64> for SeedList {
    fn from_iter<I: IntoIterator<Item = u64>>(seeds: I) -> Self {
        let mut seeds: Vec<u64> = seeds.into_iter().collect();
        seeds.sort_unstable();
        seeds.dedup();
        Self(seeds)
    }
}

impl fmt::Display for SeedList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, run) in self.0.chunk_by(|a, b| a + 1 == *b).enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "," }, run[0])?;
            if let [_, .., last] = run {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

/// The name of a case's file: `0007.txt`.
pub fn file_name(number: u64) -> String {
    format!("{number:04}.txt")
}

//! The change by band of a feature.

use rayon::prelude::*;
use serde::Serialize;

use super::change::Change;
use super::fixed;
use super::pairs::Pair;
use super::stopping::StopRule;
use super::tally::{Tally, TestResult};
use crate::analysis::Scale;
use crate::analysis::outcome::Difference;
use crate::text::grouped;

const BANDS: usize = 4;
const MIN_BAND: usize = 10;
/// A feature with no more values than this gets a band for each.
const MAX_SINGLE_VALUES: usize = 6;

/// One feature's bands, from low to high.
#[derive(Clone, Debug, Serialize)]
pub struct FeatureBands {
    pub feature: String,
    pub bands: Vec<Band>,
}

/// The pairs whose feature lies from `from` to `to`, both included.
#[derive(Clone, Debug, Serialize)]
pub struct Band {
    pub from: f64,
    pub to: f64,
    pub pairs: usize,
    #[serde(flatten)]
    pub change: Change,
    pub wins: usize,
    pub losses: usize,
    pub new_failures: usize,
}

impl FeatureBands {
    /// Bands of about equal size that never part equal values. `None` unless two are large enough.
    pub(super) fn new(
        feature: &str,
        pairs: &[Pair],
        cases: &[Difference],
        scale: &Scale,
    ) -> Option<Self> {
        // NaN lies in no band.
        let values = Vec::from_iter(pairs.iter().map(|it| it.feature(feature).unwrap_or(f64::NAN)));
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        let ranges = sizeable_ranges(&sorted);
        drop(sorted);
        let band = |(from, to): (f64, f64)| {
            let inside = values.iter().zip(cases).filter(|(value, _)| (from..=to).contains(value));
            let inside = Vec::from_iter(inside.map(|(_, case)| case));
            let TestResult { change, tally, .. } =
                fixed::test(scale, StopRule::default(), inside.iter().copied());
            let Tally { cases: pairs, wins, losses, new_failures, .. } = tally;
            Band { from, to, pairs, change, wins, losses, new_failures }
        };
        let bands: Vec<Band> = ranges.into_par_iter().map(band).collect();
        (!bands.is_empty()).then(|| Self { feature: feature.into(), bands })
    }
}

/// The lowest and highest value of each band that is large enough to mean something. Few values make
/// fewer bands, and one band alone makes none.
pub fn sizeable_ranges(sorted: &[f64]) -> Vec<(f64, f64)> {
    let mut ranges = cut(sorted, (sorted.len() / MIN_BAND).min(BANDS));
    ranges.retain(|&(from, to)| {
        let size = sorted.partition_point(|&value| value <= to)
            - sorted.partition_point(|&value| value < from);
        size >= MIN_BAND
    });
    if ranges.len() > 1 { ranges } else { Vec::new() }
}

/// The lowest and highest value of each band, however small.
pub fn ranges(sorted: &[f64]) -> Vec<(f64, f64)> {
    cut(sorted, BANDS)
}

/// `20 to 24`, or `7`. An end with many decimals is cut to six digits.
pub fn band_text(from: f64, to: f64) -> String {
    let end = |value: f64| {
        let is_rounded = value.fract() != 0.0;
        grouped(format!("{value:.5e}").parse().ok().filter(|_| is_rounded).unwrap_or(value))
    };
    if from == to { end(from) } else { format!("{} to {}", end(from), end(to)) }
}

fn cut(sorted: &[f64], bands: usize) -> Vec<(f64, f64)> {
    let equals = || sorted.chunk_by(|a, b| a == b);
    let has_few_values = equals().nth(MAX_SINGLE_VALUES).is_none();
    let mut ranges = Vec::<(f64, f64)>::new();
    let mut passed = 0;
    let mut last_band = None;
    for equal in equals() {
        // Equal values go to the band in which their middle falls.
        let band = (passed + equal.len() / 2) * bands / sorted.len();
        match ranges.last_mut() {
            Some(range) if !has_few_values && last_band == Some(band) => range.1 = equal[0],
            _ => ranges.push((equal[0], equal[0])),
        }
        passed += equal.len();
        last_band = Some(band);
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_are_even_and_keep_equal_values_together() {
        let even: Vec<f64> = (1..=8).map(f64::from).collect();
        assert_eq!(ranges(&even), [(1.0, 2.0), (3.0, 4.0), (5.0, 6.0), (7.0, 8.0)]);
        assert_eq!(ranges(&[vec![0.0; 92], even].concat()), [(0.0, 0.0), (1.0, 8.0)]);
        assert_eq!(ranges(&[1.0, 1.0, 1.0, 5.0]), [(1.0, 1.0), (5.0, 5.0)]);
    }
}

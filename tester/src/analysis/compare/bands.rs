//! The change by band of a feature.

use serde::Serialize;

use super::outcome::{Change, Outcome, Tally};
use super::pairs::Pair;

const BANDS: usize = 4;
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
    /// Bands of about equal size that never part equal values. `None` if the feature never varies.
    pub(super) fn new(
        feature: &str,
        pairs: &[Pair],
        measure: impl Fn(&[Outcome]) -> Change,
    ) -> Option<Self> {
        let valued = pairs.iter().filter_map(|pair| Some((pair.feature(feature)?, pair.outcome)));
        let valued: Vec<(f64, Outcome)> = valued.collect();
        let mut values: Vec<f64> = valued.iter().map(|&(value, _)| value).collect();
        values.sort_unstable_by(f64::total_cmp);
        let ranges = ranges(&values);
        let band = |&(from, to): &(f64, f64)| {
            let inside = valued.iter().filter(|(value, _)| (from..=to).contains(value));
            let outcomes: Vec<Outcome> = inside.map(|&(_, outcome)| outcome).collect();
            let Tally { cases, wins, losses, new_failures, .. } =
                outcomes.iter().copied().collect();
            Band { from, to, pairs: cases, change: measure(&outcomes), wins, losses, new_failures }
        };
        let bands = || ranges.iter().map(band).collect();
        (ranges.len() > 1).then(|| Self { feature: feature.into(), bands: bands() })
    }
}

/// The lowest and highest value of each band.
pub fn ranges(sorted: &[f64]) -> Vec<(f64, f64)> {
    let equals = || sorted.chunk_by(|a, b| a == b);
    let has_few_values = equals().nth(MAX_SINGLE_VALUES).is_none();
    let (mut ranges, mut passed, mut last_band) = (Vec::<(f64, f64)>::new(), 0, None);
    for equal in equals() {
        // Equal values go to the band in which their middle falls.
        let band = (passed + equal.len() / 2) * BANDS / sorted.len();
        match ranges.last_mut() {
            Some(range) if !has_few_values && last_band == Some(band) => range.1 = equal[0],
            _ => ranges.push((equal[0], equal[0])),
        }
        (passed, last_band) = (passed + equal.len(), Some(band));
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

//! The report's measure by band of each feature.

use rayon::prelude::*;
use serde::Serialize;

use super::Subject;
use crate::analysis::compare::{Comparison, FeatureBands, ranges};
use crate::analysis::ratio::geometric_mean;
use crate::analysis::stats::bootstrap_interval;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct Feature {
    pub name: String,
    bands: Vec<Band>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
struct Band {
    from: f64,
    to: f64,
    cases: usize,
    mean: Option<f64>,
    interval: Option<[f64; 2]>,
}

/// The comparison's own bands, as B's score over A's.
pub fn of_pair(comparison: &Comparison) -> Vec<Feature> {
    let feature = |FeatureBands { feature, bands }: &FeatureBands| {
        let bands = bands.iter().map(|band| Band {
            from: band.from,
            to: band.to,
            cases: band.pairs,
            mean: band.change.change.map(|change| 1.0 + change),
            interval: band.change.interval.map(|ends| ends.map(|end| 1.0 + end)),
        });
        Feature { name: feature.clone(), bands: bands.collect() }
    };
    comparison.features.iter().map(feature).collect()
}

/// Bands of one run's accepted cases, for each feature that varies.
pub fn of_run(subject: &Subject) -> Vec<Feature> {
    let feature = |name: &str| {
        let accepted = subject.run.accepted();
        let cases: Vec<(f64, f64)> = accepted
            .filter_map(|result| Some((result.features.get(name)?, subject.figure(result))))
            .collect();
        let mut values: Vec<f64> = cases.iter().map(|&(value, _)| value).collect();
        values.sort_unstable_by(f64::total_cmp);
        let band = |(from, to)| {
            let inside = cases.iter().filter(|(value, _)| (from..=to).contains(value));
            let figures: Vec<f64> = inside.map(|&(_, figure)| figure).collect();
            let (mean, interval) = (geometric_mean(figures.iter().copied()), interval(&figures));
            Band { from, to, cases: figures.len(), mean, interval }
        };
        let bands: Vec<Band> = ranges(&values).into_iter().map(band).collect();
        let has_shape = bands.iter().filter(|band| band.mean.is_some()).count() > 1;
        has_shape.then(|| Feature { name: name.into(), bands })
    };
    subject.run.feature_names().into_par_iter().filter_map(feature).collect()
}

/// The 95% interval of the geometric mean of two or more positive figures.
pub fn interval(figures: &[f64]) -> Option<[f64; 2]> {
    let mean = geometric_mean(figures.iter().copied()).filter(|&mean| mean > 0.0)?;
    // Measured from the mean, since the interval of a few values is stretched to hold 0.
    let logs: Vec<f64> = figures.iter().map(|figure| (figure / mean).ln()).collect();
    bootstrap_interval(&logs).map(|ends| [ends.low, ends.high].map(|end| mean * end.exp()))
}

//! The report's measure by band of each feature.

use rayon::prelude::*;
use treant_core::analysis::compare::{Comparison, FeatureBands, sizeable_ranges};
use treant_core::model::{CaseResult, case_features};

use super::Subject;

page_data! { in "types.ts":
    pub struct Feature {
        name: String,
        bands: Vec<BandPoint>,
    }

    struct BandPoint {
        from: f64,
        to: f64,
        cases: usize,
        mean: Option<f64>,
        interval: Option<[f64; 2]>,
    }
}

impl Feature {
    fn has_shape(&self) -> bool {
        self.bands.iter().filter(|band| band.mean.is_some()).count() > 1
    }
}

/// The comparison's own bands, with each gain as a factor.
pub fn of_pair(comparison: &Comparison) -> Vec<Feature> {
    let feature = |FeatureBands { feature, bands }: &FeatureBands| {
        let bands = bands.iter().map(|band| BandPoint {
            from: band.from,
            to: band.to,
            cases: band.pairs,
            mean: band.change.gain.map(|gain| 1.0 + gain),
            interval: band.change.gain_interval.map(|ends| ends.map(|end| 1.0 + end)),
        });
        Feature { name: feature.clone(), bands: bands.collect() }
    };
    comparison.features.iter().map(feature).filter(Feature::has_shape).collect()
}

/// Bands of one run, cut as a comparison's are.
pub fn of_run(subject: &Subject) -> Vec<Feature> {
    let feature = |name: &str| {
        let results = subject.run.results.iter();
        let cases: Vec<(f64, &CaseResult)> =
            results.filter_map(|result| Some((result.features.get(name)?, result))).collect();
        let mut values: Vec<f64> = cases.iter().map(|&(value, _)| value).collect();
        values.sort_unstable_by(f64::total_cmp);
        let band = |(from, to)| {
            let inside = cases.iter().filter(|(value, _)| (from..=to).contains(value));
            let results: Vec<&CaseResult> = inside.map(|&(_, result)| result).collect();
            let (headline, _) = subject.headline(&results);
            let mean = headline.value();
            BandPoint { from, to, cases: results.len(), mean, interval: headline.interval() }
        };
        let bands = sizeable_ranges(&values).into_iter().map(band).collect();
        Feature { name: name.into(), bands }
    };
    case_features(&[subject.run]).into_par_iter().map(feature).filter(Feature::has_shape).collect()
}

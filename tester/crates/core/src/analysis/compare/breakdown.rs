//! One run by band of a feature, to show where it is weak.

use anyhow::{Result, bail};
use serde::Serialize;

use super::bands::{band_text, ranges};
use crate::analysis::Scale;
use crate::model::{Filter, Measure, NumberKind, Objective, Run, column_names, kind_of};
use crate::text::count;

/// It is what `show --by --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Breakdown {
    pub feature: String,
    /// False if a solver printed it and no second run bears it out, so that it may be an outcome.
    pub is_confirmed: bool,
    /// The project's, unless that is a sum, which would only show the size of each band's cases.
    pub measure: Measure,
    pub objective: Objective,
    /// From low to high.
    pub bands: Vec<RunBand>,
    /// The place of the band with the most failures for its size, and then the lowest figure.
    /// `None` if all are alike.
    pub weakest: Option<usize>,
    /// Whether it has failures, or its interval lies wholly below that of some other band.
    pub is_clear: bool,
    /// How many cases lack the feature.
    pub left_out: usize,
}

/// The cases whose feature lies from `from` to `to`, both included.
#[derive(Clone, Debug, Serialize)]
pub struct RunBand {
    pub from: f64,
    pub to: f64,
    pub cases: usize,
    pub failures: usize,
    pub figure: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub mean_score: Option<f64>,
    pub slowest_ms: Option<f64>,
}

impl Breakdown {
    /// `others` are runs that may show the feature to be an outcome, which is refused.
    pub fn new(run: &Run, feature: &str, others: &[&Run], scale: &Scale) -> Result<Self> {
        let found = run.results.iter().filter_map(|it| Some((it.features.get(feature)?, it)));
        let mut cases = Vec::from_iter(found);
        if cases.is_empty() {
            bail!("--by: {}", Filter::unknown_feature(feature, &column_names(&[run])));
        }
        let kind = kind_of(feature, &[&[run], others].concat());
        if let NumberKind::Metric(seed) = kind {
            bail!(
                "--by: `{feature}` is an outcome, not a feature of the case: it differs between \
                 runs on seed {seed}"
            );
        }
        let is_sum = scale.measure().is_score();
        let scale = &if is_sum { scale.in_measure(Measure::Relative) } else { scale.clone() };
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values = Vec::from_iter(cases.iter().map(|&(value, _)| value));
        let band = |(from, to): (f64, f64)| {
            let inside = cases.iter().filter(|(value, _)| (from..=to).contains(value));
            let results = inside.map(|&(_, result)| result);
            let headline = scale.sum_up(scale.start_headline().with_interval(), results.clone());
            RunBand {
                from,
                to,
                cases: headline.cases,
                failures: headline.failures,
                figure: headline.value(),
                interval: headline.interval(),
                mean_score: headline.mean_score(),
                slowest_ms: results.filter_map(|result| result.time_ms).reduce(f64::max),
            }
        };
        let bands = Vec::from_iter(ranges(&values).into_iter().map(band));
        let weakest = weakest(&bands);
        Ok(Self {
            feature: feature.into(),
            is_confirmed: kind == NumberKind::Feature,
            measure: scale.measure(),
            objective: scale.objective(),
            weakest,
            is_clear: weakest.is_some_and(|place| stands_out(&bands[place], &bands)),
            bands,
            left_out: run.results.len() - cases.len(),
        })
    }

    /// Whether no other score is known to be better on any of its cases.
    pub fn is_unrivalled(&self) -> bool {
        self.bands.iter().all(|band| band.figure.is_some_and(|it| (it - 1.0).abs() < 1e-12))
    }

    /// The sentences that go with the bands, the finding last.
    pub fn lines(&self) -> Vec<String> {
        let Self { feature, left_out, .. } = self;
        let mut lines = Vec::new();
        if *left_out > 0 {
            lines.push(format!("Left out for want of `{feature}`: {}", count(*left_out, "case")));
        }
        if !self.is_confirmed {
            lines.push(format!("Only this run printed `{feature}`, so it may be an outcome"));
        }
        if let Some(RunBand { from, to, .. }) = self.weakest.map(|place| &self.bands[place]) {
            let doubt = if self.is_clear { "" } else { ", which may be chance" };
            lines.push(format!("Weakest where {feature} is {}{doubt}", band_text(*from, *to)));
        } else if self.is_unrivalled() {
            lines.push("No stored run has a better score on any of these cases".into());
        }
        lines
    }
}

fn stands_out(band: &RunBand, all: &[RunBand]) -> bool {
    let is_below = |other: &RunBand| {
        band.interval.zip(other.interval).is_some_and(|([_, high], [low, _])| high < low)
    };
    band.failures > 0 || all.iter().any(is_below)
}

fn weakest(bands: &[RunBand]) -> Option<usize> {
    let weakness = |band: &RunBand| {
        (band.failures as f64 / band.cases as f64, -band.figure.unwrap_or_default())
    };
    let mut worst = 0;
    for (place, band) in bands.iter().enumerate() {
        if weakness(band) > weakness(&bands[worst]) {
            worst = place;
        }
    }
    let (failing, shortfall) = weakness(&bands[worst]);
    // Means of equal figures may differ in their last bits.
    let is_stronger = |(fails, short): (f64, f64)| fails < failing || short < shortfall - 1e-12;
    bands.iter().map(weakness).any(is_stronger).then_some(worst)
}

//! What a reader should know before trusting a comparison, that is no condition of either run.

use super::tally::Conclusion;
use crate::model::{Doubt, Measure};
use crate::text::percent;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ComparisonWarning {
    #[error(
        "the candidate is {verdict} by {}. Name the contest's measure with --measure, or with \
         `measure` under [problem] in tester.toml.",
        .gains.iter().map(describe_gain).collect::<Vec<_>>().join(", and by ")
    )]
    OtherMeasures { verdict: Conclusion, gains: Vec<(Measure, Option<f64>)> },
    #[error("{0}.")]
    Assumed(Doubt),
}

fn describe_gain(&(measure, gain): &(Measure, Option<f64>)) -> String {
    let among = if measure.needs_entrants() { " between these two runs" } else { "" };
    let gain = gain.map(|gain| format!(" ({})", percent(gain))).unwrap_or_default();
    format!("`{measure}`{among}{gain}")
}

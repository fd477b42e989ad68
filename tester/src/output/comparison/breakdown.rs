//! One run by band of a feature, as a table.

use treant_core::analysis::compare::{Breakdown, RunBand, band_text};
use treant_core::text::{figure, grouped};

use crate::output::document::{Document, Format};

pub fn render(name: &str, breakdown: &Breakdown) -> String {
    let Breakdown { feature, measure, .. } = breakdown;
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let row = |band: &RunBand| {
        let ends = |[low, high]: [f64; 2]| [low, high].map(|end| measure.format(end)).join(" to ");
        vec![
            band_text(band.from, band.to),
            grouped(band.cases),
            grouped(band.failures),
            or_dash(band.mean_score.map(|mean| grouped(figure(mean)))),
            or_dash(band.slowest_ms.map(|time| format!("{} ms", grouped(time.round())))),
            or_dash(band.figure.map(|figure| measure.format(figure))),
            or_dash(band.interval.map(ends)),
        ]
    };
    let heading = format!(">{}", measure.heading());
    let mut headings = vec!["band", ">cases", ">failures", ">mean score", "?>slowest"];
    if !breakdown.is_unrivalled() {
        headings.extend([&heading, "??>95% interval"]);
    }
    let mut page = Document::new(Format::Terminal);
    page.line(format!("{name}, by {feature}"));
    page.table(&headings, breakdown.bands.iter().map(row));
    page.lines(breakdown.lines());
    page.finish()
}

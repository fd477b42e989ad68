//! The words and the interval at the top of a report.

use super::{Measure, Subject, bands};
use crate::analysis::compare::{Change, Comparison, Conclusion};
use crate::analysis::ratio::geometric_mean;
use crate::model::Verdict;
use crate::output::comparison::{direction, listed, seeds_of};
use crate::util::text::{count, grouped, percent};

pub struct Headline {
    /// `good`, `bad` or neither, for the style sheet.
    pub mood: &'static str,
    pub title: String,
    pub lines: Vec<String>,
    pub gauge: Option<Gauge>,
    /// Failures and warnings.
    pub alerts: Vec<String>,
}

/// A change and its interval beside 0. Places are percentages of the picture's width.
pub struct Gauge {
    pub zero: f64,
    pub estimate: f64,
    pub ends: [f64; 2],
    pub labels: [String; 2],
}

impl Gauge {
    fn new(change: Change) -> Option<Self> {
        let (estimate, [low, high]) = (change.change?, change.interval?);
        let (left, right) = (low.min(0.0), high.max(0.0));
        // The margins hold the labels of the ends.
        let place = |value: f64| 19.0 + 62.0 * (value - left) / (right - left);
        (left < right).then(|| Self {
            zero: place(0.0),
            estimate: place(estimate),
            ends: [low, high].map(place),
            labels: [low, high].map(percent),
        })
    }
}

impl Headline {
    pub fn of_pair(comparison: &Comparison) -> Self {
        let (mood, title) = match comparison.verdict {
            Conclusion::Better => ("good", "B is better than A"),
            Conclusion::Worse => ("bad", "B is worse than A"),
            Conclusion::Unclear => ("", "The verdict is unclear"),
        };
        let Comparison { change, pairs, wins, ties, losses, .. } = comparison;
        let mut lines = Vec::from_iter(comparison.change_line());
        let [pairs, wins, ties, losses] = [pairs, wins, ties, losses].map(grouped);
        lines.push(format!("Paired seeds: {pairs} · wins {wins} · ties {ties} · losses {losses}"));
        lines.extend(comparison.explanation().map(|reason| format!("Why: {reason}")));

        lines.extend(listed("Fixed failures", &seeds_of(&comparison.fixed_failures)));
        let alerts = [
            listed("New failures", &seeds_of(&comparison.new_failures)),
            listed("Failed on both sides", &comparison.both_failed),
            listed("Left out of the mean for a score of 0 or below", &comparison.without_ratio),
            listed("Only in A", &comparison.only_in_baseline),
            listed("Only in B", &comparison.only_in_candidate),
        ];
        let warnings = comparison.warnings.iter().map(|warning| format!("Warning: {warning}"));
        let alerts = alerts.into_iter().flatten().chain(warnings).collect();
        Self { mood, title: title.into(), lines, gauge: Gauge::new(*change), alerts }
    }

    pub fn of_run(subject: &Subject) -> Self {
        let results = &subject.run.results;
        let figures: Vec<f64> =
            subject.run.accepted().map(|result| subject.figure(result)).collect();
        let failed = results.len() - figures.len();
        let failures = if failed == 0 { "no failures".into() } else { count(failed, "failure") };
        let (name, note) = match subject.measure {
            Measure::Score => ("Score", direction(subject.run.objective)),
            Measure::RatioToBest => ("Ratio to the best seen", ""),
            _ => ("Ratio to the target", ""),
        };
        let mut title = format!("{}, {failures}", count(results.len(), "case"));
        let mut lines = Vec::new();
        if let Some(mean) = geometric_mean(figures.iter().copied()) {
            let digits = if mean < 100.0 { 4 } else { 2 };
            title = format!("{name} {mean:.digits$}, {failures}");
            let interval = bands::interval(&figures).map_or(String::new(), |[low, high]| {
                format!(" (95% interval {low:.digits$} to {high:.digits$})")
            });
            let cases = count(figures.len(), "accepted case");
            lines.push(format!("Geometric mean over {cases}{interval}{note}"));
        }
        let alerts = Verdict::ALL[1..].iter().filter_map(|&verdict| {
            let having = results.iter().filter(|result| result.verdict == verdict);
            listed(verdict.code(), &having.map(|result| result.seed).collect::<Vec<_>>())
        });
        let mood = if failed == 0 { "" } else { "bad" };
        Self { mood, title, lines, gauge: None, alerts: alerts.collect() }
    }
}

//! The words and the interval at the top of a report.

use treant_core::analysis::compare::{Comparison, Conclusion, direction, seeds_of};
use treant_core::model::{CaseResult, Verdict};
use treant_core::text::{count, grouped, listed};

use super::{Reference, Subject};
use crate::pages::ALL_OR_NOTHING;

page_data! { in "types.ts":
    pub struct Headline {
        #[cfg_attr(test, ts(type = r#""good" | "bad" | "plain""#))]
        mood: &'static str,
        pub title: String,
        pub lines: Vec<String>,
        gauge: Option<Gauge>,
        /// Why the verdict may not be what it seems.
        pub(super) warnings: Vec<String>,
        /// Failures, and seeds that are left out.
        pub(super) alerts: Vec<String>,
    }

    /// A gain and its interval, as fractions.
    struct Gauge {
        gain: f64,
        interval: [f64; 2],
        text: String,
    }
}

impl Headline {
    pub fn of_pair(comparison: &Comparison, [a, b]: &[String; 2]) -> Self {
        let (mood, title) = match comparison.verdict {
            Conclusion::Better => ("good", format!("{b} is better than {a}")),
            Conclusion::Worse => ("bad", format!("{b} is worse than {a}")),
            Conclusion::Unclear => ("plain", format!("{b} against {a} is unclear")),
        };
        let Comparison { change, pairs, wins, ties, losses, .. } = comparison;
        let mut lines = Vec::from_iter(comparison.change_line());
        let [pairs, wins, ties, losses] = [pairs, wins, ties, losses].map(grouped);
        lines.push(format!("Paired seeds: {pairs} · wins {wins} · ties {ties} · losses {losses}"));
        lines.extend(comparison.explanation().map(|reason| format!("Why: {reason}")));
        lines.extend(comparison.notes());
        lines.extend(listed("Fixed failures", &seeds_of(&comparison.fixed_failures)));
        let alerts = [
            listed("New failures", &seeds_of(&comparison.new_failures)),
            listed("Failed on both sides", &comparison.both_failed),
            listed(&format!("Only in {a}"), &comparison.only_in_baseline),
            listed(&format!("Only in {b}"), &comparison.only_in_candidate),
        ];
        let alerts = alerts.into_iter().flatten().collect();
        let warnings = comparison.warnings.iter().map(ToString::to_string).collect();
        let gauge = change.gain.zip(change.gain_interval);
        let gauge =
            gauge.map(|(gain, interval)| Gauge { gain, interval, text: change.interval_text() });
        let title = format!("{title}{}", comparison.qualified());
        Self { mood, title, lines, gauge, warnings, alerts }
    }

    /// For a contest in which one failed case makes the submission 0.
    pub fn add_stakes(&mut self, subject: &Subject) {
        let run = subject.run;
        if run.accepted().count() < run.results.len() {
            self.mood = "bad";
            self.title += &format!("; {} would score 0", run.called());
        }
        // A comparison's explanation gives the rule itself.
        if subject.baseline.is_none() {
            self.lines.push(ALL_OR_NOTHING.into());
        }
    }

    pub fn of_run(subject: &Subject) -> Self {
        let results: Vec<&CaseResult> = subject.run.results.iter().collect();
        let accepted = subject.run.accepted().count();
        let failed = results.len() - accepted;
        let failures = if failed == 0 { "no failures".into() } else { count(failed, "failure") };
        let measure = subject.scale.measure();
        let name = match subject.reference {
            _ if !measure.is_ratio() => measure.title(),
            Reference::Target => "Ratio to the target",
            Reference::Best => "Ratio to the best seen",
            Reference::None => "Score",
        };
        let show = |value: f64| match value {
            100.0.. if measure.is_ratio() => format!("{value:.2}"),
            _ => measure.format(value),
        };
        let mut title = format!("{}, {failures}", count(results.len(), "case"));
        let mut lines = Vec::new();
        let (headline, zeros) = subject.headline(&results);
        if let Some(mean) = headline.value().filter(|_| accepted > 0) {
            title = format!("{name} {}, {failures}", show(mean));
            let mut line = match measure.is_ratio() {
                true => format!("Geometric mean over {}", count(accepted - zeros, "accepted case")),
                false => format!("Mean over {}", count(results.len(), "case")),
            };
            if zeros > 0 {
                line += &format!(", without {} of 0", count(zeros, "score"));
            }
            if let Some([low, high]) = headline.interval() {
                line += &format!(" (95% interval {} to {})", show(low), show(high));
            }
            if subject.is_by_score() {
                line += direction(subject.run.objective);
            }
            lines.push(line);
            if measure.is_share() && subject.reference != Reference::Best {
                lines.push("No other run has a better score on any of these cases".into());
            }
        }
        let alerts = Verdict::ALL[1..].iter().filter_map(|&verdict| {
            let having = results.iter().filter(|result| result.verdict == verdict);
            listed(verdict.code(), &having.map(|result| result.seed).collect::<Vec<_>>())
        });
        let mood = if failed == 0 { "plain" } else { "bad" };
        let warnings = subject.run.stored.iter().flat_map(|run| &run.info.record.warnings);
        let assumed = subject.scale.assumed.iter().map(ToString::to_string);
        let warnings = warnings.map(ToString::to_string).chain(assumed).collect();
        Self { mood, title, lines, gauge: None, warnings, alerts: alerts.collect() }
    }
}

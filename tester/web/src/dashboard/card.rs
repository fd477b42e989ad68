//! The card of a run: how far it has got, and how it stands against its baseline.

use anyhow::{Context, Result, bail};
use treant_core::analysis::compare::{Comparison, Conclusion};
use treant_core::analysis::progress::{LiveVerdict, Progress};
use treant_core::model::Run;
use treant_core::text::count;

use super::runs::RunLabel;

page_data! { in "dashboard/types.ts":
    pub struct RunCard {
        pub run: RunLabel,
        pub is_running: bool,
        pub done: usize,
        pub planned: usize,
        pub failures: usize,
        pub comparison: Option<CardComparison>,
        /// Why there is no comparison.
        pub note: Option<String>,
        /// What its failures would cost, if that is more than their cases.
        pub alert: Option<String>,
    }

    pub struct CardComparison {
        baseline: RunLabel,
        /// Otherwise the figures are those of the sequential test.
        is_final: bool,
        #[cfg_attr(test, ts(type = r#""better" | "worse" | "unclear""#))]
        verdict: Conclusion,
        gain: Option<f64>,
        interval: Option<[f64; 2]>,
        pairs: usize,
        wins: usize,
        losses: usize,
        alerts: Vec<String>,
        milestones: Vec<Milestone>,
    }

    /// The sequential test after some number of pairs.
    struct Milestone {
        pairs: usize,
        gain: f64,
        interval: Option<[f64; 2]>,
    }
}

impl CardComparison {
    /// Its figures are those of the final `comparison`, or with none those of the last event.
    pub fn new(
        baseline: &Run,
        events: &[Progress],
        comparison: Option<Comparison>,
    ) -> Result<Self> {
        let tests = Vec::from_iter(events.iter().filter_map(|event| event.comparison.as_ref()));
        let milestone = |test: &&LiveVerdict| {
            Some(Milestone { pairs: test.pairs, gain: test.gain?, interval: test.gain_interval })
        };
        let milestones = tests.iter().filter_map(milestone).collect();
        let baseline = RunLabel::of_run(baseline);
        if let Some(comparison) = comparison {
            return Ok(Self {
                baseline,
                is_final: true,
                verdict: comparison.verdict,
                gain: comparison.change.gain,
                interval: comparison.change.gain_interval,
                pairs: comparison.pairs,
                wins: comparison.wins,
                losses: comparison.losses,
                alerts: alerts(&comparison),
                milestones,
            });
        }
        let last = tests.last().context("the run has logged no progress yet")?;
        if let Some(seed) = last.other_case {
            bail!("seed {seed} is another case in the baseline");
        }
        Ok(Self {
            baseline,
            is_final: false,
            verdict: last.verdict,
            gain: last.gain,
            interval: last.gain_interval,
            pairs: last.pairs,
            wins: last.wins,
            losses: last.losses,
            alerts: Vec::from_iter(new_failures(last.new_failures)),
            milestones,
        })
    }
}

fn alerts(comparison: &Comparison) -> Vec<String> {
    let mut alerts = Vec::from_iter(new_failures(comparison.new_failures.len()));
    if !comparison.qualifiers.is_empty() || comparison.withheld.is_some() || comparison.not_run > 0
    {
        let why = comparison.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
        alerts.push(format!("Verdict: {}{}{why}", comparison.verdict, comparison.qualified()));
    }
    alerts.extend(comparison.warnings.iter().map(|warning| format!("Warning: {warning}")));
    alerts
}

fn new_failures(number: usize) -> Option<String> {
    (number > 0).then(|| format!("{}, which rules out “better”", count(number, "new failure")))
}

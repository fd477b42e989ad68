//! A run against its baseline, as far as it has got.

use treant_core::analysis::compare::live::LiveComparison;
use treant_core::analysis::compare::{Comparison, Conclusion};
use treant_core::model::Run;
use treant_core::text::count;

use super::RunLabel;

page_data! {
    pub struct Progress {
        pub run: RunLabel,
        pub is_running: bool,
        pub done: usize,
        pub planned: usize,
        pub failures: usize,
        pub paired: Option<Paired>,
        /// Why it is not paired.
        pub note: Option<String>,
    }

    pub struct Paired {
        baseline: RunLabel,
        #[cfg_attr(test, ts(type = r#""better" | "worse" | "unclear""#))]
        verdict: Conclusion,
        gain: Option<f64>,
        interval: Option<[f64; 2]>,
        pairs: usize,
        wins: usize,
        losses: usize,
        alerts: Vec<String>,
        steps: Vec<Step>,
    }

    /// The sequential test after some number of pairs.
    #[derive(Clone)]
    pub struct Step {
        pub pairs: usize,
        pub gain: f64,
        pub interval: Option<[f64; 2]>,
    }
}

impl Step {
    pub fn of(live: &LiveComparison) -> Option<Self> {
        let change = live.change();
        Some(Self { pairs: live.tally().cases, gain: change.gain?, interval: change.gain_interval })
    }
}

impl Paired {
    /// By the sequential test, which may be looked at after every result.
    pub fn live(baseline: &Run, live: &LiveComparison, steps: Vec<Step>) -> Self {
        let (change, tally) = (live.change(), live.tally());
        Self {
            baseline: RunLabel::of_run(baseline),
            verdict: live.settled().map_or(Conclusion::Unclear, |settled| settled.verdict),
            gain: change.gain,
            interval: change.gain_interval,
            pairs: tally.cases,
            wins: tally.wins,
            losses: tally.losses,
            alerts: new_failures(live.new_failures()).collect(),
            steps,
        }
    }

    /// As `compare` gives it, for a run that has ended.
    pub fn ended(baseline: &Run, comparison: &Comparison, steps: Vec<Step>) -> Self {
        let warnings = comparison.warnings.iter().map(|warning| format!("Warning: {warning}"));
        let is_qualified = !comparison.qualifiers.is_empty()
            || comparison.withheld.is_some()
            || comparison.not_run > 0;
        let qualified = is_qualified.then(|| {
            let why = comparison.explanation().map(|text| format!(" ({text})")).unwrap_or_default();
            format!("Verdict: {}{}{why}", comparison.verdict, comparison.qualified())
        });
        Self {
            baseline: RunLabel::of_run(baseline),
            verdict: comparison.verdict,
            gain: comparison.change.gain,
            interval: comparison.change.gain_interval,
            pairs: comparison.pairs,
            wins: comparison.wins,
            losses: comparison.losses,
            alerts: new_failures(comparison.new_failures.len())
                .chain(qualified)
                .chain(warnings)
                .collect(),
            steps,
        }
    }
}

fn new_failures(number: usize) -> impl Iterator<Item = String> {
    let text = format!("{}, which rules out “better”", count(number, "new failure"));
    (number > 0).then_some(text).into_iter()
}

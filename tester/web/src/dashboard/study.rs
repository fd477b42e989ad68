//! Studies: their list, and one study's trials and confirmation.

use treant_core::analysis::compare::Conclusion;
use treant_core::text::{count, grouped};
use treant_harness::store::study::Study;
use treant_tune::assignments;
use treant_tune::search::{Bands, StudyOutcome, TrialReport};

use super::local_time;

page_data! {
    pub struct StudyRow {
        name: String,
        /// Its parameters, or why it cannot be read.
        summary: String,
        trials: Option<usize>,
        started: Option<String>,
    }

    pub struct StudyView {
        title: String,
        /// `good`, `bad` or nothing.
        mood: &'static str,
        lines: Vec<String>,
        facts: String,
        /// The winner's, on the fresh seeds.
        gain: Option<f64>,
        interval: Option<[f64; 2]>,
        /// The winner's setting as TOML, once it is confirmed.
        setting: Option<String>,
        parameters: Vec<StudyParameter>,
        trials: Vec<StudyTrial>,
    }

    struct StudyParameter {
        name: String,
        low: Option<f64>,
        high: Option<f64>,
        is_log: bool,
        choices: Option<Vec<String>>,
        /// Its default.
        usual: Option<String>,
        importance: Option<f64>,
    }

    struct StudyTrial {
        number: usize,
        /// One for each parameter.
        values: Vec<String>,
        measured: Option<f64>,
        estimate: Option<f64>,
        cases: usize,
        is_winner: bool,
        is_failed: bool,
        is_dropped: bool,
    }
}

impl StudyRow {
    pub fn new(name: String, study: anyhow::Result<Study>) -> Self {
        let record = match study {
            Ok(study) => study.record,
            Err(error) => {
                return Self { name, summary: format!("{error:#}"), trials: None, started: None };
            }
        };
        let parameters: Vec<&str> = record.terms.parameters.keys().map(String::as_str).collect();
        // The first is the defaults.
        let trials = Some(record.trials.len().saturating_sub(1));
        Self {
            name,
            summary: parameters.join(", "),
            trials,
            started: Some(local_time(record.started)),
        }
    }
}

impl StudyView {
    pub fn new(study: &Study, outcome: &StudyOutcome) -> Self {
        let winner = outcome.winner.as_ref();
        let confirmation = outcome.confirmation.as_ref();
        let (title, mood) = match (winner, confirmation.map(|it| it.verdict)) {
            (Some(_), Some(Conclusion::Better)) => ("Confirmed", "good"),
            (Some(_), Some(Conclusion::Worse)) => ("Not confirmed: keep the defaults", "bad"),
            (Some(_), Some(Conclusion::Unclear)) => ("Not confirmed", ""),
            (Some(_), None) if outcome.is_biased => ("Not confirmed", ""),
            (Some(_), None) => ("The confirmation has not ended", ""),
            (None, _) if study.record.choice.is_some() => ("No trial beat the defaults", ""),
            (None, _) => ("The search has not ended", ""),
        };
        let mut lines = Vec::new();
        if let (Some(winner), Some(confirmation)) = (winner, confirmation) {
            let seeds = count(confirmation.pairs, "fresh seed");
            lines.push(format!("Trial {} against the defaults, on {seeds}", winner.number));
            lines.extend(confirmation.change_line());
            lines.extend(confirmation.explanation());
            lines.extend(confirmation.warnings.iter().map(|warning| format!("Warning: {warning}")));
        } else {
            lines.extend(outcome.warnings.iter().map(|warning| format!("Warning: {warning}.")));
        }
        if let Some(Bands { feature, confirmed: true, bands, .. }) = &outcome.bands {
            lines.push(format!("The best setting differs by {feature}, confirmed on fresh seeds:"));
            for band in bands {
                lines.push(format!("where {}, {}", band.condition, assignments(&band.setting)));
            }
        }
        let mut facts = vec![format!("Study {}", outcome.name), format!("seeds {}", outcome.seeds)];
        facts.extend(outcome.filter.as_ref().map(|filter| format!("where {filter}")));
        facts.push(format!("measure {}", outcome.measure));
        facts.push(format!("{} runs of the solver", grouped(outcome.runs)));
        let confirmed = winner.filter(|_| outcome.confirmed);
        Self {
            title: title.into(),
            mood,
            lines,
            facts: facts.join(" · "),
            gain: confirmation.and_then(|it| it.change.gain),
            interval: confirmation.and_then(|it| it.change.gain_interval),
            setting: confirmed.and_then(|winner| toml::to_string(&winner.setting).ok()),
            parameters: parameters(outcome),
            trials: outcome.trials.iter().map(|trial| StudyTrial::new(trial, outcome)).collect(),
        }
    }
}

fn parameters(outcome: &StudyOutcome) -> Vec<StudyParameter> {
    let parameters = outcome.parameters.iter().map(|parameter| StudyParameter {
        name: parameter.name.clone(),
        low: parameter.low,
        high: parameter.high,
        is_log: parameter.log,
        choices: parameter.choices.clone(),
        usual: parameter.default.clone(),
        importance: parameter.importance,
    });
    parameters.collect()
}

impl StudyTrial {
    fn new(trial: &TrialReport, outcome: &StudyOutcome) -> Self {
        let value = |name: &String| trial.setting.get(name).cloned().unwrap_or_default();
        Self {
            number: trial.number,
            values: outcome.parameters.iter().map(|parameter| value(&parameter.name)).collect(),
            measured: trial.measured,
            estimate: trial.estimate,
            cases: trial.cases,
            is_winner: outcome.winner.as_ref().is_some_and(|it| it.number == trial.number),
            is_failed: trial.failed,
            is_dropped: trial.dropped,
        }
    }
}

//! Studies: their list, and one study's trials and confirmation.

use anyhow::{Result, ensure};
use treant_core::analysis::compare::Conclusion;
use treant_core::text::{count, grouped};
use treant_harness::project::Project;
use treant_harness::store::study::Study;
use treant_tune::assignments;
use treant_tune::search::Bands;

use crate::pages::local_time;

page_data! { in "dashboard/types.ts":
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

pub fn list(project: &Project) -> Vec<StudyRow> {
    let history = &project.store.history;
    let row = |name: String| match Study::read(history, &name) {
        Ok(Study { record, .. }) => StudyRow {
            name,
            summary: Vec::from_iter(record.terms.parameters.into_keys()).join(", "),
            // The first is the defaults.
            trials: Some(record.trials.len().saturating_sub(1)),
            started: Some(local_time(record.started)),
        },
        Err(error) => StudyRow { name, summary: format!("{error:#}"), trials: None, started: None },
    };
    Study::names(history).into_iter().map(row).collect()
}

impl StudyView {
    pub fn new(project: &Project, name: &str) -> Result<Self> {
        let history = &project.store.history;
        ensure!(Study::names(history).iter().any(|it| it == name), "there is no study `{name}`");
        let study = Study::read(history, name)?;
        let outcome = treant_tune::outcome(project, &study)?;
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
        let parameters = outcome.parameters.iter().map(|parameter| StudyParameter {
            name: parameter.name.clone(),
            low: parameter.low,
            high: parameter.high,
            is_log: parameter.log,
            choices: parameter.choices.clone(),
            usual: parameter.default.clone(),
            importance: parameter.importance,
        });
        let trials = outcome.trials.iter().map(|trial| {
            let value = |name: &String| trial.setting.get(name).cloned().unwrap_or_default();
            StudyTrial {
                number: trial.number,
                values: outcome.parameters.iter().map(|parameter| value(&parameter.name)).collect(),
                measured: trial.measured,
                estimate: trial.estimate,
                cases: trial.cases,
                is_winner: winner.is_some_and(|it| it.number == trial.number),
                is_failed: trial.failed,
                is_dropped: trial.dropped,
            }
        });
        Ok(Self {
            title: title.into(),
            mood,
            lines,
            facts: facts.join(" · "),
            gain: confirmation.and_then(|it| it.change.gain),
            interval: confirmation.and_then(|it| it.change.gain_interval),
            setting: confirmed.and_then(|winner| toml::to_string(&winner.setting).ok()),
            parameters: parameters.collect(),
            trials: trials.collect(),
        })
    }
}

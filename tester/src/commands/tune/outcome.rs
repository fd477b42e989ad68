//! What a study found. The field names are the keys of `--json`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::sampler::Setting;
use crate::analysis::compare::{self, Comparison, Conclusion};
use crate::model::Run;
use crate::output::document::{Format, json};
use crate::util::text::{count, percent, quote};

#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    pub number: usize,
    pub setting: Setting,
    /// The mean log ratio to the defaults, turned so that more is better. Minus infinity, or `null`
    /// in JSON, for a trial that failed a case that its rival did not.
    pub gain: f64,
    pub cases: usize,
    pub dropped: bool,
}

impl Trial {
    /// `lead` is the gain of `leader`, the best trial so far. Measuring through it puts a trial that
    /// was dropped after a few seeds on the same scale as the complete ones.
    pub fn new(number: usize, setting: Setting, run: &Run, leader: &Run, lead: f64) -> Self {
        let pairs =
            run.results.iter().filter_map(|result| Some((leader.get(result.seed)?, result)));
        let gains: Vec<f64> = pairs
            .filter_map(|(old, new)| match compare::Outcome::of(run.objective, old, new) {
                compare::Outcome::NewFailure => Some(f64::NEG_INFINITY),
                outcome => outcome.gain(),
            })
            .collect();
        let gain = lead + gains.iter().sum::<f64>() / gains.len().max(1) as f64;
        let dropped = run.stored.as_ref().is_some_and(|stored| stored.info.record.stopped_early);
        Self { number, setting, gain, cases: run.results.len(), dropped }
    }

    fn assignments(&self) -> String {
        let assignment = |(name, value)| format!("{name}={}", quote([value]));
        self.setting.iter().map(assignment).collect::<Vec<_>>().join(" ")
    }
}

impl Display for Trial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let gain =
            if self.gain.is_finite() { percent(self.gain.exp_m1()) } else { "failed".into() };
        let fate = if self.dropped {
            format!("  (dropped after {})", count(self.cases, "case"))
        } else {
            String::new()
        };
        write!(f, "trial {:>3} {gain:>8}  {}{fate}", self.number, self.assignments())
    }
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    study: PathBuf,
    trials: Vec<Trial>,
    /// The best complete trial, if it beat the defaults on the search's seeds.
    winner: Option<Trial>,
    /// Whether it was better on the fresh seeds too.
    confirmed: bool,
    confirmation: Option<Comparison>,
}

impl Outcome {
    pub(super) fn new(
        study: PathBuf,
        trials: Vec<Trial>,
        winner: Option<Trial>,
        confirmation: Option<Comparison>,
    ) -> Self {
        let confirmed =
            confirmation.as_ref().is_some_and(|found| found.verdict == Conclusion::Better);
        Self { study, trials, winner, confirmed, confirmation }
    }

    pub fn render(&self, format: Format) -> Result<String> {
        if format == Format::Json {
            return json(self);
        }
        let dropped = self.trials.iter().filter(|trial| trial.dropped).count();
        let mut text = format!("{}, {dropped} dropped early.\n", count(self.trials.len(), "trial"));
        let (Some(winner), Some(confirmation)) = (&self.winner, &self.confirmation) else {
            return Ok(text + "None beat the defaults.\n");
        };
        text += &format!("Best on the search's seeds: {winner}\n\n");
        text += &confirmation.render(format)?;
        if self.confirmed {
            let table = toml::to_string(&winner.setting)?;
            text +=
                &format!("\nConfirmed. To keep it, add to tester.toml:\n\n[solver.env]\n{table}");
        } else {
            text += "\nNot confirmed: keep the defaults, or try more seeds with --confirm.\n";
        }
        Ok(text)
    }
}

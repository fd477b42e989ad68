//! The ways in which a contest turns the scores of many cases into one figure.

use std::fmt;
use std::str::FromStr;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::Objective;
use crate::text;

/// Where a geometric mean needs a size for a fall to 0, it is a fall by this factor.
pub const COLLAPSE: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The geometric mean of the scores, over accepted cases.
    #[default]
    Geometric,
    /// The scores as they are.
    Sum,
    /// Each score as a share of the best on its case.
    Relative,
    /// Each score by its place on its case.
    Rank,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Geometric, Self::Sum, Self::Relative, Self::Rank];

    pub fn name(self) -> &'static str {
        ["geometric", "sum", "relative", "rank"][self as usize]
    }

    /// What a change is in, within a sentence.
    pub fn noun(self) -> &'static str {
        ["geometric mean", "sum of scores", "relative score", "rank score"][self as usize]
    }

    /// The name of a run's headline figure.
    pub fn title(self) -> &'static str {
        ["Geometric mean ratio", "Sum per case", "Relative score", "Rank score"][self as usize]
    }

    /// The same, above a column.
    pub fn heading(self) -> &'static str {
        ["ratio", "sum per case", "relative", "rank score"][self as usize]
    }

    /// A run's headline, or one case's figure.
    pub fn format(self, figure: f64) -> String {
        match self {
            Self::Geometric => format!("{figure:.4}"),
            Self::Sum => text::figure(figure),
            Self::Relative | Self::Rank => format!("{:.3}%", figure * 100.0),
        }
    }

    /// The same, after the measure's name if it stands among figures of another.
    pub fn format_among(self, figure: f64, others: Self) -> String {
        let figure = self.format(figure);
        if self == others { figure } else { format!("{self} {figure}") }
    }
}

impl FromStr for Measure {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
        found.with_context(|| format!("write one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a failure adds to a sum, given the worst accepted score on its case: that score, made worse
/// by its own size. This is the contest's 0 for ordinary scores, and stays a loss for negative ones
/// and when minimising.
pub fn failure_score(objective: Objective, worst: f64) -> f64 {
    match objective {
        Objective::Max => worst - worst.abs(),
        Objective::Min => worst + worst.abs(),
    }
}

/// A geometric mean of ratios that one 0 does not wipe out.
#[derive(Clone, Copy, Debug)]
pub struct GeometricMean {
    count: usize,
    zeros: usize,
    log_sum: f64,
    floor: f64,
}

impl Default for GeometricMean {
    fn default() -> Self {
        Self { count: 0, zeros: 0, log_sum: 0.0, floor: 1.0 / COLLAPSE }
    }
}

impl GeometricMean {
    pub fn push(&mut self, ratio: f64) {
        self.count += 1;
        if ratio > 0.0 {
            self.log_sum += ratio.ln();
            self.floor = self.floor.min(ratio);
        } else {
            self.zeros += 1;
        }
    }

    /// What a 0 counts as: a hundredth, or the lowest ratio if that is less.
    pub fn floor(&self) -> f64 {
        self.floor
    }

    /// `None` of no ratios, and 0 if all are.
    pub fn mean(&self) -> Option<f64> {
        if self.zeros == self.count {
            return (self.count > 0).then_some(0.0);
        }
        Some(((self.log_sum + self.zeros as f64 * self.floor.ln()) / self.count as f64).exp())
    }
}

impl FromIterator<f64> for GeometricMean {
    fn from_iter<I: IntoIterator<Item = f64>>(ratios: I) -> Self {
        let mut mean = Self::default();
        for ratio in ratios {
            mean.push(ratio);
        }
        mean
    }
}

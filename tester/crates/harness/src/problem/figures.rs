//! Named numbers in what a program prints.

use treant_core::model::Features;
use treant_core::trace::without_trace;

use crate::config::{FeatureNames, MetricPatterns};

/// The most names that one source may give one case.
pub const MAX_NAMES: usize = 64;

/// The last value of each name, in the order first met. `None` is a figure that the case lacks.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Figures(Vec<(String, Option<f64>)>);

impl Figures {
    /// False if the name cannot be a column's, or there are too many.
    pub fn set(&mut self, name: &str, value: Option<f64>) -> bool {
        let name = Vec::from_iter(name.to_lowercase().split_whitespace()).join("_");
        match self.0.iter().position(|(known, _)| *known == name) {
            Some(place) => self.0[place].1 = value,
            None if self.0.len() < MAX_NAMES && FeatureNames::allows(&name) => {
                self.0.push((name, value));
            }
            None => return false,
        }
        true
    }

    /// Takes in what `metric_regex` finds in `log`.
    pub fn search(&mut self, patterns: &MetricPatterns, log: &str) {
        for (name, text) in patterns.matches(log) {
            self.set(name, number(text).flatten());
        }
    }

    /// What `metric_regex` finds in a solver's standard error.
    pub fn of_stderr(patterns: &MetricPatterns, stderr: &[u8]) -> Self {
        let mut figures = Self::default();
        if !patterns.is_empty() {
            figures.search(patterns, &String::from_utf8_lossy(without_trace(stderr)));
        }
        figures
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// They replace any of the same names.
    pub fn add_to(&self, features: &mut Features) {
        self.iter().for_each(|(name, value)| features.set(name, value.unwrap_or(f64::NAN)));
    }
}

/// The two sides of a line `name = number`, which may start with `[DATA]`.
pub fn assignment(line: &str) -> Option<(&str, Option<f64>)> {
    let line = line.trim();
    let marked = line.split_at_checked(6).filter(|(mark, _)| mark.eq_ignore_ascii_case("[DATA]"));
    let (name, value) = marked.map_or(line, |(_, rest)| rest).split_once('=')?;
    Some((name.trim(), number(value)?))
}

/// `None` for text that is no number, and `Some(None)` for NaN or an infinity.
fn number(text: &str) -> Option<Option<f64>> {
    let text = text.trim();
    let whole = text.split('.').next().unwrap_or_default();
    // Any other comma may be a decimal one.
    let is_grouped = !whole.starts_with('0') && whole.split(',').skip(1).all(|it| it.len() == 3);
    let value: f64 = if is_grouped { text.replace(',', "").parse() } else { text.parse() }.ok()?;
    Some(value.is_finite().then_some(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_a_number_a_missing_figure_or_nothing() {
        assert_eq!(
            assignment(" [data] Best score=-1,234.5\r"),
            Some(("Best score", Some(-1234.5)))
        );
        for missing in ["nan", "-nan", "NaN", "inf", "-Infinity", "1e999"] {
            assert_eq!(assignment(&format!("x = {missing}")), Some(("x", None)), "{missing}");
        }
        for line in ["x = 1,5", "x = 0,125", "x = 1, y = 2", "x =", "x: 1"] {
            assert_eq!(assignment(line), None, "{line}");
        }
    }
}

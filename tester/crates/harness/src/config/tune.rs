//! The `[tune]` table of `tester.toml`: which parameters there are, and what values each may take.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Whole numbers beyond this do not survive a trip through `f64`.
const MAX_MAGNITUDE: f64 = 1e15;

/// By the name of the environment variable.
pub type Space = BTreeMap<String, Parameter>;
/// Parameters' values, as the text that the solver is given.
pub type Setting = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TuneConfig {
    #[serde(deserialize_with = "super::values::seed_list")]
    pub seeds: Option<treant_seeds::SeedList>,
    pub trials: Option<usize>,
    pub budget: Option<Budget>,
    #[serde(deserialize_with = "named_like_variables")]
    pub params: Space,
    /// Settings to try first.
    pub start: Vec<toml::Spanned<Start>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Start(#[serde(deserialize_with = "super::values::variables")] pub Setting);

/// The time that a study may take.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Budget(pub Duration);

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().parse::<jiff::SignedDuration>() {
            Ok(time) if time.is_positive() => Ok(Self(time.unsigned_abs())),
            _ => Err("a budget is a time with its unit, such as 90s, 30m or 1h30m"),
        }
    }
}

impl TryFrom<toml::Value> for Budget {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().unwrap_or_default().parse()
    }
}

fn named_like_variables<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Space, D::Error> {
    let space = Space::deserialize(source)?;
    match space.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        Some(name) => Err(serde::de::Error::custom(format!("{name:?} cannot name a variable"))),
        None => Ok(space),
    }
}

/// A parameter as the user writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    int: Option<[i64; 2]>,
    real: Option<[f64; 2]>,
    choice: Option<Vec<toml::Value>>,
    #[serde(default)]
    log: bool,
}

/// The values of one parameter. The optimiser sees each as a *position* in a plain interval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Declared")]
pub enum Parameter {
    /// Both ends are included.
    Range {
        low: f64,
        high: f64,
        is_whole: bool,
        is_log: bool,
    },
    Choice(Vec<String>),
}

impl TryFrom<Declared> for Parameter {
    type Error = &'static str;

    fn try_from(Declared { int, real, choice, log }: Declared) -> Result<Self, Self::Error> {
        let [low, high] = match (int, real, choice) {
            (Some(ends), None, None) => ends.map(|end| end as f64),
            (None, Some(ends), None) => ends,
            (None, None, Some(_)) if log => return Err("a choice has no log scale"),
            (None, None, Some(values)) => {
                let text = |value: &toml::Value| {
                    value.as_str().map_or_else(|| value.to_string(), String::from)
                };
                return Self::Choice(values.iter().map(text).collect()).checked();
            }
            _ => {
                return Err(
                    "give one of `int = [low, high]`, `real = [low, high]` and `choice = […]`",
                );
            }
        };
        Self::Range { low, high, is_whole: int.is_some(), is_log: log }.checked()
    }
}

impl Parameter {
    /// Refuses a parameter that could not be searched.
    pub fn checked(self) -> Result<Self, &'static str> {
        let fault = match self {
            Self::Choice(ref values) if values.len() < 2 => "a choice needs two values or more",
            Self::Choice(ref values) if values.iter().any(|value| value.contains('\0')) => {
                "a value cannot hold a NUL character"
            }
            Self::Range { low, high, .. }
                if !(low.abs() <= MAX_MAGNITUDE && high.abs() <= MAX_MAGNITUDE) =>
            {
                "the ends of a range must lie within ±1e15"
            }
            Self::Range { low, high, .. } if low >= high => {
                "the low end of a range must be below its high end"
            }
            Self::Range { low, is_log: true, .. } if low <= 0.0 => "a log scale must start above 0",
            _ => return Ok(self),
        };
        Err(fault)
    }

    /// The interval of positions, less its upper end.
    pub fn span(&self) -> (f64, f64) {
        match *self {
            Self::Choice(ref values) => (0.0, values.len() as f64),
            Self::Range { low, high, is_whole, is_log } => {
                // Half a step more at each end gives the end values as wide a share as the others.
                let margin = if is_whole { 0.5 } else { 0.0 };
                let scale = |value: f64| if is_log { value.ln() } else { value };
                (scale(low - margin), scale(high + margin))
            }
        }
    }

    /// The text that the solver is given.
    pub fn value_at(&self, position: f64) -> String {
        match *self {
            Self::Choice(ref values) => values[(position as usize).min(values.len() - 1)].clone(),
            Self::Range { low, high, is_whole, is_log } => {
                let value = if is_log { position.exp() } else { position };
                // Digits beyond a ten-thousandth of the range are only noise to the reader.
                let size = if is_log { value.min(high - low) } else { high - low };
                let decimals =
                    if is_whole { 0 } else { (4.0 - size.log10().floor()).max(0.0) as usize };
                let rounded = format!("{value:.decimals$}").parse().unwrap_or(value);
                (rounded.clamp(low, high) + 0.0).to_string()
            }
        }
    }

    /// The value that lies `share` of the way from the first to the last.
    pub fn value_along(&self, share: f64) -> String {
        let (start, end) = self.span();
        let value = self.value_at(start + (end - start) * share.clamp(0.0, 1.0));
        self.spelled(&value).unwrap_or(value)
    }

    pub fn allows(&self, value: &str) -> bool {
        self.spelled(value).is_some()
    }

    /// The one spelling of a value, if the parameter may take it. A real always has a point, so
    /// that a compiler does not take it for an integer.
    pub fn spelled(&self, value: &str) -> Option<String> {
        match *self {
            Self::Choice(ref values) => values.iter().find(|known| *known == value).cloned(),
            Self::Range { low, high, is_whole, .. } => {
                let number = value.trim().parse::<f64>().ok()? + 0.0;
                let has_point = number.fract() != 0.0;
                let point = if is_whole || has_point { "" } else { ".0" };
                let is_allowed = (low..=high).contains(&number) && !(is_whole && has_point);
                is_allowed.then(|| format!("{number}{point}"))
            }
        }
    }

    /// The inverse of [`Parameter::value_at`].
    pub fn position_of(&self, value: &str) -> Option<f64> {
        let position = match *self {
            Self::Choice(ref values) => values.iter().position(|known| known == value)? as f64,
            Self::Range { is_log: true, .. } => value.parse::<f64>().ok()?.ln(),
            Self::Range { .. } => value.parse().ok()?,
        };
        let (start, end) = self.span();
        Some(position.min(end.next_down()).max(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(declared: &str) -> [String; 3] {
        let parameter: Parameter = toml::from_str(declared).unwrap();
        let (start, end) = parameter.span();
        let values = [start, (start + end) / 2.0, end.next_down()].map(|at| parameter.value_at(at));
        for value in &values {
            assert_eq!(parameter.value_at(parameter.position_of(value).unwrap()), *value);
        }
        values
    }

    #[test]
    fn positions_cover_each_kind_from_end_to_end() {
        assert_eq!(ends("int = [-2, 2]"), ["-2", "0", "2"]);
        assert_eq!(ends("int = [1, 200]\nlog = true"), ["1", "10", "200"]);
        assert_eq!(ends("real = [1, 2]"), ["1", "1.5", "2"]);
        assert_eq!(ends("real = [0.001, 10]\nlog = true"), ["0.001", "0.1", "10"]);
        assert_eq!(ends("choice = ['a b', 2, true]"), ["a b", "2", "true"]);
    }
}

//! The `[tune]` table of `tester.toml`: which parameters there are, and what values each may take.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Whole numbers beyond this do not survive a trip through `f64`.
const MAX_MAGNITUDE: f64 = 1e15;

/// By the name of the environment variable.
pub type Space = BTreeMap<String, Parameter>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TuneConfig {
    #[serde(deserialize_with = "super::values::seed_list")]
    pub seeds: Option<treant_gen::SeedList>,
    pub trials: Option<usize>,
    #[serde(deserialize_with = "named_like_variables")]
    pub params: Space,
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
            (None, None, Some(values)) if values.len() < 2 => {
                return Err("a choice needs two values or more");
            }
            (None, None, Some(values)) => {
                let text = |value: &toml::Value| {
                    value.as_str().map_or_else(|| value.to_string(), String::from)
                };
                return Ok(Self::Choice(values.iter().map(text).collect()));
            }
            _ => {
                return Err(
                    "give one of `int = [low, high]`, `real = [low, high]` and `choice = […]`",
                );
            }
        };
        if !(low.abs() <= MAX_MAGNITUDE && high.abs() <= MAX_MAGNITUDE) {
            Err("the ends of a range must lie within ±1e15")
        } else if low >= high {
            Err("the low end of a range must be below its high end")
        } else if log && low <= 0.0 {
            Err("a log scale must start above 0")
        } else {
            Ok(Self::Range { low, high, is_whole: int.is_some(), is_log: log })
        }
    }
}

impl Parameter {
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

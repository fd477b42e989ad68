//! `--where`: choosing cases by their features.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::model::{Features, Score};

/// The name that stands for the seed itself.
const SEED: &str = "seed";

type Test = fn(&f64, &f64) -> bool;

/// Longer signs come before those that they start with.
const SIGNS: [(&str, Test); 7] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("!=", f64::ne),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// Conditions that must all hold, such as `n>=30, trees<100`. The default passes every case.
#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Condition>);

#[derive(Clone, Debug)]
struct Condition {
    name: String,
    sign: (&'static str, Test),
    bound: Score,
}

impl Filter {
    /// A case that lacks a feature fails every condition on it.
    pub fn matches(&self, seed: u64, features: &Features) -> bool {
        self.0.iter().all(|Condition { name, sign: (_, test), bound }| {
            if name == SEED {
                // Seeds have more digits than an `f64`.
                let order = crate::model::Objective::Max.rank(seed.into(), *bound);
                return test(&f64::from(order as i8), &0.0);
            }
            features.get(name).is_some_and(|value| test(&value, &bound.value()))
        })
    }

    /// The features that the conditions name.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|condition| &*condition.name).filter(|&name| name != SEED)
    }

    /// Refuses a condition on a feature that is not among `known`.
    pub fn check(&self, known: &[&str]) -> Result<()> {
        let Some(unknown) = self.features().find(|name| !known.contains(name)) else {
            return Ok(());
        };
        let names = [known, &[SEED]].concat();
        let likeness = names.iter().map(|name| (strsim::jaro_winkler(name, unknown), name));
        let hint = match likeness.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, name)) if likeness > 0.75 => format!("; did you mean `{name}`?"),
            _ => String::new(),
        };
        bail!("--where: no case has a feature `{unknown}` (known: {}){hint}", names.join(", "))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromStr for Filter {
    type Err = String;

    /// Conditions are joined by a comma, `&&` or `and`.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase().replace("&&", ",").replace(" and ", ",");
        let text = text.replace('≥', ">=").replace('≤', "<=");
        let parse = |part: &str| {
            condition(part).ok_or_else(|| {
                format!(
                    "`{}` is not a condition: write a feature, one of < <= = != >= >, and a \
                     number, in quotes, such as 'n>=30, trees<100'",
                    part.trim()
                )
            })
        };
        text.split(',').map(parse).collect::<Result<_, _>>().map(Self)
    }
}

fn condition(text: &str) -> Option<Condition> {
    let (name, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
    let sign = SIGNS.into_iter().find(|(sign, _)| rest.starts_with(sign))?;
    let bound = Score::parse(rest[sign.0.len()..].trim())?;
    let name = name.split_whitespace().collect::<Vec<_>>().join("_");
    (!name.is_empty()).then_some(Condition { name, sign, bound })
}

/// Joins the filters of a flag that is given more than once.
impl FromIterator<Filter> for Filter {
    fn from_iter<I: IntoIterator<Item = Filter>>(filters: I) -> Self {
        Self(filters.into_iter().flat_map(|filter| filter.0).collect())
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, Condition { name, sign: (sign, _), bound }) in self.0.iter().enumerate() {
            write!(f, "{}{name}{sign}{bound}", if place == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(text: &str, seed: u64) -> bool {
        let mut features = Features::default();
        features.set("n", 30.0);
        text.parse::<Filter>().unwrap().matches(seed, &features)
    }

    #[test]
    fn every_condition_must_hold() {
        for text in ["n>=30", " N = 30 ", "n<=30 and seed!=1", "n>29.5 && n<31, seed==7"] {
            assert!(passes(text, 7), "{text}");
        }
        for text in ["n>30", "n>=30,seed<7", "trees!=1"] {
            assert!(!passes(text, 7), "{text}");
        }
        assert!(passes("seed>18446744073709551614", u64::MAX));
    }

    #[test]
    fn mistakes_are_named() {
        for text in ["", "n", ">3", "n=>3", "n>x", "n>1,", "n>1 or n<0", "1<n<3"] {
            assert!(text.parse::<Filter>().is_err(), "{text}");
        }
        let error = "tres>1".parse::<Filter>().unwrap().check(&["n", "trees"]).unwrap_err();
        assert!(error.to_string().ends_with("did you mean `trees`?"), "{error}");
    }
}

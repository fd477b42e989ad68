//! `--sweep NAME=1,2,4`, and the grid that several of them make.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use treant_core::model::{Timing, Variables};

/// A variable and its values, or the time scale and its.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
}

/// One value of each sweep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    /// `NAME=VALUE`, as typed.
    pub words: Vec<String>,
    pub variables: Variables,
    pub time_scale: Option<f64>,
}

impl FromStr for Sweep {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, values) = text.split_once('=').context("write it as NAME=1,2,4")?;
        let name = name.trim().to_string();
        ensure!(!name.is_empty(), "the name is empty");
        let values = values.split(',').map(str::trim).filter(|value| !value.is_empty());
        let sweep = Self { name, values: values.map(String::from).collect() };
        ensure!(!sweep.values.is_empty(), "it has no values; write it as NAME=1,2,4");
        for (place, value) in sweep.values.iter().enumerate() {
            ensure!(!sweep.values[..place].contains(value), "it has the value {value} twice");
            sweep.is_of_time().then(|| Timing::parse_scale(value)).transpose()?;
        }
        Ok(sweep)
    }
}

impl Sweep {
    pub fn is_of_time(&self) -> bool {
        let name = self.name.to_ascii_lowercase().replace('-', "_");
        name == "time_scale" || name == "tester_time_scale"
    }
}

/// Every combination of their values. No sweeps give one point.
pub fn grid(sweeps: &[Sweep]) -> Result<Vec<Point>> {
    let mut points = vec![Point::default()];
    for (place, sweep) in sweeps.iter().enumerate() {
        let is_same =
            |other: &Sweep| other.name == sweep.name || other.is_of_time() && sweep.is_of_time();
        ensure!(!sweeps[..place].iter().any(is_same), "--sweep names {} twice", sweep.name);
        let mut finer = Vec::new();
        for point in points {
            for value in &sweep.values {
                let mut point = point.clone();
                point.words.push(format!("{}={value}", sweep.name));
                match sweep.is_of_time() {
                    true => point.time_scale = Some(Timing::parse_scale(value)?),
                    false => _ = point.variables.insert(sweep.name.clone(), value.clone()),
                }
                finer.push(point);
            }
        }
        points = finer;
    }
    Ok(points)
}

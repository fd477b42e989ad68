//! Reading the values of flags that several subcommands have.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use treant_core::model::{Limits, Measure, Objective};

pub fn measure() -> impl TypedValueParser<Value = Measure> {
    PossibleValuesParser::new(Measure::ALL.map(Measure::name)).try_map(|name| name.parse())
}

pub fn objective() -> impl TypedValueParser<Value = Objective> {
    PossibleValuesParser::new(Objective::ALL.map(Objective::name)).try_map(|name| name.parse())
}

/// Reads the value of a `--time-limit` flag.
pub fn parse_time_limit(seconds: &str) -> Result<std::time::Duration> {
    Limits::time_from(seconds.parse().context("give a number of seconds")?)
}

//! Reading the values of flags that several subcommands have.

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::model::{Limits, Measure, Objective};
use crate::output::document::Format;

/// Gives clap the names of a lower layer's enum, each with its other spellings.
macro_rules! choices {
    ($type:ty: $($variant:ident = $name:literal $(| $alias:literal)*),+) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self { $(Self::$variant => PossibleValue::new($name)$(.alias($alias))*),+ })
            }
        }
    };
}

choices!(Objective: Max = "max", Min = "min");
choices!(Measure: Geometric = "geometric", Sum = "sum", Relative = "relative", Rank = "rank");
choices!(Format: Terminal = "terminal" | "text", Markdown = "markdown" | "md", Json = "json");

/// Reads the value of a `--time-limit` flag.
pub fn parse_time_limit(seconds: &str) -> Result<std::time::Duration> {
    Limits::time_from(seconds.parse().context("give a number of seconds")?)
}

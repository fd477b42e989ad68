//! The settings that the user wants tried first, and the setting of the defaults.

use std::path::Path;

use anyhow::{Context, Result, bail};
use treant_core::model::Variables;
use treant_core::text::quote;
use treant_harness::config;
use treant_harness::config::tune::{Parameter, Setting, Space, TuneConfig};
use treant_process::files;

/// `A=1 B='x y'`, as a shell and `--start` read it.
pub fn assignments(setting: &Setting) -> String {
    let assignment = |(name, value)| format!("{name}={}", quote([value]));
    setting.iter().map(assignment).collect::<Vec<_>>().join(" ")
}

/// Reads the value of a `--start` flag.
pub fn parse(text: &str) -> Result<Setting> {
    let mut setting = Setting::new();
    for word in shlex::split(text).context("a quote is not closed")? {
        let (name, value) = word.split_once('=').context("write it as 'NAME=VALUE NAME=VALUE'")?;
        setting.insert(name.into(), value.into());
    }
    Ok(setting)
}

/// The parameters to which the solver's own variables give a value.
pub fn defaults(space: &Space, variables: &Variables) -> Setting {
    let given = space.iter().filter_map(|(name, parameter)| {
        let value = variables.get(name)?;
        Some((name.clone(), parameter.spelled(value).unwrap_or(value.clone())))
    });
    given.collect()
}

/// The starts of the flags and then those of `tester.toml` in `root`, each with every parameter.
pub fn all(
    flags: &[Setting],
    tune: &TuneConfig,
    defaults: &Setting,
    root: &Path,
) -> Result<Vec<Setting>> {
    let mut starts = Vec::new();
    for start in flags {
        starts.push(complete(start, &tune.params, defaults).context("--start")?);
    }
    for start in &tune.start {
        let place = || {
            let text = files::read_text(&root.join(config::FILE), 1).unwrap_or_default();
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let before = text.bytes().take(start.span().start);
            format!("{}, line {}", config::FILE, before.filter(|&byte| byte == b'\n').count() + 1)
        };
        starts.push(complete(&start.get_ref().0, &tune.params, defaults).with_context(place)?);
    }
    Ok(starts)
}

/// A parameter that `start` leaves out has its default, or failing that its middle value.
fn complete(start: &Setting, space: &Space, defaults: &Setting) -> Result<Setting> {
    let mut setting = Setting::new();
    for (name, parameter) in space {
        let default = defaults.get(name).and_then(|value| parameter.spelled(value));
        setting.insert(name.clone(), default.unwrap_or_else(|| parameter.value_along(0.5)));
    }
    for (name, value) in start {
        let alike = || space.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let Some((name, parameter)) = space.get_key_value(name).or_else(alike) else {
            let known: Vec<&str> = space.keys().map(String::as_str).collect();
            bail!("`{name}` is not a parameter; they are {}", known.join(", "));
        };
        let value = parameter.spelled(value).with_context(|| match parameter {
            Parameter::Choice(values) => {
                format!("{name}={value} is not one of {}", values.join(", "))
            }
            Parameter::Range { low, high, is_whole, .. } => {
                let kind = if *is_whole { "whole number" } else { "number" };
                format!("{name}={value} is not a {kind} from {low} to {high}")
            }
        })?;
        setting.insert(name.clone(), value);
    }
    Ok(setting)
}

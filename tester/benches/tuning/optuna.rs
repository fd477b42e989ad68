//! Optuna's side: `optuna_side.py` asks for scores over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use treant_harness::config::tune::Setting;

use crate::problems::{Instance, SEEDS};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Run(Setting),
    Best(Setting),
}

/// For each instance, the true loss of the setting that Optuna returns at each budget.
pub fn losses(python: &str, instances: &[Instance], budgets: &[usize]) -> Result<Vec<Vec<f64>>> {
    let mut child = Command::new(python)
        .args(["-c", include_str!("optuna_side.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {python}"))?;
    let mut input = child.stdin.take().context("no pipe")?;
    let mut output = BufReader::new(child.stdout.take().context("no pipe")?).lines();
    let mut table = Vec::new();
    for instance in instances {
        let Instance { space, repeat, .. } = instance;
        writeln!(input, "{}", json!({ "space": space, "repeat": repeat, "budgets": budgets }))?;
        let mut losses = Vec::new();
        while losses.len() < budgets.len() {
            match serde_json::from_str(&output.next().context("Optuna ended early")??)? {
                Message::Run(setting) => {
                    let scores = (0..SEEDS).map(|seed| instance.run(&setting, seed));
                    writeln!(input, "{}", json!(scores.collect::<Vec<_>>()))?;
                }
                Message::Best(setting) => losses.push(instance.true_loss(&setting)),
            }
        }
        table.push(losses);
    }
    drop(input);
    child.wait()?;
    Ok(table)
}

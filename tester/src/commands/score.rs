//! `tester score`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use treant_harness::problem::ahc054::{read_answer, read_case};
use treant_tools::replay;

use super::{Exit, reply};

/// Replay a saved AHC054 answer and print its score
#[derive(clap::Args)]
#[command(after_help = "Example, after `tester run`:\n  tester score in/0000.txt out/0000.txt")]
pub struct Args {
    /// The case file
    #[arg(value_name = "IN")]
    case: PathBuf,
    /// The answer file
    #[arg(value_name = "OUT")]
    answer: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    match replay(&read_case(&args.case)?, &read_answer(&args.answer)?) {
        Ok(score) => {
            reply(&json!({ "score": score, "reason": null }), format!("Score = {score}\n"))?
        }
        Err(foul) => {
            let value = json!({ "score": 0, "reason": foul.to_string() });
            reply(&value, format!("{foul}\nScore = 0\n"))?;
        }
    }
    Ok(Exit::Success)
}

//! `tester target`

use std::path::PathBuf;

use anyhow::Result;
use treant_harness::problem::ahc054::read_case;

use super::{Exit, reply};

/// Print the 0-1 BFS target of an AHC054 case
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester target in/0000.txt")]
pub struct Args {
    /// The case file
    #[arg(value_name = "IN")]
    case: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let target = treant_tools::target(&read_case(&args.case)?);
    reply(&serde_json::json!({ "target": target }), format!("{target}\n"))?;
    Ok(Exit::Success)
}

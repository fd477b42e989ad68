//! The hidden subcommands, which the tester starts for itself.

use std::ffi::OsString;

use anyhow::Result;
use treant_harness::engine::remote::worker;
use treant_process::helpers;

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(name = helpers::SUBCOMMAND, hide = true)]
    Helper { word: OsString },
    #[command(name = worker::SUBCOMMAND, hide = true)]
    Worker {
        #[arg(long, default_value = "")]
        name: String,
        #[arg(long)]
        jobs: Option<usize>,
        #[arg(long, default_value = "")]
        solvers: String,
        #[arg(value_delimiter = ',')]
        chunk: Vec<String>,
    },
}

pub fn run(command: Command) -> Result<Exit> {
    let is_well = match command {
        Command::Helper { word } => helpers::serve(&word)?,
        Command::Worker { name, jobs, solvers, chunk } => {
            worker::serve(&name, jobs, &solvers, &chunk)?
        }
    };
    Ok(if is_well { Exit::Success } else { Exit::Failure })
}

//! The hidden subcommands, which the tester starts for itself.

use std::path::PathBuf;

use anyhow::Result;
use treant_harness::engine::remote::worker;
use treant_process::{guardian, stand_in, watch};

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(name = stand_in::SUBCOMMAND, hide = true)]
    StandIn { socket: PathBuf },
    #[command(name = guardian::SUBCOMMAND, hide = true)]
    Guardian,
    #[command(name = watch::SUBCOMMAND, hide = true)]
    Keeper,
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
        Command::StandIn { socket } => stand_in::serve(&socket)?,
        Command::Worker { name, jobs, solvers, chunk } => {
            worker::serve(&name, jobs, &solvers, &chunk)?
        }
        Command::Keeper => {
            watch::keep();
            true
        }
        Command::Guardian => {
            guardian::serve();
            true
        }
    };
    Ok(if is_well { Exit::Success } else { Exit::Failure })
}

//! `tester bundle`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, note, print};
use crate::{bundle, files};

/// Write a Rust solver, with its modules, data and path dependencies, as one file to submit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester bundle -o submission.rs && rustc -O submission.rs")]
pub struct Args {
    /// The solver's package [default: solver/ if there is one, else this folder]
    #[arg(value_name = "DIR")]
    package: Option<PathBuf>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let usual = Path::new(if Path::new("solver/Cargo.toml").exists() { "solver" } else { "." });
    let source = bundle::bundle(args.package.as_deref().unwrap_or(usual))?;
    match args.output {
        Some(path) => {
            files::replace(&path, source.as_bytes())?;
            note(format!("Wrote {} ({} KiB).", path.display(), source.len().div_ceil(1024)));
        }
        None => print(source)?,
    }
    Ok(Exit::Success)
}

//! `tester bundle`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use treant_bundle::BundleOptions;
use treant_harness::project::Project;
use treant_process::files;

use super::Exit;
use crate::output::{note, print, terminal};

/// Write a C++ or Rust solver as one file to submit, and check that the file works
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester bundle -o submission.cpp
  tester bundle main.cpp -I ~/library -o submission.cpp
  tester bundle --bin a -o submission.rs")]
pub struct Args {
    /// A .cpp or .rs file, or a package's folder [default: the solver of tester.toml]
    #[arg(value_name = "FILE|DIR")]
    source: Option<PathBuf>,
    /// The binary to take, where a Rust package has several
    #[arg(long = "bin", value_name = "NAME")]
    binary: Option<String>,
    /// Take the solver under [solvers.NAME] in tester.toml
    #[arg(long, value_name = "NAME", conflicts_with = "source")]
    solver: Option<String>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Look for C++ headers here, before the folders that the build names
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Cargo features to turn on, in place of those that the build names
    #[arg(short = 'F', long, value_name = "LIST")]
    features: Vec<String>,
    /// Leave cargo's default features off
    #[arg(long)]
    no_default_features: bool,
    /// The case to check the file on [default: the project's first seed]
    #[arg(long, value_name = "N", conflicts_with = "no_check")]
    seed: Option<u64>,
    /// Neither compile the file nor run it
    #[arg(long)]
    no_check: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let Args { source, binary, solver, folders, features, no_default_features, .. } = args;
    let options = BundleOptions { source, binary, solver, folders, features, no_default_features };
    let bundle = treant_bundle::bundle(&project, &options)?;
    if let Some(path) = &args.output {
        let shown = path.display();
        ensure!(!bundle.includes(path), "{shown} is part of the solver; give -o another name");
    }
    let compiled = (!args.no_check)
        .then(|| bundle.compile(&project.events))
        .transpose()
        .context("the bundle does not compile alone, and was not written (--no-check writes it)")?;
    match &args.output {
        Some(path) => {
            files::replace(path, bundle.text.as_bytes())?;
            let size = bundle.kib();
            note(format_args!("Wrote {} ({size} KiB) from {}.", path.display(), bundle.subject));
        }
        None => print(bundle.text)?,
    }
    if let Some(compiled) = compiled {
        note("It compiles alone.");
        compiled.play(&project, args.seed)?;
    }
    Ok(Exit::Success)
}

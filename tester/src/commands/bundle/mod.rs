//! `tester bundle`: the solver as the one file that a contest accepts, proved before it is written.

mod build;
mod choice;
mod cpp;
mod proof;
mod rust;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use treant_core::text::printable;
use treant_harness::config::{self, SolverConfig};
use treant_harness::project::Project;
use treant_process::{Scratch, files};

use self::build::Call;
use self::choice::Choice;
use self::proof::Compile;
use super::Exit;
use crate::output::{note, print, terminal, warn};

/// AtCoder's limit on a submission.
const MAX_KIB: usize = 512;
const MAX_FILE_MIB: u64 = 4;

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

/// A solver as one file.
struct Bundle {
    text: String,
    /// What it was made from, in words.
    subject: String,
    /// Every file that went into it.
    files: Vec<PathBuf>,
    warnings: Vec<Warning>,
    compiler: Box<dyn Compile>,
}

/// A way in which the submission may differ from the solver that was tested.
#[derive(Debug, thiserror::Error)]
enum Warning {
    #[error("{}: line {line}: `{}` was not found, and is left to the judge; -I adds a folder", file.display(), printable(name))]
    NoHeader { file: PathBuf, line: usize, name: String },
    #[error("the build defines {0}, and the judge will not")]
    LocalMacro(String),
    #[error("{0} has a build script, which the judge will not run")]
    BuildScript(String),
    #[error(
        "the file has the features of the build ({0}); if those are for local use, give --features ''"
    )]
    LocalFeatures(String),
    #[error("{file} gives the solver {0}, and the judge will not", file = config::FILE)]
    LocalSettings(String),
    #[error("`{0}!` tests a feature of its caller; the library's own calls get the solver's")]
    TwoFacedMacro(String),
    #[error("the file does not compile in the edition of 2024, which the judge uses: {0:#}")]
    OldEdition(anyhow::Error),
    #[error("the file was not run: {0:#}")]
    NotRun(anyhow::Error),
    #[error("the file is not accepted on seed {seed}: {failure}")]
    NotAccepted { seed: u64, failure: String },
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let solver = match &args.solver {
        Some(name) => Some(
            project
                .config
                .solvers
                .get(name)
                .with_context(|| format!("{} has no [solvers.{name}]", config::FILE))?,
        ),
        None => project.config.solver.as_ref(),
    };
    let Bundle { text, subject, files, warnings, compiler } = make(&args, solver)?;
    warnings.iter().chain(&solver.and_then(local_settings)).for_each(warn);
    let size = text.len().div_ceil(1024);
    ensure!(
        size < MAX_KIB,
        "the bundle takes {size} KiB, and a submission must stay under {MAX_KIB}"
    );
    if let Some(output) = args.output.as_ref().and_then(|path| path.canonicalize().ok()) {
        let is_source =
            files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == output));
        ensure!(!is_source, "{} is part of the solver; give -o another name", output.display());
    }

    let scratch = Scratch::new()?;
    let mut program = None;
    if !args.no_check {
        let mut warnings = Vec::new();
        let built = compiler.compile(&text, scratch.path(), &mut warnings);

        program = Some(built.context(
            "the bundle does not compile alone, and was not written (--no-check writes it)",
        )?);
        warnings.iter().for_each(warn);
    }
    match &args.output {
        Some(path) => {
            files::replace(path, text.as_bytes())?;
            note(format_args!("Wrote {} ({size} KiB) from {subject}.", path.display()));
        }
        None => print(text)?,
    }
    if let Some(program) = program {
        note("It compiles alone.");
        proof::play(&project, program, args.seed)?;
    }
    Ok(Exit::Success)
}

fn make(args: &Args, solver: Option<&SolverConfig>) -> Result<Bundle> {
    let calls = solver.map(Call::all_of).unwrap_or_default();
    let mut flags: Vec<String> =
        args.features.iter().map(|list| format!("--features={list}")).collect();
    flags.extend(args.no_default_features.then(|| "--no-default-features".into()));
    match choice::choose(args.source.as_deref(), args.binary.is_some(), &calls)? {
        Choice::Cpp(sources) => {
            ensure!(args.binary.is_none() && flags.is_empty(), "--bin and features are for Rust");
            cpp::bundle(&sources, &calls, &args.folders)
        }
        Choice::Rust(path) => {
            let features = Some(flags).filter(|flags| !flags.is_empty());
            rust::bundle(path.as_deref(), args.binary.as_deref(), features, &calls)
        }
    }
}

/// Tuned values are easily left in `[solver.env]`, where the judge cannot see them.
fn local_settings(solver: &SolverConfig) -> Option<Warning> {
    let mut settings: Vec<String> = solver.env.keys().cloned().collect();
    let [program, arguments @ ..] = &solver.run.0[..] else { return None };
    if program.contains('/') && !files::is_system_program(program.as_ref()) {
        settings.extend(arguments.iter().map(|word| format!("`{word}`")));
    }
    (!settings.is_empty()).then(|| Warning::LocalSettings(settings.join(", ")))
}

/// A source file, with every line ended by a line feed.
fn read_source(path: &Path) -> Result<String> {
    Ok(files::read_text(path, MAX_FILE_MIB)?.replace("\r\n", "\n").replace('\r', "\n"))
}

//! Proving a bundle: building it with nothing beside it, and running it on a case.

use std::path::{Path, PathBuf};

use anyhow::Result;
use treant_core::text::log_tail;
use treant_harness::config;
use treant_harness::problem::Attempt;
use treant_harness::project::Project;
use treant_process::{Launch, Scratch, Supervisor, Task, interrupt};

use super::Warning;
use crate::output::{note, warn};

pub trait Compile {
    /// Builds `text` in the empty `folder`, and returns the program.
    fn compile(&self, text: &str, folder: &Path, warnings: &mut Vec<Warning>) -> Result<PathBuf>;
}

/// Runs a compiler. The lines that explain a failure are in the error.
pub fn build(launch: &Launch) -> Result<()> {
    let name = launch.program.file_name().unwrap_or_default().display();
    // A first build of a package's dependencies can take minutes.
    let show = |line: &str| {
        if line.trim_start().starts_with("Compiling ") {
            note(line);
        }
    };
    Task::new(launch).show(&show).succeed(format_args!("{name} failed")).map(drop)
}

/// Runs `program` on one case, if a problem is set up, and says how that went.
pub fn play(project: &Project, program: PathBuf, seed: Option<u64>) -> Result<()> {
    if seed.is_none() && !project.root.join(config::FILE).exists() {
        return Ok(());
    }
    let first =
        project.config.run.seeds.as_ref().and_then(|seeds| seeds.as_slice().first().copied());
    let seed = seed.or(first).unwrap_or(0);
    let attempt = attempt(project, program, seed);
    interrupt::check()?;
    match attempt {
        Ok(Attempt { outcome: Ok(score), ending, .. }) => {
            let millis = ending.wall.as_millis();
            note(format_args!("It is accepted on seed {seed}: score {score}, {millis} ms."));
        }
        Ok(Attempt { outcome: Err(failure), ending, .. }) => {
            let failure =
                format!("{}, {}{}", failure.verdict, failure.reason, log_tail(&ending.stderr));
            warn(Warning::NotAccepted { seed, failure });
        }
        Err(error) => warn(Warning::NotRun(error)),
    }
    Ok(())
}

fn attempt(project: &Project, program: PathBuf, seed: u64) -> Result<Attempt> {
    let problem = project.problem(&project.in_dir())?;
    let cases = problem.prepare(&[seed])?;
    // At the judge there are no files to read.
    let empty = Scratch::new()?;
    let launch = Launch { program, folder: Some(empty.path().into()), ..Launch::default() };
    problem.attempt(&cases[0], &launch, project.limits(), &Supervisor::start())
}

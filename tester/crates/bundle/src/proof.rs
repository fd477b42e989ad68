//! Proving a bundle: building it with nothing beside it, and running it on a case.

use std::path::{Path, PathBuf};

use anyhow::Result;
use treant_core::text::log_tail;
use treant_harness::config;
use treant_harness::events::Events;
use treant_harness::problem::Attempt;
use treant_harness::project::Project;
use treant_process::{Launch, Scratch, Supervisor, Task, interrupt};

use crate::Bundle;

pub trait Compile {
    /// Builds `text` in the empty `folder`, and returns the program.
    fn compile(&self, text: &str, folder: &Path, events: &Events) -> Result<PathBuf>;
}

pub struct CompiledBundle {
    program: PathBuf,
    _folder: Scratch,
}

/// Runs a compiler. The lines that explain a failure are in the error.
pub fn build(launch: &Launch, events: &Events) -> Result<()> {
    let name = launch.program.file_name().unwrap_or_default().display();
    // A first build of a package's dependencies can take minutes.
    let show = |line: &str| {
        if line.trim_start().starts_with("Compiling ") {
            events.build_output(line);
        }
    };
    Task::new(launch).show(&show).succeed(format_args!("{name} failed")).map(drop)
}

impl Bundle {
    /// Builds it as the judge would.
    pub fn compile(&self, events: &Events) -> Result<CompiledBundle> {
        let folder = Scratch::new()?;
        let program = self.compiler.compile(&self.text, folder.path(), events)?;
        Ok(CompiledBundle { program, _folder: folder })
    }
}

impl CompiledBundle {
    /// Runs it on one case, if a problem is set up. A case that fails is only warned of.
    pub fn play(&self, project: &Project, seed: Option<u64>) -> Result<()> {
        if seed.is_none() && !project.root.join(config::FILE).exists() {
            return Ok(());
        }
        let seed = seed.unwrap_or(project.config.run.first_seed());
        let attempt = self.attempt(project, seed);
        interrupt::check()?;
        match attempt {
            Ok(Attempt { outcome: Ok(score), ending, .. }) => project.events.note(format!(
                "It is accepted on seed {seed}: score {score}, {} ms.",
                ending.wall.as_millis()
            )),
            Ok(Attempt { outcome: Err(failure), ending, .. }) => project.events.warn(format!(
                "the file is not accepted on seed {seed}: {}, {}{}",
                failure.verdict,
                failure.reason,
                log_tail(&ending.stderr)
            )),
            Err(error) => project.events.warn(format!("the file was not run: {error:#}")),
        }
        Ok(())
    }

    fn attempt(&self, project: &Project, seed: u64) -> Result<Attempt> {
        let problem = project.problem(&project.in_dir())?;
        let cases = problem.prepare(&[seed])?;
        // At the judge there are no files to read.
        let empty = Scratch::new()?;
        let folder = Some(empty.path().into());
        let launch = Launch { program: self.program.clone(), folder, ..Launch::default() };
        problem.attempt(&cases[0], &launch, project.limits(), &Supervisor::start())
    }
}

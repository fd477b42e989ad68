//! Running a solver's build, and finding the program that it made.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::Message;

use super::Notice;
use super::compilation::Compilation;
pub use crate::process::Failed as BuildFailed;
use crate::process::{Task, build_launch};
use crate::util::files;
use crate::util::text::quote;

pub struct Builder {
    pub folder: PathBuf,
    /// For what is known of earlier builds. A folder that is used once needs none.
    pub cache: Option<PathBuf>,
    /// `--no-build`
    pub is_skipped: bool,
}

impl Builder {
    /// Keeps other testers from building here until the result has been copied.
    pub fn lock(&self, steps: &[Vec<String>]) -> Option<File> {
        let cache = self.cache.as_ref().filter(|_| !steps.is_empty())?;
        File::create(cache.join("lock")).ok().filter(|file| file.lock().is_ok())
    }

    /// Runs `steps`, and returns the path to run for `program`. That is the one that cargo has just
    /// built, where a workspace or a setting sends it elsewhere than `program` says.
    pub fn build(
        &self,
        steps: &[Vec<String>],
        program: String,
        notify: Option<fn(Notice)>,
    ) -> Result<String> {
        let key = files::short_hash(&serde_json::to_vec(&(steps, &program))?);
        let memo = self.cache.as_ref().map(|cache| cache.join(format!("{key}.program")));
        if self.is_skipped {
            return Ok(memo.and_then(|memo| fs::read_to_string(memo).ok()).unwrap_or(program));
        }
        let mut built = Vec::new();
        for step in steps {
            // Only the last step's programs count, since a later one may move or replace them.
            built = self.run(step, notify)?;
        }
        let named = Path::new(&program);
        let is_cargos = named
            .iter()
            .any(|part| ["target", "release", "debug"].iter().any(|name| part == *name));
        let fresh = built
            .into_iter()
            .find(|path| is_cargos && Path::new(path).file_name() == named.file_name());
        if let (Some(memo), Some(fresh)) = (memo, &fresh) {
            files::replace_quickly(&memo, fresh.as_bytes())?;
        }
        Ok(fresh.unwrap_or(program))
    }

    /// Returns the programs that the step is known to have made.
    fn run(&self, step: &[String], notify: Option<fn(Notice)>) -> Result<Vec<String>> {
        let compilation =
            self.cache.as_ref().and_then(|cache| Compilation::of(step, &self.folder, cache));
        if compilation.as_ref().is_some_and(Compilation::is_up_to_date) {
            return Ok(Vec::new());
        }
        let mut launch = build_launch(step, &self.folder);
        launch.args.extend(compilation.iter().flat_map(Compilation::flags));
        let is_cargo = is_cargo_build(step);
        launch.args.extend(is_cargo.then(|| "--message-format=json-render-diagnostics".into()));
        let show =
            |line: &str| notify.iter().for_each(|notify| notify(Notice::BuildOutput(line.into())));
        let task = Task::new(&launch).show(&show);
        let task = if is_cargo { task.show_only_stderr() } else { task };
        let ending = task.succeed(format_args!("the build `{}` failed", quote(step)))?;
        compilation.map(Compilation::remember);
        let executable = |message| match message {
            Ok(Message::CompilerArtifact(artifact)) => artifact.executable.map(String::from),
            _ => None,
        };
        Ok(Message::parse_stream(&ending.stdout[..]).filter_map(executable).collect())
    }
}

fn is_cargo_build(step: &[String]) -> bool {
    let subcommand = step[1..].iter().find(|word| !word.starts_with(['+', '-']));
    Path::new(&step[0]).ends_with("cargo")
        && subcommand.is_some_and(|word| word == "build" || word == "b")
        && !step.iter().any(|word| word.starts_with("--message-format"))
}

//! Following a build through shell scripts and make, to the calls of its compilers.

use std::path::{Path, PathBuf};

use treant_harness::config::SolverConfig;
use treant_harness::language::Invocation;
use treant_process::{Launch, Task, files};

/// The calls that build `solver`, and last the one that runs it.
pub fn calls_of(solver: &SolverConfig) -> Vec<Invocation> {
    let mut calls = Vec::new();
    for step in solver.build.iter() {
        match script_of(&step.0) {
            Some((folder, script)) => calls.extend(calls_in(&script, folder)),
            None => calls.push(Invocation::new(&step.0)),
        }
    }
    calls.push(Invocation::new(&solver.run.0));
    calls
}

/// The shell commands that a step of the build stands for, and the folder in which they start.
fn script_of(words: &[String]) -> Option<(PathBuf, String)> {
    let is_shell = ["sh", "bash", "zsh"].iter().any(|name| Path::new(&words[0]).ends_with(name));
    let mut folder = PathBuf::new();
    let script = match words {
        [_, flag, script, ..] if is_shell && flag == "-c" => script.clone(),
        [_, file, ..] if is_shell => files::read_text(file.as_ref(), 1).ok()?,
        [file, ..] if file.to_lowercase().ends_with(".sh") => {
            files::read_text(file.as_ref(), 1).ok()?
        }
        [make, arguments @ ..] if make == "make" => {
            folder.extend(Invocation::new(words).values(&["-C"]));
            let mut launch = Launch { program: make.into(), ..Launch::default() };
            launch.args.extend(["--dry-run", "--always-make"].map(Into::into));
            launch.args.extend(arguments.iter().map(Into::into));
            files::decode(Task::new(&launch).run().ok()?.stdout)
        }
        _ => return None,
    };
    Some((folder, script))
}

/// Only `cd` is followed: a variable stays as it is written.
fn calls_in(script: &str, mut folder: PathBuf) -> Vec<Invocation> {
    let mut calls = Vec::new();
    let script = script.replace("\\\n", " ").replace(';', " ; ").replace("&&", " ; ");
    for line in script.lines().filter_map(shlex::split) {
        for words in line.split(|word| word == ";" || word == "||") {
            match words {
                [] => {}
                [cd, path] if cd == "cd" && !path.contains('$') => folder.push(path),
                _ => calls.push(Invocation { folder: folder.clone(), words: words.into() }),
            }
        }
    }
    calls
}

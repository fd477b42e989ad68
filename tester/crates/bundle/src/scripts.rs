//! Following a build through shell scripts and make, to the calls of its compilers.

use std::path::{Path, PathBuf};

use treant_core::text::quote;
use treant_harness::language::Invocation;
use treant_harness::solver::fill;
use treant_process::{Launch, Task, files};

use crate::origin::SolverCommands;
use crate::source::pattern;

/// The calls that build `solver` in `folder`, with its values, and last the one that runs it.
pub fn calls_of(solver: &SolverCommands, folder: &Path) -> Vec<Invocation> {
    let call = |words: &[String]| Invocation {
        folder: folder.into(),
        words: words.iter().map(|word| fill(word, &solver.env)).collect(),
    };
    let mut calls = Vec::new();
    for step in solver.build.iter().map(|step| call(step)) {
        match script_of(&step) {
            Some((folder, script)) => calls.extend(calls_in(&script, folder)),
            None => calls.push(step),
        }
    }
    calls.extend((!solver.run.is_empty()).then(|| call(&solver.run)));
    calls
}

/// The shell commands that a step of the build stands for, and the folder in which they start.
fn script_of(step: &Invocation) -> Option<(PathBuf, String)> {
    let is_shell = ["sh", "bash", "zsh"].iter().any(|name| step.is_of(name));
    let mut folder = step.folder.clone();
    let read = |file: &str, arguments: &[String]| {
        Some(with_arguments(&files::read_text(&step.folder.join(file), 1).ok()?, arguments))
    };
    let script = match &step.words[..] {
        [_, flag, script, ..] if is_shell && flag == "-c" => script.clone(),
        [_, file, arguments @ ..] if is_shell => read(file, arguments)?,
        [file, arguments @ ..] if file.to_lowercase().ends_with(".sh") => read(file, arguments)?,
        [make, arguments @ ..] if make == "make" => {
            let mut launch = Launch { program: make.into(), ..Launch::default() };
            launch.folder = Some(folder.join("."));
            launch.args.extend(["--dry-run", "--always-make"].map(Into::into));
            launch.args.extend(arguments.iter().map(Into::into));
            folder.extend(step.values(&["-C"]));
            files::decode(Task::new(&launch).run().ok()?.stdout)
        }
        _ => return None,
    };
    Some((folder, script))
}

/// `script` with its arguments in place of `$1` and `"$@"`.
fn with_arguments(script: &str, arguments: &[String]) -> String {
    let script = script.replace("\"$@\"", &quote(arguments)).replace("$@", &quote(arguments));
    let value = |found: &regex_lite::Captures| {
        let number = found[0].chars().find_map(|digit| digit.to_digit(10)).unwrap_or(1);
        arguments.get(number as usize - 1).map_or(found[0].to_string(), String::clone)
    };
    pattern(r"\$[1-9]|\$\{[1-9](:?-[^}]*)?\}").replace_all(&script, value).into_owned()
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

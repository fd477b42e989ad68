//! What the project's build commands say about the solver's source.

use std::path::{Path, PathBuf};

use treant_harness::config::SolverConfig;
use treant_process::{Launch, Task, files};

/// One call of a compiler or a build tool.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// Where it runs.
    pub folder: PathBuf,
    pub words: Vec<String>,
}

impl Call {
    /// The calls that build `solver`, and last the one that runs it.
    pub fn all_of(solver: &SolverConfig) -> Vec<Call> {
        let mut calls = Vec::new();
        for step in solver.build.iter() {
            match script_of(&step.0) {
                Some((folder, script)) => calls.extend(calls_in(&script, folder)),
                None => calls.push(Call { folder: PathBuf::new(), words: step.0.clone() }),
            }
        }
        calls.push(Call { folder: PathBuf::new(), words: solver.run.0.clone() });
        calls
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The values of a flag that has these spellings: `-I x`, `-Ix`, `--bin x` or `--bin=x`.
    pub fn values(&self, spellings: &[&str]) -> Vec<&str> {
        let mut values = Vec::new();
        for (place, word) in self.words.iter().enumerate() {
            for flag in spellings {
                values.extend(match word.strip_prefix(flag) {
                    Some("") => self.words.get(place + 1).map(String::as_str),
                    Some(rest) if flag.starts_with("--") => rest.strip_prefix('='),
                    rest => rest,
                });
            }
        }
        values
    }

    pub fn value(&self, spellings: &[&str]) -> Option<String> {
        self.values(spellings).pop().map(String::from)
    }

    /// As [`Call::values`], for flags that name files or folders.
    pub fn paths(&self, spellings: &[&str]) -> Vec<PathBuf> {
        self.values(spellings).iter().map(|path| self.folder.join(path)).collect()
    }

    /// The files of these kinds that it reads.
    pub fn files(&self, extensions: &[&str]) -> Vec<PathBuf> {
        let mut read = Vec::new();
        for pair in self.words.windows(2) {
            let path = self.folder.join(&pair[1]);
            if has_extension(&path, extensions) && !["-o", "-include"].contains(&pair[0].as_str()) {
                read.push(path);
            }
        }
        read
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

/// The shell commands that a step of the build stands for, and the folder in which they start.
fn script_of(words: &[String]) -> Option<(PathBuf, String)> {
    let is_shell = ["sh", "bash", "zsh"].iter().any(|name| Path::new(&words[0]).ends_with(name));
    let mut folder = PathBuf::new();
    let script = match words {
        [_, flag, script, ..] if is_shell && flag == "-c" => script.clone(),
        [_, file, ..] if is_shell => files::read_text(file.as_ref(), 1).ok()?,
        [file, ..] if has_extension(file.as_ref(), &["sh"]) => {
            files::read_text(file.as_ref(), 1).ok()?
        }
        [make, arguments @ ..] if make == "make" => {
            folder.extend(Call { folder: PathBuf::new(), words: words.into() }.values(&["-C"]));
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
fn calls_in(script: &str, mut folder: PathBuf) -> Vec<Call> {
    let mut calls = Vec::new();
    let script = script.replace("\\\n", " ").replace(';', " ; ").replace("&&", " ; ");
    for line in script.lines().filter_map(shlex::split) {
        for words in line.split(|word| word == ";" || word == "||") {
            match words {
                [] => {}
                [cd, path] if cd == "cd" && !path.contains('$') => folder.push(path),
                _ => calls.push(Call { folder: folder.clone(), words: words.into() }),
            }
        }
    }
    calls
}

//! What the project's build commands say about the solver's source.

use std::path::{Path, PathBuf};

use crate::config::SolverConfig;

/// One call of a compiler or a build tool.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// Where it runs.
    pub folder: PathBuf,
    pub words: Vec<String>,
}

impl Call {
    /// The calls that build and run `solver`, with those in `sh -c '…'` taken apart.
    pub fn all_of(solver: &SolverConfig) -> Vec<Call> {
        let mut calls = Vec::new();
        for step in solver.build.iter().chain([&solver.run]) {
            let mut words = step.0.clone();
            if let [shell, flag, script, ..] = &step.0[..]
                && shell.ends_with("sh")
                && flag == "-c"
            {
                let script = script.replace([';', '\n'], " ; ").replace("&&", " ; ");
                words = shlex::split(&script).unwrap_or_default();
            }
            let mut folder = PathBuf::new();
            for words in words.split(|word| word == ";" || word == "||") {
                match words {
                    [] => {}
                    [cd, path] if cd == "cd" => folder.push(path),
                    _ => calls.push(Call { folder: folder.clone(), words: words.into() }),
                }
            }
        }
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
        let mut files = Vec::new();
        for pair in self.words.windows(2) {
            let path = self.folder.join(&pair[1]);
            if has_extension(&path, extensions) && !["-o", "-include"].contains(&pair[0].as_str()) {
                files.push(path);
            }
        }
        files
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

//! One step of a pahcer project, as a command that runs from the project's folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use treant_core::text::quote;

use crate::paths::{self, words};

/// Flags of `cargo run` that take a value.
const VALUED: [&str; 8] = [
    "--bin",
    "--manifest-path",
    "--package",
    "-p",
    "--features",
    "-F",
    "--profile",
    "--target-dir",
];

/// A step as pahcer writes it. Only its words, and not its streams, start from `current_dir`.
#[derive(Clone, Deserialize)]
pub struct Step {
    pub program: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    current_dir: PathBuf,
    pub stdin: Option<PathBuf>,
    pub stdout: Option<PathBuf>,
}

/// What a `cargo run` step names.
pub struct CargoRun {
    pub package: PathBuf,
    pub binary: Option<String>,
    /// The flags that say what to build, beyond the above.
    pub flags: Vec<String>,
    pub args: Vec<String>,
}

impl Step {
    /// The step as it was written, for messages.
    pub fn shown(&self) -> String {
        quote([&self.program].into_iter().chain(&self.args))
    }

    /// The folder that it runs in.
    pub fn folder(&self) -> PathBuf {
        paths::tidy(&self.current_dir)
    }

    pub fn cargo_run(&self) -> Option<CargoRun> {
        let mut words = self.args.iter().skip_while(|word| word.starts_with(['+', '-'])).peekable();
        words.next().filter(|word| self.program == "cargo" && ["run", "r"].contains(&&***word))?;
        let (mut package, mut binary, mut flags) = (self.folder(), None, Vec::new());
        while let Some(word) =
            words.next_if(|word| word.starts_with('-')).filter(|word| *word != "--")
        {
            let (flag, value) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None if VALUED.contains(&word.as_str()) => {
                    (&**word, words.next().map(String::as_str))
                }
                None => (&**word, None),
            };
            match (flag, value) {
                ("--bin", name) => binary = name.map(String::from),
                ("--manifest-path", Some(path)) => {
                    package = paths::tidy(&package.join(path).join(".."))
                }
                ("--release" | "-r" | "--profile" | "--target-dir", _) => {}
                _ => flags.extend([flag].into_iter().chain(value).map(String::from)),
            }
        }
        Some(CargoRun {
            package,
            binary,
            flags,
            args: words.map(|word| self.rebase(word)).collect(),
        })
    }

    /// The program and its arguments, with no `cargo run` between.
    pub fn direct(&self) -> Vec<String> {
        if let Some(CargoRun { package, binary: Some(binary), args, .. }) = self.cargo_run() {
            let program = paths::program(&package.join("target/release").join(binary));
            return [vec![program], args].concat();
        }
        [&self.program].into_iter().chain(&self.args).map(|word| self.rebase(word)).collect()
    }

    /// The words that are no flags, as paths from the project's folder.
    pub fn operands(&self) -> Vec<PathBuf> {
        let operands = self.args.iter().filter(|word| !word.starts_with('-'));
        operands.map(|word| paths::tidy(&self.current_dir.join(word))).collect()
    }

    /// The step that its last `count` words spell, as a judge starts them.
    pub fn inner(&self, count: usize) -> Option<Self> {
        let mut words = self.args.iter().skip(self.args.len().checked_sub(count)?).cloned();
        let (program, current_dir) = (words.next()?, self.current_dir.clone());
        Some(Self { program, args: words.collect(), current_dir, stdin: None, stdout: None })
    }

    /// The step with another program, and one more flag.
    pub fn as_program(&self, program: &str, flag: &str) -> Self {
        Self {
            program: program.into(),
            args: [&words([flag])[..], &self.args].concat(),
            ..self.clone()
        }
    }

    /// A compile step's command.
    pub fn compile(&self) -> Vec<String> {
        let folder = self.folder();
        let mut written = [vec![self.program.clone()], self.args.clone()].concat();
        if folder == Path::new(".") {
            return written;
        }
        match self.program.as_str() {
            "make" => written.extend(words(["-C", &paths::word(&folder)])),
            "go" => _ = written.splice(1..1, words(["-C", &paths::word(&folder)])),
            "cargo" => {
                for place in 1..written.len() {
                    if ["--target-dir", "--manifest-path"].contains(&written[place - 1].as_str()) {
                        written[place] = paths::word(&folder.join(&written[place]));
                    }
                }
                if !written.contains(&"--manifest-path".into()) {
                    written.extend(words([
                        "--manifest-path",
                        &paths::word(&folder.join("Cargo.toml")),
                    ]));
                }
            }
            _ => {
                let script = r#"cd "$0" && exec "$@""#;
                written.splice(0..0, words(["sh", "-c", script, &paths::program(&folder)]));
            }
        }
        written
    }

    /// `word` from the project's folder, if it is a path.
    fn rebase(&self, word: &str) -> String {
        let path = self.current_dir.join(word);
        let is_path = word.contains('/') && !word.starts_with('-') && !word.contains('=');
        if is_path || (word.contains("{SEED") && word.contains('.')) || path.is_file() {
            paths::program(&path)
        } else {
            word.into()
        }
    }
}

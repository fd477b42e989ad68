//! Files that a solver reaches by name. A copy would go unused, so they are watched instead.

use std::fs;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use crate::util::files::{self, is_executable};

pub const MAX_FILE_MIB: u64 = 2048;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];
/// Files that end so are code even without `chmod +x`.
const SCRIPT_EXTENSIONS: &[&str] = &["sh", "py", "rb", "pl", "php", "lua", "jl", "js", "jar"];

/// The modules that scripts import and the programs that shell scripts start, and theirs in turn.
pub struct Watched {
    /// The solver's working folder.
    base: PathBuf,
    /// Scripts that are copied, and so are free to change.
    copied: Vec<PathBuf>,
    files: Vec<File>,
}

struct File {
    path: PathBuf,
    hash: String,
    modified: Option<SystemTime>,
}

impl Watched {
    pub fn new(base: PathBuf) -> Self {
        Self { base, copied: Vec::new(), files: Vec::new() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path)
    }

    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.hash.as_str())
    }

    pub fn check_unchanged(&self) -> Result<()> {
        for file in &self.files {
            ensure!(
                modified(&file.path) == file.modified,
                "{}, which the solver loads, has changed during the run",
                file.path.display()
            );
        }
        Ok(())
    }

    /// Watches what a copied script names.
    pub fn follow_copy(&mut self, original: &Path, text: &str) -> Result<()> {
        self.copied.push(original.into());
        self.follow(original, text)
    }

    /// Watches the programs and scripts that shell commands name by a relative path.
    pub fn follow_commands(&mut self, text: &str) -> Result<()> {
        let lines = text.lines().filter_map(shlex::split).flatten();
        for word in lines {
            for name in word.split([';', '|', '&', '(', ')', '`']).map(Path::new) {
                let path = self.base.join(name);
                let is_script = SCRIPT_EXTENSIONS.iter().any(|end| has_extension(name, end));
                // A shell looks a bare word up in PATH, and never in this folder.
                let is_program = name.components().count() > 1 && is_executable(&path);
                if name.is_relative() && (is_script || is_program) {
                    self.add(path.components().collect())?;
                }
            }
        }
        Ok(())
    }

    fn follow(&mut self, script: &Path, text: &str) -> Result<()> {
        let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let mut words = interpreter.unwrap_or_default().split_whitespace();
        if has_extension(script, "sh") || words.any(|word| is_shell(Path::new(word))) {
            self.follow_commands(text)?;
        }
        self.follow_imports(script, text)
    }

    /// Watches the files of the same kind beside `script` that its import lines name.
    fn follow_imports(&mut self, script: &Path, text: &str) -> Result<()> {
        let Some(extension) = script.extension() else { return Ok(()) };
        let is_import = |line: &&str| {
            ["import ", "require", "source "].iter().any(|keyword| line.contains(keyword))
        };
        text.lines()
            .filter(is_import)
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|word| !word.is_empty())
            .try_for_each(|word| self.add(script.with_file_name(word).with_extension(extension)))
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        if !path.is_file() || self.paths().chain(&self.copied).any(|known| is_same(known, &path)) {
            return Ok(());
        }
        let modified = modified(&path);
        let bytes = files::read(&path, MAX_FILE_MIB)?;
        self.files.push(File { path: path.clone(), hash: files::short_hash(&bytes), modified });
        script_text(&bytes).map_or(Ok(()), |text| self.follow(&path, &text))
    }
}

/// The text of a file, unless it is a binary.
pub fn script_text(bytes: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(bytes))
}

pub fn is_shell(program: &Path) -> bool {
    program.file_name().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn is_same(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).ok() == fs::canonicalize(other).ok()
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|meta| meta.modified()).ok()
}

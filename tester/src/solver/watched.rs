//! Files that a solver reaches by name. A copy would go unused, so they are watched instead.

use std::collections::HashSet;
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
    /// The command, and each line of a script that may start a program.
    commands: String,
    /// Every word of the command and of the scripts.
    words: HashSet<String>,
}

struct File {
    path: PathBuf,
    hash: String,
    is_script: bool,
    modified: Option<SystemTime>,
}

impl Watched {
    pub fn new(base: PathBuf, command: &[String]) -> Self {
        let commands = command.join(" ");
        let words = words(&commands).map(String::from).collect();
        Self { base, copied: Vec::new(), files: Vec::new(), commands, words }
    }

    pub fn commands(&self) -> &str {
        &self.commands
    }

    pub fn has_binary(&self) -> bool {
        self.files.iter().any(|file| !file.is_script)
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

    /// Watches those of `modules` whose name, and whose folders' names, the scripts hold. Watching
    /// them all would stop a run for an edit to some other script.
    pub fn follow_packages(&mut self, mut modules: Vec<PathBuf>) -> Result<()> {
        loop {
            let named = Vec::from_iter(modules.extract_if(.., |path| self.is_named(path)));
            if named.is_empty() {
                return Ok(());
            }
            named.into_iter().try_for_each(|path| self.add(path))?;
        }
    }

    fn is_named(&self, module: &Path) -> bool {
        let homes = self.copied.iter().map(|script| files::folder_of(script)).chain([&*self.base]);
        let mut routes = homes.filter_map(|home| module.strip_prefix(home).ok());
        routes.any(|route| {
            let route = route.with_extension("");
            let mut names = route.iter().map(|name| name.to_string_lossy());
            names.all(|name| name == "__init__" || self.words.contains(&*name))
        })
    }

    fn follow(&mut self, script: &Path, text: &str) -> Result<()> {
        self.words.extend(words(text).map(String::from));
        let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let interpreter = interpreter.unwrap_or_default();
        self.commands.extend([" ", interpreter]);
        if has_extension(script, "sh")
            || interpreter.split_whitespace().any(|word| is_shell(Path::new(word)))
        {
            self.commands.extend([" ", text]);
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
            .flat_map(words)
            .try_for_each(|word| self.add(script.with_file_name(word).with_extension(extension)))
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        if !path.is_file() || self.paths().chain(&self.copied).any(|known| is_same(known, &path)) {
            return Ok(());
        }
        let modified = modified(&path);
        let bytes = files::read(&path, MAX_FILE_MIB)?;
        let text = script_text(&bytes);
        let hash = files::short_hash(&bytes);
        self.files.push(File { path: path.clone(), hash, is_script: text.is_some(), modified });
        text.map_or(Ok(()), |text| self.follow(&path, &text))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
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

//! Private copies of a solver's files, so that rebuilding it does not change a run.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::{TempDir, TempPath};

use super::watched::{MAX_FILE_MIB, Watched, is_shell, script_text};
use crate::process::{Launch, guardian};
use crate::util::files::{self, is_executable};

/// Programs that find their libraries from their own place, and so must not be moved.
const RUNTIMES: &[&str] = &[
    "python", "pypy", "uv", "node", "deno", "bun", "java", "ruby", "perl", "php", "lua", "julia",
    "dotnet", "mono", "cargo", "go", "env",
];

/// A command whose own files are copies: the program, or the script that a runtime is given.
pub struct Snapshot {
    pub launch: Launch,
    /// The words of the command, with each copied file's hash in place of its path, and then the
    /// hashes of the watched files.
    pub digest: String,
    pub watched: Watched,
    copies: Vec<PathBuf>,
    scripts: Vec<TempPath>,
    scratch: TempDir,
}

impl Snapshot {
    /// Fixes `command`, whose relative paths start from `folder`.
    pub fn take(command: &[String], folder: &Path, scratch: &Path) -> Result<Self> {
        let base = std::path::absolute(folder)?;
        let program = locate(&command[0], &base)?;
        let scratch = tempfile::tempdir_in(std::path::absolute(scratch)?)?;
        guardian::remove_later(scratch.path());
        let mut snapshot = Self {
            launch: Launch::default(),
            digest: String::new(),
            watched: Watched::new(base.clone()),
            copies: Vec::new(),
            scripts: Vec::new(),
            scratch,
        };

        let mut awaits_script = is_runtime(&program);
        snapshot.launch.program = if awaits_script {
            snapshot.note(&program.file_name().unwrap_or_default().to_string_lossy());
            program
        } else {
            snapshot.copy(&program)?
        };
        let has_shell = command.iter().any(|word| is_shell(Path::new(word)));
        for (before, word) in command.iter().zip(&command[1..]) {
            if has_shell && before == "-c" {
                snapshot.watched.follow_commands(word)?;
            }
            // After `sh -c` or `python -m` no script follows, and `time -o` names an output.
            awaits_script &= before != "-c" && before != "-m";
            let path = base.join(word);
            // Other files may be ones that the solver writes, so they stay where they are.
            let is_code =
                before != "-o" && path.is_file() && (awaits_script || is_executable(&path));
            let word = if is_code && !is_runtime(&path) {
                awaits_script = false;
                snapshot.copy(&path)?.into()
            } else {
                snapshot.note(word);
                word.into()
            };
            snapshot.launch.args.push(word);
        }
        snapshot.digest.extend(snapshot.watched.hashes());
        Ok(snapshot)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.copies.iter().chain(self.watched.paths()).cloned().collect()
    }

    fn note(&mut self, word: &str) {
        self.digest.extend([word, "\0"]);
    }

    fn copy(&mut self, original: &Path) -> Result<PathBuf> {
        let bytes = files::read(original, MAX_FILE_MIB)?;
        self.note(&files::short_hash(&bytes));
        let name = original.file_name().unwrap_or_default();
        let mut copy = self.scratch.path().join(self.launch.args.len().to_string()).join(name);
        if let Some(text) = script_text(&bytes) {
            let original = fs::canonicalize(original)?;
            self.watched.follow_copy(&original, &text)?;
            // A script finds its modules and data from its own path, so its copy lies beside it.
            let beside = tempfile::Builder::new()
                .prefix(".tester-")
                .suffix(name)
                .tempfile_in(files::folder_of(&original));
            if let Ok(file) = beside {
                copy = file.path().to_path_buf();
                guardian::remove_later(&copy);
                self.scripts.push(file.into_temp_path());
            }
        }
        let write = || {
            fs::create_dir_all(files::folder_of(&copy))?;
            fs::write(&copy, &bytes)?;
            fs::set_permissions(&copy, fs::Permissions::from_mode(0o700))
        };
        write().with_context(|| format!("cannot copy the solver to {}", copy.display()))?;
        self.copies.push(copy.clone());
        Ok(copy)
    }
}

fn locate(program: &str, base: &Path) -> Result<PathBuf> {
    if let Ok(path) = which::which_in(program, std::env::var_os("PATH"), base) {
        return Ok(path);
    }
    match base.join(program) {
        path if !path.is_file() => bail!("the solver `{program}` was not found"),
        path if is_executable(&path) => {
            bail!("the solver `{program}` is not on PATH; write `./{program}`")
        }
        _ => bail!(
            "the solver `{program}` is not executable; give it `chmod +x`, or put its interpreter first"
        ),
    }
}

fn is_runtime(program: &Path) -> bool {
    let name = program.file_name().and_then(OsStr::to_str).unwrap_or_default();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    RUNTIMES.contains(&name) || is_shell(program) || files::is_system_program(program)
}

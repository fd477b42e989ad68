//! Private copies of a solver's files, so that rebuilding it does not change a run.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use tempfile::{TempDir, TempPath};

use crate::files;
use crate::history::History;
use crate::process::{Launch, guardian};

const MAX_FILE_MIB: u64 = 2048;

/// Programs that find their libraries from their own place, and so must not be moved.
const RUNTIMES: &[&str] = &[
    "python", "pypy", "uv", "node", "deno", "bun", "java", "ruby", "perl", "php", "lua", "julia",
    "dotnet", "mono", "cargo", "go", "sh", "bash", "dash", "zsh", "env",
];

/// A command whose own files are copies: the program, or the script that a runtime is given.
pub struct Snapshot {
    pub launch: Launch,
    /// The words of the command, with each copied file's hash in place of its path.
    pub digest: String,
    /// Modules that a script loads by name, and when each was last changed.
    modules: Vec<(PathBuf, Option<SystemTime>)>,
    copies: Vec<PathBuf>,
    scripts: Vec<TempPath>,
    scratch: TempDir,
}

impl Snapshot {
    /// Fixes `command`, whose relative paths start from `folder` or the current one.
    pub fn take(command: &[String], folder: Option<&Path>, history: &History) -> Result<Self> {
        let base = std::path::absolute(folder.unwrap_or(Path::new(".")))?;
        let program = locate(&command[0], &base)?;
        let scratch = tempfile::tempdir_in(std::path::absolute(history.folder("scratch")?)?)?;
        guardian::remove_later(scratch.path());
        let launch = Launch { folder: folder.map(Path::to_path_buf), ..Launch::default() };
        let mut snapshot = Self {
            launch,
            digest: String::new(),
            modules: Vec::new(),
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
        for (before, word) in command.iter().zip(&command[1..]) {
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
        Ok(snapshot)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.copies.iter().chain(self.modules.iter().map(|(path, _)| path)).cloned().collect()
    }

    pub fn check_unchanged(&self) -> Result<()> {
        for (path, then) in &self.modules {
            ensure!(
                modified(path) == *then,
                "{}, which the solver loads, has changed during the run",
                path.display()
            );
        }
        Ok(())
    }

    fn note(&mut self, word: &str) {
        self.digest.extend([word, "\0"]);
    }

    fn copy(&mut self, original: &Path) -> Result<PathBuf> {
        let bytes = files::read(original, MAX_FILE_MIB)?;
        self.note(&files::short_hash(&bytes));
        let name = original.file_name().unwrap_or_default();
        let mut copy = self.scratch.path().join(self.launch.args.len().to_string()).join(name);
        if !bytes.contains(&0) {
            let original = fs::canonicalize(original)?;
            self.watch_modules(&original, &String::from_utf8_lossy(&bytes))?;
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

    /// Notes the files of the same kind beside `script` that its import lines name, and theirs.
    fn watch_modules(&mut self, script: &Path, text: &str) -> Result<()> {
        let Some(extension) = script.extension() else { return Ok(()) };
        let is_import = |line: &&str| {
            ["import ", "require", "source "].iter().any(|keyword| line.contains(keyword))
        };
        let words = text
            .lines()
            .filter(is_import)
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        for word in words.filter(|word| !word.is_empty()) {
            let module = script.with_file_name(word).with_extension(extension);
            if module != script
                && module.is_file()
                && !self.modules.iter().any(|(known, _)| *known == module)
            {
                self.modules.push((module.clone(), modified(&module)));
                let text = files::read_text(&module, MAX_FILE_MIB)?;
                self.note(&files::short_hash(text.as_bytes()));
                self.watch_modules(&module, &text)?;
            }
        }
        Ok(())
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
    RUNTIMES.contains(&name)
        || ["/bin", "/usr/bin"].iter().any(|folder| program.starts_with(folder))
}

fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|meta| meta.permissions().mode() & 0o111 != 0)
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|meta| meta.modified()).ok()
}

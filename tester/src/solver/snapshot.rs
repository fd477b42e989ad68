//! Private copies of a solver's files, so that rebuilding it does not change a run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::identity;
use super::watched::{MAX_FILE_MIB, Watched, is_shell, script_text};
use crate::process::{Launch, Scratch, warm_up};
use crate::store::source::Source;
use crate::util::files::{self, is_executable};

/// Programs that find their libraries from their own place, and so must not be moved.
const RUNTIMES: &[&str] = &[
    "python", "pypy", "uv", "node", "deno", "bun", "java", "ruby", "perl", "php", "lua", "julia",
    "dotnet", "mono", "cargo", "go", "env",
];

/// Each folder in this one holds a build of several files, as C# and Java make.
const BUILDS: &str = ".tester/build";

/// A command whose own files are copies: the program, or the script that a runtime is given.
pub struct Snapshot {
    pub launch: Launch,
    /// The words of the command, with each copied file's hash in place of its path, and then the
    /// hashes of the watched files.
    pub digest: String,
    /// The paths and hashes of any other code that a script may load.
    pub modules: String,
    pub watched: Watched,
    pub copies: Vec<FileCopy>,
    /// The solver's working folder.
    base: PathBuf,
    /// The copies of whole builds.
    folders: Vec<PathBuf>,
    scratch: Scratch,
}

pub struct FileCopy {
    /// The place in the command of the word that names it.
    pub word: usize,
    pub original: PathBuf,
    /// Its path in the project, if it works only from there.
    pub home: Option<PathBuf>,
    pub path: PathBuf,
    is_script: bool,
}

impl Snapshot {
    /// Freezes `command`, whose relative paths start from `folder`.
    pub fn take(command: &[String], folder: &Path, scratch: &Path) -> Result<Self> {
        let base = fs::canonicalize(folder)?;
        let program = locate(&command[0], &base)?;
        let mut snapshot = Self {
            launch: Launch { folder: Some(base.clone()), ..Launch::default() },
            digest: String::new(),
            modules: String::new(),
            watched: Watched::new(base.clone(), command),
            copies: Vec::new(),
            base: base.clone(),
            folders: Vec::new(),
            scratch: Scratch::within(scratch)?,
        };

        let mut awaits_script = is_runtime(&program);
        snapshot.launch.program = if awaits_script {
            snapshot.note(&program.file_name().unwrap_or_default().to_string_lossy());
            program
        } else {
            snapshot.copy(0, &program)?
        };
        let has_shell = command.iter().any(|word| is_shell(Path::new(word)));
        for (number, (before, word)) in (1..).zip(command.iter().zip(&command[1..])) {
            if has_shell && before == "-c" {
                snapshot.watched.follow_commands(word)?;
            }
            // After `sh -c` or `python -m` no script follows, and `time -o` names an output.
            awaits_script &= before != "-c" && before != "-m";
            let path = base.join(word);
            // Other files may be ones that the solver writes, so they stay where they are.
            let is_code =
                before != "-o" && path.is_file() && (awaits_script || is_executable(&path));
            let word = if is_code && !is_runtime(&path) || snapshot.build_of(&path).is_some() {
                awaits_script = false;
                snapshot.copy(number, &path)?.into()
            } else {
                snapshot.note(word);
                word.into()
            };
            snapshot.launch.args.push(word);
        }
        snapshot.digest.extend(snapshot.watched.hashes());
        if snapshot.copies.iter().any(|copy| is_executable(&copy.original)) {
            warm_up(&snapshot.launch);
        }
        Ok(snapshot)
    }

    /// Whether it runs source, which may load more source.
    pub fn is_interpreted(&self) -> bool {
        !self.endings().is_empty()
    }

    /// Whether it holds something that a compiler made.
    pub fn has_product(&self) -> bool {
        self.copies.iter().any(|copy| !copy.is_script) || self.watched.has_binary()
    }

    /// Counts the code that it may load as part of it, and watches the files that it names.
    pub fn add_modules(&mut self, source: Option<&Source>) -> Result<()> {
        let modules =
            source.map(|source| identity::modules(source, &self.endings())).unwrap_or_default();
        for file in modules.iter().filter(|file| !self.digest.contains(&file.hash)) {
            self.modules.extend([&*file.path, "\0", &file.hash]);
        }
        self.watched
            .follow_packages(modules.iter().map(|file| self.base.join(&file.path)).collect())
    }

    /// Restores the programs that a later build has replaced, so that the user keeps their own.
    pub fn put_back(&self) -> Result<()> {
        for copy in self.copies.iter().filter(|copy| !copy.is_script) {
            files::replace(&copy.original, &fs::read(&copy.path)?)?;
            files::make_executable(&copy.original)?;
        }
        Ok(())
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let copies = self.copies.iter().map(|copy| &copy.path);
        copies.chain(&self.folders).chain(self.watched.paths()).cloned().collect()
    }

    /// The path of a file from the solver's folder, if it lies within that.
    pub fn home_of(&self, path: &Path) -> Option<PathBuf> {
        let folder = fs::canonicalize(files::folder_of(path)).ok()?;
        Some(folder.strip_prefix(&self.base).ok()?.join(path.file_name()?))
    }

    fn endings(&self) -> BTreeSet<&'static str> {
        // A whole build holds all the code that its runtime loads.
        if self.folders.is_empty() {
            identity::endings(self.watched.commands())
        } else {
            BTreeSet::new()
        }
    }

    fn note(&mut self, word: &str) {
        self.digest.extend([word, "\0"]);
    }

    /// The build that `path` is, or is part of.
    fn build_of(&self, path: &Path) -> Option<PathBuf> {
        let builds = self.base.join(BUILDS);
        Some(builds.join(path.strip_prefix(&builds).ok()?.iter().next()?))
            .filter(|build| build.is_dir())
    }

    /// Returns what the word is to name instead.
    fn copy(&mut self, word: usize, original: &Path) -> Result<PathBuf> {
        let place = self.scratch.path().join(word.to_string());
        let Some(build) = self.build_of(original) else {
            return self.copy_file(
                word,
                original,
                place.join(original.file_name().unwrap_or_default()),
            );
        };
        let mut walk = ignore::WalkBuilder::new(&build);
        for entry in walk.standard_filters(false).sort_by_file_path(Path::cmp).build() {
            let original = entry?.into_path();
            if original.is_file() {
                let path = place.join(original.strip_prefix(&build)?);
                let bytes = files::read(&original, MAX_FILE_MIB)?;
                self.note(&files::short_hash(&bytes));
                write_program(&path, &bytes)?;
                let home = self.home_of(&original);
                self.copies.push(FileCopy { word, original, home, path, is_script: false });
            }
        }
        self.folders.push(place.clone());
        let inner = original.strip_prefix(&build)?;
        self.note(&inner.to_string_lossy());
        Ok(place.join(inner))
    }

    fn copy_file(&mut self, word: usize, original: &Path, mut path: PathBuf) -> Result<PathBuf> {
        let bytes = files::read(original, MAX_FILE_MIB)?;
        self.note(&files::short_hash(&bytes));
        let text = script_text(&bytes);
        if let Some(text) = &text {
            let original = fs::canonicalize(original)?;
            self.watched.follow_copy(&original, text)?;
            // A script finds its modules and data from its own path, so its copy lies beside it.
            let beside = tempfile::Builder::new()
                .prefix(".tester-")
                .suffix(path.file_name().unwrap_or_default())
                .tempfile_in(files::folder_of(&original));
            if let Ok(file) = beside {
                self.scratch.adopt(file.path())?;
                path = file.into_temp_path().keep()?;
            }
        }
        write_program(&path, &bytes)?;
        let is_script = text.is_some();
        let home = self.home_of(original).filter(|_| is_script);
        self.copies.push(FileCopy {
            word,
            original: original.into(),
            home,
            path: path.clone(),
            is_script,
        });
        Ok(path)
    }
}

fn write_program(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        fs::create_dir_all(files::folder_of(path))?;
        fs::write(path, bytes)?;
        files::make_executable(path)
    };
    write().with_context(|| format!("cannot copy the solver to {}", path.display()))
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

pub fn is_runtime(program: &Path) -> bool {
    RUNTIMES.contains(&identity::program_name(&program.to_string_lossy()))
        || is_shell(program)
        || files::is_system_program(program)
}

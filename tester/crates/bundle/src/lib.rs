//! A solver as the one file that a contest accepts.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod choice;
mod cpp;
mod proof;
mod rust;
mod scripts;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use treant_harness::config::{FILE, SolverConfig};
use treant_harness::events::Events;
use treant_harness::project::Project;
use treant_process::files;

use self::choice::SolverSource;
use self::proof::Compile;
pub use self::proof::CompiledBundle;

/// AtCoder's limit on a submission.
const MAX_KIB: usize = 512;
const MAX_FILE_MIB: u64 = 4;

/// What to bundle. Whatever is left empty comes from the project's solver and its build.
pub struct BundleOptions {
    /// A source file, or a package's folder.
    pub source: Option<PathBuf>,
    pub binary: Option<String>,
    /// The NAME of a `[solvers.NAME]`.
    pub solver: Option<String>,
    /// Searched for headers, before the folders that the build names.
    pub folders: Vec<PathBuf>,
    /// Lists of cargo features, in place of those that the build names.
    pub features: Vec<String>,
    pub no_default_features: bool,
}

/// A solver as one file.
pub struct Bundle {
    pub text: String,
    /// What it was made from, in words.
    pub subject: String,
    files: Vec<PathBuf>,
    compiler: Box<dyn Compile>,
}

impl Bundle {
    pub fn kib(&self) -> usize {
        self.text.len().div_ceil(1024)
    }

    /// Whether the file at `path` went into it.
    pub fn includes(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        self.files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == real))
    }
}

/// Makes the file, and warns of each way in which it may differ from the solver that was tested.
pub fn bundle(project: &Project, options: &BundleOptions) -> Result<Bundle> {
    let events = &project.events;
    let solver = project.config.solver_named(options.solver.as_deref())?;
    let calls = solver.map(scripts::calls_of).unwrap_or_default();
    let binary = options.binary.as_deref();
    let mut flags = Vec::from_iter(options.features.iter().map(|it| format!("--features={it}")));
    flags.extend(options.no_default_features.then(|| "--no-default-features".into()));
    let bundle = match choice::choose(options, &calls)? {
        SolverSource::Cpp(sources) => {
            ensure!(binary.is_none() && flags.is_empty(), "--bin and features are for Rust");
            cpp::bundle(&sources, &calls, &options.folders, events)?
        }
        SolverSource::Rust(path) => rust::bundle(path.as_deref(), binary, flags, &calls, events)?,
    };
    solver.inspect(|solver| warn_of_settings(solver, events));
    let size = bundle.kib();
    ensure!(
        size < MAX_KIB,
        "the bundle takes {size} KiB, and a submission must stay under {MAX_KIB}"
    );
    Ok(bundle)
}

/// Tuned values are easily left in `[solver.env]`, where the judge cannot see them.
fn warn_of_settings(solver: &SolverConfig, events: &Events) {
    let mut settings: Vec<String> = solver.env.keys().cloned().collect();
    let [program, arguments @ ..] = &solver.run.0[..] else { return };
    if program.contains('/') && !files::is_system_program(program.as_ref()) {
        settings.extend(arguments.iter().map(|word| format!("`{word}`")));
    }
    if !settings.is_empty() {
        let settings = settings.join(", ");
        events.warn(format!("{FILE} gives the solver {settings}, and the judge will not"));
    }
}

/// A source file, with every line ended by a line feed.
fn read_source(path: &Path) -> Result<String> {
    Ok(files::read_text(path, MAX_FILE_MIB)?.replace("\r\n", "\n").replace('\r', "\n"))
}

//! A solver as the one file that a contest accepts.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod choice;
mod cpp;
mod failures;
mod origin;
mod output;
mod proof;
mod python;
mod runs;
mod rust;
mod scripts;
mod source;
mod toolchain;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use treant_core::model::Variables;
use treant_harness::language::ATCODER;
use treant_harness::project::Project;
use treant_harness::solver::SolverChoice;
use treant_harness::store::history::StoredRun;

use self::choice::SolverSource;
pub use self::failures::FailedRun;
use self::origin::Origin;
pub use self::proof::{CompiledBundle, Outcome, Proof, Try};
use self::runs::MainFile;
pub use self::toolchain::Compiler;
use self::toolchain::Program;
use self::values::Values;

/// What to bundle. Whatever is left empty comes from the project's solver and its build.
pub struct BundleOptions {
    /// A source file, or a package's folder.
    pub source: Option<PathBuf>,
    pub binary: Option<String>,
    /// What `run --solver` takes.
    pub solver: Option<String>,
    /// The stored run whose solver is wanted.
    pub run: Option<String>,
    /// Searched for headers, before the folders that the build names.
    pub folders: Vec<PathBuf>,
    /// Lists of cargo features, in place of those that the build names.
    pub features: Vec<String>,
    pub no_default_features: bool,
    /// The macros and variables that are to stay out of the file.
    pub without: Vec<String>,
}

/// A solver as one file.
pub struct Bundle {
    pub text: String,
    /// What it was made from, in words.
    pub subject: String,
    /// The macros and variables that it holds.
    pub values: Variables,
    /// The run that was asked for, or else the largest that had its source and settings.
    pub run: Option<StoredRun>,
    /// The runs in which its solver failed a case.
    pub failures: Vec<FailedRun>,
    /// The solver that it should play as, if the project has settings.
    tested: Option<SolverChoice>,
    /// The project's files that it was made from, or that say how.
    sources: Vec<PathBuf>,
    code: Box<dyn JoinedCode>,
}

/// A solver's files, joined in the way of its language.
struct Joined {
    code: Box<dyn JoinedCode>,
    /// The main file comes first.
    files: Vec<PathBuf>,
    /// Files that its source names, and that were left out.
    unused: Vec<PathBuf>,
    /// What is said after the main file's name.
    remark: String,
}

trait JoinedCode {
    /// All of the code, to search for names.
    fn code(&self) -> &str;

    /// The file, which sets `variables` as it starts. If `is_lean`, with no comments but credits.
    fn text(&self, variables: &Variables, is_lean: bool) -> Result<String>;

    /// Builds `text` in the empty `folder`, as the judge would.
    fn compile(&self, text: &str, folder: &Path, project: &Project) -> Result<Program>;
}

impl Bundle {
    pub fn kib(&self) -> usize {
        self.text.len().div_ceil(1024)
    }

    pub fn check_size(&self) -> Result<()> {
        let limit = ATCODER.max_source_kib;
        ensure!(
            fits(&self.text),
            "the bundle takes {} KiB without its comments, and a submission must stay under {limit}",
            self.kib()
        );
        Ok(())
    }
}

fn fits(text: &str) -> bool {
    text.len() < ATCODER.max_source_kib << 10
}

/// Makes the file, and warns of each way in which it may differ from the solver that was tested.
pub fn bundle(project: &Project, options: &BundleOptions) -> Result<Bundle> {
    let events = &project.events;
    let origin = Origin::open(project, options)?;
    let calls = scripts::calls_of(&origin.commands, &origin.folder);
    let mut values = Values::new(&origin, &options.without, events);
    let mut flags = Vec::from_iter(options.features.iter().map(|it| format!("--features={it}")));
    flags.extend(options.no_default_features.then(|| "--no-default-features".into()));
    let source = choice::choose(options, &origin, &calls)?;
    let is_rust = matches!(source, SolverSource::Rust(_));
    ensure!(
        is_rust || options.binary.is_none() && flags.is_empty(),
        "--bin and features are for Rust"
    );
    let joined = match source {
        SolverSource::Cpp(sources) => {
            cpp::join(&sources, &calls, &options.folders, &origin, &mut values, events)?
        }
        SolverSource::Rust(path) => {
            let binary = options.binary.as_deref();
            rust::join(path.as_deref(), binary, flags, &calls, &mut values, events)?
        }
        SolverSource::Python(path) => python::join(&path, &calls, &origin, &mut values)?,
    };
    let Joined { code, files, unused, remark } = joined;
    origin.check_files(&files, events)?;

    let variables = values.variables_for(code.code());
    let mut text = code.text(&variables, false)?;
    if !fits(&text) {
        text = code.text(&variables, true)?;
        events.note("To make the file smaller, its comments are dropped, but for credits.");
    }
    let main = origin.in_project(&files[0]);
    let is_another = (options.source.is_some() || options.binary.is_some())
        && !choice::is_main(&files[0], &calls);
    let main_file = MainFile::new(&files[0], &origin, &calls)?;
    let runs = match &origin.run {
        Some(run) => {
            runs::check_source(project, run, &origin, &main_file)?;
            vec![run.clone()]
        }
        None => runs::equal_runs(project, &origin, &main_file, &files)?,
    };
    let mut sources = Vec::from_iter(files.iter().chain(&unused).map(|it| origin.in_project(it)));
    sources.extend(calls.iter().flat_map(output::inputs_of).map(|it| origin.in_project(&it)));
    Ok(Bundle {
        text,
        subject: format!("{}{remark}", main.display()),
        values: values.finish()?,
        failures: failures::failed_runs(project, &runs)?,
        run: runs.into_iter().next(),
        tested: origin.tested(project, options, is_another.then_some(&main)),
        sources,
        code,
    })
}

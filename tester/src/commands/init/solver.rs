//! Finding the solver's source, and how to build and run it.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Args;
use super::paths::{self, words};
use super::tools::Tools;
use crate::util::{cargo, files};

/// What solvers' files and binaries are usually called, the likeliest first.
const NAMES: [&str; 6] = ["main", "solver", "solution", "solve", "sol", "a"];
const MANIFEST: &str = "Cargo.toml";
const CPP: [&str; 3] = ["cpp", "cc", "cxx"];

/// How to build and run a solver.
#[derive(Default)]
pub struct Recipe {
    pub build: Vec<Vec<String>>,
    pub run: Vec<String>,
    /// What it is, for the user.
    pub description: String,
}

impl Recipe {
    /// The solver that the flags name, if they name one.
    pub fn chosen(args: &Args, tools: &Path) -> Result<Option<Self>> {
        if !args.command.is_empty() {
            return Ok(Some(Self::of_command(args.command.clone())));
        }
        let source =
            |path: &PathBuf| if path.is_dir() { path.join(MANIFEST) } else { path.clone() };
        args.solver.as_ref().map(|path| Self::of_source(&source(path), tools)).transpose()
    }

    /// The likeliest solver here: by its name, then the one changed last.
    pub fn find(tools: &Path) -> Result<Self> {
        let folders = [".", "src", "solver", "solution"].map(Path::new);
        let mut sources = Vec::new();
        for folder in folders.into_iter().filter(|&folder| folder != tools || folder == ".") {
            let has_package = [".", ".."].iter().any(|up| {
                let package = paths::tidy(&folder.join(up));
                package != Path::new("..") && package.join(MANIFEST).is_file()
            });
            let is_source = |path: &PathBuf| match paths::extension(path).as_str() {
                "toml" => {
                    path.ends_with(MANIFEST) && !matches!(cargo_binary(path, tools), Ok(None))
                }
                "rs" => !has_package,
                extension => extension == "py" || CPP.contains(&extension),
            };
            sources.extend(paths::entries(folder).into_iter().filter(is_source));
        }
        sources.sort_by_cached_key(|path| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let rank = if path.ends_with(MANIFEST) { 0 } else { rank(&stem) };
            (rank, Reverse(path.metadata().and_then(|meta| meta.modified()).ok()))
        });
        let Some((source, others)) = sources.split_first() else {
            bail!(
                "found no C++, Rust or Python solver here; name its source with --solver FILE, or its commands with `--build 'COMMAND' -- CMD`"
            );
        };
        let mut recipe = Self::of_source(source, tools)?;
        if let Some(other) = others.first() {
            let more = if others.len() > 1 { " and others" } else { "" };
            let guess = format!(" (guessed, over {}{more}; see --solver)", other.display());
            recipe.description.push_str(&guess);
        }
        Ok(recipe)
    }

    pub fn of_command(run: Vec<String>) -> Self {
        Self { build: Vec::new(), description: crate::util::text::quote(&run), run }
    }

    fn of_source(source: &Path, tools: &Path) -> Result<Self> {
        ensure!(source.is_file(), "--solver: there is no {}", source.display());
        let file = &paths::word(source);
        let compiled = |language, build| (language, vec![build], words(["./a.out"]));
        let (language, build, run) = match paths::extension(source).as_str() {
            "py" => ("Python", Vec::new(), words(["python3", file])),
            "rs" => compiled("Rust", words(["rustc", "--edition=2021", "-O", "-o", "a.out", file])),
            "toml" => return Self::of_package(source, None, tools),
            extension if CPP.contains(&extension) => {
                compiled("C++", words(["g++", "-std=c++20", "-O2", "-o", "a.out", file]))
            }
            _ => {
                bail!("{file} is not C++, Rust or Python; give `--build 'COMMAND' -- CMD` instead")
            }
        };
        Ok(Self { build, run, description: format!("{language}, {file}") })
    }

    /// A binary of a cargo package. Solvers are always built into the project's `target/`.
    pub fn of_package(manifest: &Path, binary: Option<String>, tools: &Path) -> Result<Self> {
        let binary = if binary.is_some() { binary } else { cargo_binary(manifest, tools)? };
        let binary = &binary.with_context(|| format!("{} has no solver", manifest.display()))?;
        let manifest = paths::word(manifest);
        let mut build = words(["cargo", "build", "--release", "--bin", binary]);
        if manifest != MANIFEST {
            build.extend(words(["--manifest-path", &manifest]));
        }
        let description = format!("Rust, the binary `{binary}` of {manifest}");
        Ok(Self { build: vec![build], run: vec![format!("target/release/{binary}")], description })
    }
}

fn rank(name: &str) -> usize {
    NAMES.iter().position(|&usual| usual == name).unwrap_or(NAMES.len())
}

/// The likeliest solver among the binaries of a package or workspace, the contest's own aside.
fn cargo_binary(manifest: &Path, tools: &Path) -> Result<Option<String>> {
    let packages = cargo::packages(manifest, &format!("cargo cannot read {}", manifest.display()))?;
    let mut binaries = Vec::new();
    for package in &packages {
        let is_contests = files::folder_of(package.manifest_path.as_ref()).canonicalize().ok()
            == tools.canonicalize().ok();
        for target in package.targets.iter().filter(|target| target.is_bin()) {
            let name = &target.name;
            if !(is_contests && Tools::is_usual(name)) {
                let is_default = package.default_run.as_ref() == Some(name);
                binaries.push((!is_default, *name != *package.name, rank(name), name));
            }
        }
    }
    Ok(binaries.into_iter().min().map(|(.., name)| name.clone()))
}

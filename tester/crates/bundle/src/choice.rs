//! Which source to bundle: the one that the user names, or else the one that the project builds.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use treant_harness::config;

use super::build::{Call, has_extension};
use super::cpp;

const OTHER_LANGUAGES: &[&str] = &["py", "java", "jar", "cs", "csproj", "dll", "go", "js", "rb"];

pub enum Choice {
    /// The files that are compiled together.
    Cpp(Vec<PathBuf>),
    /// A `.rs` file or a package's folder. `None` for what the project's cargo command builds.
    Rust(Option<PathBuf>),
}

/// The call among `calls` that builds the solver with cargo, and not the contest's tools.
pub fn cargo_call(calls: &[Call]) -> Option<&Call> {
    calls.iter().find(|call| {
        let is_cargo = call.words.iter().any(|word| Path::new(word).ends_with("cargo"));
        is_cargo && !manifest_of(call).ends_with("tools/Cargo.toml")
    })
}

pub fn manifest_of(call: &Call) -> PathBuf {
    call.paths(&["--manifest-path"]).pop().unwrap_or(call.folder.join("Cargo.toml"))
}

pub fn choose(named: Option<&Path>, names_binary: bool, calls: &[Call]) -> Result<Choice> {
    if let Some(path) = named {
        return of_path(path);
    }
    let sources = |extensions| {
        let mut sources = Vec::new();
        for source in calls.iter().flat_map(|call| call.files(extensions)) {
            if source.is_file() && !source.starts_with("tools") && !sources.contains(&source) {
                sources.push(source);
            }
        }
        Some(sources).filter(|sources| !sources.is_empty() && !names_binary)
    };
    if let Some(sources) = sources(cpp::EXTENSIONS) {
        return Ok(Choice::Cpp(sources));
    }
    if cargo_call(calls).is_some() {
        return Ok(Choice::Rust(None));
    }
    if let Some(mut sources) = sources(&["rs"]) {
        return Ok(Choice::Rust(sources.pop()));
    }
    let other = calls.last().and_then(|run| run.files(OTHER_LANGUAGES).pop());
    if let Some(other) = other.filter(|_| !names_binary) {
        bail!(
            "the solver of {} is {}; only C++ and Rust are bundled",
            config::FILE,
            other.display()
        );
    }
    of_path(Path::new(if Path::new("solver/Cargo.toml").exists() { "solver" } else { "." }))
}

fn of_path(path: &Path) -> Result<Choice> {
    if has_extension(path, cpp::EXTENSIONS) && !path.is_dir() {
        return Ok(Choice::Cpp(vec![path.into()]));
    }
    if has_extension(path, &["rs"]) || path.join("Cargo.toml").is_file() {
        return Ok(Choice::Rust(Some(path.into())));
    }
    let shown = path.display();
    ensure!(!path.is_file(), "{shown} is neither a .cpp nor a .rs file; only those are bundled");
    for usual in ["main.cpp", "Main.cpp", "src/main.cpp", "main.rs", "src/main.rs"] {
        if path.join(usual).is_file() {
            return of_path(&path.join(usual));
        }
    }
    bail!(
        "no Rust package to bundle in {shown}, and no main.cpp; name the solver's .cpp or .rs file"
    )
}

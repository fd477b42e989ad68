//! What makes two solvers the same.
//!
//! A compiled solver is its program. A script may load any code of its language, by names that only
//! running it would show, so all such code in the stored source is part of it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::model::SolverInfo;
use crate::store::source::{Source, SourceFile};
use crate::util::files;
use crate::util::text::quote;

/// The programs that run source, and how the names of its files end.
const LANGUAGES: &[(&[&str], &[&str])] = &[
    (&["python", "pypy", "uv"], &[".py", ".pyx"]),
    (&["node", "deno", "bun"], &[".js", ".mjs", ".cjs", ".ts"]),
    (&["ruby"], &[".rb"]),
    (&["perl"], &[".pl", ".pm"]),
    (&["php"], &[".php"]),
    (&["lua", "luajit"], &[".lua"]),
    (&["julia"], &[".jl"]),
    (&["java"], &[".java"]),
    (&["dotnet"], &[".cs", ".csproj"]),
    (&["cargo"], &[".rs", "Cargo.toml"]),
    (&["go"], &[".go", "go.mod"]),
];

/// A program's name, less its folder and its version.
pub fn program_name(word: &str) -> &str {
    let name = Path::new(word).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
}

/// How the files end that the programs named in `commands` may load.
pub fn endings(commands: &str) -> BTreeSet<&'static str> {
    let words =
        commands.split(|letter: char| letter.is_whitespace() || ";|&()`'\"".contains(letter));
    let names: BTreeSet<&str> = words.map(program_name).collect();
    let used =
        LANGUAGES.iter().filter(|(programs, _)| programs.iter().any(|name| names.contains(name)));
    used.flat_map(|(_, endings)| endings.iter().copied()).collect()
}

pub fn modules<'a>(source: &'a Source, endings: &BTreeSet<&str>) -> Vec<&'a SourceFile> {
    source.files.iter().filter(|file| endings.iter().any(|end| file.path.ends_with(end))).collect()
}

/// A hash of the solver's `content` and its variables.
pub fn fingerprint(info: &SolverInfo, content: &[&str]) -> Result<String> {
    // Two builds of one commit may differ in their paths, and are still one solver.
    let content = match &info.revision {
        Some(commit) => format!("{commit} {}", quote(&info.command)),
        None => content.concat(),
    };
    Ok(files::short_hash(&serde_json::to_vec(&(content, &info.env))?))
}

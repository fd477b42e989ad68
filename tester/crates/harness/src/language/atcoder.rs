//! AtCoder's compilers, flags and libraries. `atcoder.toml` holds them, with their sources.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use treant_core::model::Variables;

pub static ATCODER: LazyLock<AtCoder> =
    LazyLock::new(|| toml::from_str(include_str!("atcoder.toml")).expect("valid settings"));

#[derive(Deserialize)]
pub struct AtCoder {
    /// What a submission finds in its environment.
    pub variables: Variables,
    pub max_source_kib: usize,
    pub cpp: CppSettings,
    pub rust: RustSettings,
    pub python: PythonSettings,
}

#[derive(Deserialize)]
pub struct CppSettings {
    /// Of GCC.
    pub version: String,
    pub flags: Vec<String>,
    pub import_std: Vec<String>,
    pub libraries: Vec<CppLibrary>,
    pub system_folders: Vec<String>,
}

#[derive(Deserialize)]
pub struct CppLibrary {
    pub name: String,
    pub headers: Vec<String>,
    #[serde(default)]
    pub link: Vec<String>,
}

#[derive(Deserialize)]
pub struct RustSettings {
    pub version: String,
    pub edition: u16,
    pub cfg: String,
    pub lto: bool,
    /// By package.
    pub crates: BTreeMap<String, PinnedCrate>,
}

#[derive(Deserialize)]
pub struct PinnedCrate {
    pub version: String,
    #[serde(default)]
    pub features: Vec<String>,
    library: Option<String>,
}

#[derive(Deserialize)]
pub struct PythonSettings {
    pub options: Vec<String>,
    pub cpython: Interpreter,
    pub pypy: Interpreter,
}

#[derive(Deserialize)]
pub struct Interpreter {
    pub program: String,
    pub version: String,
    pub packages: Vec<String>,
}

impl CppSettings {
    /// The library that `#include <header>` asks for.
    pub fn library_of(&self, header: &str) -> Option<&CppLibrary> {
        let starts_it = |known: &String| Path::new(header).starts_with(known);
        self.libraries.iter().find(|library| library.headers.iter().any(starts_it))
    }

    /// The macros that tell a program that it is on the judge.
    pub fn macros(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().filter_map(|flag| flag.strip_prefix("-D"))
    }
}

impl RustSettings {
    /// Each crate's package, and its name in code.
    pub fn libraries(&self) -> impl Iterator<Item = (&String, String)> {
        self.crates.iter().map(|(package, pinned)| {
            (package, pinned.library.clone().unwrap_or_else(|| package.replace('-', "_")))
        })
    }

    /// For `rustc`: what cargo's release profile would give it on the judge, but for the edition.
    pub fn rustc_flags(&self) -> Vec<String> {
        let mut flags = vec!["-Copt-level=3".into(), format!("--cfg={}", self.cfg)];
        flags.extend(self.lto.then(|| "-Clto".into()));
        flags
    }

    /// For `cargo build --release`. They need no edit of the user's manifest.
    pub fn cargo_flags(&self) -> [String; 2] {
        [
            format!("--config=profile.release.lto={}", self.lto),
            format!("--config=build.rustflags=['--cfg={}']", self.cfg),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_known_by_the_names_that_code_gives_them() {
        assert_eq!(ATCODER.cpp.library_of("boost/rational.hpp").unwrap().name, "Boost");
        assert!(ATCODER.cpp.library_of("fmt/core.h").is_none());
        let names = Vec::from_iter(ATCODER.rust.libraries().map(|(_, name)| name));
        assert!(names.contains(&"ac_library".into()) && names.contains(&"rustc_hash".into()));
        assert!(!names.contains(&"rayon".into()));
    }
}

//! Building a C++ solver as AtCoder does, as far as the local compiler allows.

use std::path::{Path, PathBuf};

use super::paths::{self, words};
use super::recipe::output_of;
use super::survey::{self, Survey, pattern};

/// AtCoder's standard, then the older ones, under the names that compilers have had for them.
const STANDARDS: [&str; 5] = ["gnu++23", "gnu++2b", "gnu++20", "gnu++2a", "gnu++17"];
/// Where `git clone` puts ac-library.
const ACL_CLONE: &str = "ac-library";

pub fn build(source: &Path, survey: &Survey) -> Vec<String> {
    let compiler = compiler();
    let mut standards = STANDARDS.iter().map(|name| format!("-std={name}"));
    let standard = standards.find(|flag| compiles(&words([&compiler, flag]), ""));
    let mut build =
        vec![compiler.clone(), standard.unwrap_or(format!("-std={}", STANDARDS[0])), "-O2".into()];
    if compiles(&words([&compiler, "-march=native"]), "") {
        build.push("-march=native".into());
    }
    build.extend(words(["-DONLINE_JUDGE", "-DATCODER"]));
    // macOS lets a process have a large stack only if it is linked with one.
    if cfg!(target_os = "macos") {
        build.push("-Wl,-stack_size,0x20000000".into());
    }
    if Path::new("include").is_dir() {
        build.extend(words(["-I", "include"]));
    }
    build.extend(words(["-o", "a.out", &paths::word(source)]));
    build.extend(other_parts(source).iter().map(|path| paths::word(path)));
    add_acl(&mut build, survey);
    build
}

/// On macOS `g++` is Apple's clang, which has no `bits/stdc++.h`; Homebrew's GCC has a number.
fn compiler() -> String {
    let numbered = (11..=20).rev().map(|version| format!("g++-{version}"));
    let first = numbered.filter(|_| cfg!(target_os = "macos"));
    let mut names = first.chain(words(["g++", "clang++", "c++"]));
    names.find(|name| which::which(name).is_ok()).unwrap_or("g++".into())
}

/// Whether a compiler with these flags takes `code`.
fn compiles(command: &[String], code: &str) -> bool {
    let Ok(file) = tempfile::NamedTempFile::with_suffix(".cpp") else { return false };
    let check = words(["-fsyntax-only", &file.path().to_string_lossy()]);
    std::fs::write(&file, code).is_ok() && output_of(&[command, &check].concat()).is_some()
}

/// `source` and the local files that it includes, however indirectly.
fn included(source: &Path) -> Vec<PathBuf> {
    let include = pattern(r#"(?m)^\s*#\s*include\s*"([^"]+)""#);
    let mut files = vec![source.to_path_buf()];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        for found in include.captures_iter(&survey::text(&file)) {
            let mut places = [paths::folder(&file), "include".into()]
                .into_iter()
                .map(|folder| paths::tidy(&folder.join(&found[1])));
            files.extend(
                places
                    .find(|path| path.is_file())
                    .filter(|path| !files.contains(path) && files.len() < 1000),
            );
        }
        next += 1;
    }
    files
}

/// The `x.cpp` of each included `x.h`, which has to be compiled too.
fn other_parts(source: &Path) -> Vec<PathBuf> {
    let files = included(source);
    let mut parts = Vec::new();
    for header in &files {
        let beside_source = paths::folder(source).join(header.file_name().unwrap_or_default());
        for part in [header, &beside_source].map(|path| paths::tidy(&path.with_extension("cpp"))) {
            let is_new = part.is_file() && !files.contains(&part) && !parts.contains(&part);
            if is_new && !survey::text(&part).contains("main(") {
                parts.push(part);
            }
        }
    }
    parts
}

/// Whether `build` compiles a source that includes ac-library, and would not find it.
pub fn lacks_acl(build: &[String]) -> bool {
    let include = pattern(r#"(?m)^\s*#\s*include\s*[<"]atcoder/"#);
    let sources = build
        .iter()
        .map(Path::new)
        .filter(|path| ["cpp", "cc", "cxx"].contains(&&*paths::extension(path)));
    let is_used = sources.flat_map(included).any(|file| include.is_match(&survey::text(&file)));
    if !is_used || !build[0].contains("++") {
        return false;
    }
    let mut probe = vec![build[0].clone()];
    for (before, word) in build.iter().zip(&build[1..]) {
        if [before, word].iter().any(|word| ["-I", "-isystem"].contains(&word.as_str()))
            || word.starts_with("-I")
        {
            probe.push(word.clone());
        }
    }
    !compiles(&probe, "#include <atcoder/internal_bit>")
}

/// Gives `build` the ac-library that it lacks: one near by, else the place for a clone.
pub fn add_acl(build: &mut Vec<String>, survey: &Survey) {
    if lacks_acl(build) {
        let folder = acl_near(survey).unwrap_or(ACL_CLONE.into());
        build.splice(1..1, words(["-I", &paths::word(&folder)]));
    }
}

/// The folder that holds `atcoder/`: in the project, beside it, or where people install it.
pub fn acl_near(survey: &Survey) -> Option<PathBuf> {
    let above = ["..", "../..", "../../.."]
        .map(PathBuf::from)
        .into_iter()
        .chain(std::env::home_dir())
        .chain(["/opt".into()]);
    let beside = above.flat_map(|folder| {
        [
            "",
            ACL_CLONE,
            "ac-library-master",
            "lib",
            "lib/ac-library",
            "library/ac-library",
            "include",
        ]
        .map(|name| folder.join(name))
    });
    survey.folders.iter().cloned().chain(beside).find(|folder| folder.join("atcoder/all").is_file())
}

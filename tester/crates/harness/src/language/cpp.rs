//! Compiling C++ as AtCoder does, as far as the local compiler allows.

use std::path::Path;

use treant_process::{Task, build_launch};

use super::CPP;

/// AtCoder's standard, then the older ones, under the names that compilers have had for them.
const STANDARDS: [&str; 5] = ["gnu++23", "gnu++2b", "gnu++20", "gnu++2a", "gnu++17"];

/// On macOS `g++` is Apple's clang, which has no `bits/stdc++.h`; Homebrew's GCC has a number.
pub fn compiler() -> String {
    let numbered = (11..=20).rev().map(|version| format!("g++-{version}"));
    let first = numbered.filter(|_| cfg!(target_os = "macos"));
    let mut names = first.chain(CPP.tools.iter().map(|tool| tool.program.into()));
    names.find(|name| which::which(name).is_ok()).unwrap_or("g++".into())
}

/// The command with which `compiler` makes `a.out` of `source`.
pub fn build(compiler: &str, source: &str) -> Vec<String> {
    let takes = |flag: &String| compiles(&[compiler.into(), flag.clone()], "");
    let standards = STANDARDS.map(|name| format!("-std={name}"));
    let standard = standards.iter().find(|flag| takes(flag)).unwrap_or(&standards[0]);
    let mut build = vec![compiler.into(), standard.clone()];
    build.extend(Some("-march=native".into()).filter(takes));
    // macOS lets a process have a large stack only if it is linked with one.
    build.extend(cfg!(target_os = "macos").then(|| "-Wl,-stack_size,0x20000000".into()));
    build.extend(CPP.commands(source).build.into_iter().skip(1));
    build
}

/// Whether a compiler with these flags takes `code`.
pub fn compiles(command: &[String], code: &str) -> bool {
    let Ok(file) = tempfile::NamedTempFile::with_suffix(".cpp") else { return false };
    let mut launch = build_launch(command, Path::new("."));
    launch.args.extend(["-fsyntax-only".into(), file.path().into()]);
    std::fs::write(&file, code).is_ok() && Task::new(&launch).succeed("").is_ok()
}

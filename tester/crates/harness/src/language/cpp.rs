//! Compiling C++ as AtCoder does, as far as the local compiler allows.

use std::path::Path;

use treant_process::{Task, build_launch};

use super::{ATCODER, CPP};

/// The standards to fall back on, under the names that compilers have had for them.
const OLDER_STANDARDS: [&str; 4] = ["gnu++2b", "gnu++20", "gnu++2a", "gnu++17"];

/// On macOS `g++` is Apple's clang, which has no `bits/stdc++.h`; Homebrew's GCC has a number.
pub fn compiler() -> String {
    let numbered = (11..=20).rev().map(|version| format!("g++-{version}"));
    let first = numbered.filter(|_| cfg!(target_os = "macos"));
    let mut names = first.chain(CPP.tools.iter().map(|tool| tool.program.into()));
    names.find(|name| which::which(name).is_ok()).unwrap_or("g++".into())
}

/// The command with which `compiler` makes `a.out` of `source`.
pub fn build(compiler: &str, source: &str) -> Vec<String> {
    let mut build = vec![compiler.into()];
    build.extend(flags(compiler));
    // macOS lets a process have a large stack only if it is linked with one.
    build.extend(cfg!(target_os = "macos").then(|| "-Wl,-stack_size,0x20000000".into()));
    build.extend(["-o", "a.out", source].map(String::from));
    build
}

/// Those of AtCoder's flags that `compiler` takes. All of them if it does not work at all.
pub fn flags(compiler: &str) -> Vec<String> {
    let all = &ATCODER.cpp.flags;
    if links(compiler, all) || !links(compiler, &[]) {
        return all.clone();
    }
    let mut taken = Vec::new();
    for flag in all {
        let mut spellings = vec![flag.clone()];
        if flag.starts_with("-std=") {
            spellings.extend(OLDER_STANDARDS.map(|name| format!("-std={name}")));
        }
        let is_taken = |flag: &String| links(compiler, std::slice::from_ref(flag));
        taken.extend(spellings.into_iter().find(is_taken));
    }
    taken
}

/// Whether a compiler with these flags takes `code`.
pub fn compiles(command: &[String], code: &str) -> bool {
    succeeds(&[command, &["-fsyntax-only".into()]].concat(), code)
}

/// Some flags fail only in the linker, and Clang only warns of others.
fn links(compiler: &str, flags: &[String]) -> bool {
    succeeds(&[&[compiler.into(), "-Werror".into()], flags].concat(), "int main() {}\n")
}

fn succeeds(command: &[String], code: &str) -> bool {
    let Ok(folder) = tempfile::tempdir() else { return false };
    let source = folder.path().join("probe.cpp");
    let mut launch = build_launch(command, Path::new("."));
    launch.args.extend([source.clone().into(), "-o".into(), folder.path().join("probe").into()]);
    std::fs::write(source, code).is_ok() && Task::new(&launch).succeed("").is_ok()
}

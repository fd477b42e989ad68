//! `tester bundle` on small solvers. `.ci/bundle` does the same for the real one.

mod cpp;
#[allow(dead_code)]
#[path = "../run/folder.rs"]
mod folder;
mod proof;
mod python;
mod runs;
mod rust;
mod values;

use folder::{Folder, Ran};

/// A folder with these files, and no `tester.toml` unless that is one of them.
fn folder_of(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with_solver("");
    std::fs::remove_file(folder.path("tester.toml")).unwrap();
    for (name, text) in files {
        folder.write(name, text);
    }
    folder
}

/// A contest whose score is the answer, on seeds 0 and 1. `solver` is the body of `[solver]`.
fn contest(solver: &str, files: &[(&str, &str)]) -> Folder {
    let folder = folder_of(files);
    let settings = "[problem]\nobjective = 'max'\njudge = './judge'\n\
        [run]\nseeds = '0-1'\ntime_limit = 60\n[solver]\n";
    folder.write("tester.toml", format!("{settings}{solver}\n"));
    folder.write_program("judge", "#!/bin/sh\necho \"Score = $(cat \"$2\")\"");
    folder.write("in/0000.txt", "0");
    folder.write("in/0001.txt", "1");
    folder
}

/// C++ that prints `score`, after `lines`.
fn printing(lines: &str, score: &str) -> String {
    format!("#include <stdio.h>\n{lines}\nint main() {{ printf(\"%d\", {score}); }}\n")
}

impl Folder {
    fn bundle(&self, arguments: &str) -> Ran {
        self.run(&format!("tester bundle {arguments}"))
    }
}

#[test]
fn completions_offer_the_public_commands_only() {
    let script = folder_of(&[]).run("tester completions bash").expect(0, "--stop-early").stdout;
    assert!(!script.contains("internal"));
}

#[test]
fn a_solver_in_another_language_is_not_taken_for_the_package_beside_it() {
    let config = "[solver]\nrun = 'node main.js'";
    let folder = folder_of(&[("tester.toml", config), ("main.js", ""), ("main.cpp", "")]);
    folder.bundle("").expect_stderr(2, "`node main.js`; only C++, Rust and Python");
    folder.bundle("main.js").expect_stderr(2, "is no .cpp, .rs or .py file");
}

//! `tester bundle` on small solvers. `.ci/bundle` does the same for the real one.

mod cpp;
#[allow(dead_code)]
#[path = "../run/folder.rs"]
mod folder;
mod rust;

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
    let config = "[solver]\nrun = 'python3 main.py'";
    let folder = folder_of(&[("tester.toml", config), ("main.py", ""), ("main.cpp", "")]);
    folder.bundle("").expect_stderr(2, "`python3 main.py`; only C++ and Rust");
    folder.bundle("main.py").expect_stderr(2, "neither a .cpp nor a .rs");
}

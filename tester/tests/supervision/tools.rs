//! Building the contest's programs.

use crate::ECHO_JUDGE;
use crate::folder::Folder;

const KEYS: &str = "tools = 'tools'\njudge = 'tools/target/release/vis'";

/// Builds with a `cargo` that runs `script` and notes where it built, and returns that note.
fn built_in(pinned: &str, script: &str, message: &str) -> String {
    let folder = Folder::with_problem("", "cat");
    folder.set_problem(KEYS);
    folder.write("tools/Cargo.toml", "");
    folder.write(pinned, "");
    folder.write_script("tools/target/release/vis", ECHO_JUDGE);
    let note = "[ $1 != build ] || echo \"${PWD##*/} ${RUSTUP_TOOLCHAIN-}\" > \"$LOG\"";
    folder.write_script("bin/cargo", &format!("{script}\n{note}"));
    let variables = "PATH=\"$PWD/bin:$PATH\" LOG=\"$PWD/log\" RUSTUP_TOOLCHAIN=users";
    folder.run(&format!("env {variables} tester run")).expect_stderr(0, message);
    folder.read("log")
}

#[test]
fn the_tools_get_their_own_toolchain_and_never_the_solvers() {
    assert_eq!(built_in("nothing", "", ""), "tools users\n");
    assert_eq!(built_in("tools/rust-toolchain.toml", "", ""), "tools \n");
    assert!(built_in("rust-toolchain", "", "").starts_with("tester-"));
    let lacking = "[ ! -e rust-toolchain ] || exit 1";
    assert!(built_in("tools/rust-toolchain", lacking, "the default one").starts_with("tester-"));
}

#[test]
fn only_the_programs_in_use_must_compile() {
    let folder = Folder::with_problem("", "cat");
    folder.set_problem(KEYS);
    folder.write(
        "tools/Cargo.toml",
        "[package]\nname = 'tools'\nversion = '1.0.0'\nedition = '2021'",
    );
    folder.write("tools/src/bin/vis.rs", "fn main() { println!(\"Score = 5\") }");
    folder.write("tools/src/bin/draft.rs", "fn main() { unfinished }");
    assert_eq!(folder.scores(""), ["5", "5"]);
    folder.write("tools/src/bin/vis.rs", "fn main() { mistake }");
    folder.run("tester run").expect_stderr(2, "cannot find value `mistake`");
}

#[test]
fn a_builds_output_is_shown_if_it_fails_or_is_slow() {
    let folder = Folder::with_problem(ECHO_JUDGE, "cat");
    folder.set_problem("judge = './judge'\nbuild = './build'");
    folder.write_script("build", "echo 'a.c:1: error: no main'; exit 1");
    folder.run("tester run").expect_stderr(2, "(exited with code 1)\n  | a.c:1: error: no main");
    // It ends only once the line has reached the user.
    folder.write_script(
        "build",
        "printf '\\033[2Jworking\\n' >&2; until grep -q working said; do sleep 0.1; done",
    );
    folder.run("tester run 2> said").exits(0);
    assert!(folder.read("said").lines().any(|line| line == "working"));
}

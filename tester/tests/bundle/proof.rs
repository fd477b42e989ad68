//! Playing the file beside the tested solver. Python needs no build, so it stands for all.

use super::{Folder, contest};

/// A solver whose score is `local` in its project, and `alone` where it has no files.
fn scoring(local: &str, alone: &str) -> Folder {
    let main = format!(
        "import os, random\nseed = int(input())\nprint({local} if os.path.exists('judge') else {alone})"
    );
    contest("run = 'python3 main.py'", &[("main.py", &main), ("one.py", "older")])
}

#[test]
fn a_file_that_is_not_the_solver_leaves_nothing_to_submit() {
    for (alone, cause) in [
        ("1", "scores 1 on seed 0, where that scores 500"),
        ("499", "scores less in each of 10 tries"),
        ("500 // (1 - seed)", "not accepted on seed 1 (tested solver: 500): RE"),
    ] {
        let folder = scoring("500", alone);
        folder.bundle("-o one.py").expect_stderr(1, cause);
        assert!(!folder.path("one.py").exists());
    }
    assert_eq!(scoring("500", "1").bundle("").exits(1).stdout, "");
}

#[test]
fn scores_that_vary_a_little_pass() {
    let noisy = "random.randrange(10**9, 10**9 + 10**7)";
    let folder = scoring(noisy, noisy);
    folder.bundle("-o one.py").expect_stderr(0, "(tested solver: 1,00");
    assert_eq!(folder.read("one.py"), folder.read("main.py"));
}

#[test]
fn the_file_gets_the_judges_variable_and_none_of_the_shells() {
    let score = "int(os.environ.get('LEVER', 1)) + 0 * int(os.environ['ATCODER'])";
    let folder = scoring("int(os.environ['LEVER'])", score);
    folder.run("env LEVER=70 tester bundle").expect_stderr(0, "It holds LEVER=70.");
    folder.run("env LEVER=70 tester bundle --without LEVER").expect_stderr(1, "scores 1 on");
}

#[test]
fn json_has_the_scores_and_any_refusal() {
    let said = scoring("7", "7").bundle("--json -o one.py").exits(0).json();
    assert_eq!(said["path"], "one.py");
    assert_eq!(said["tries"][1]["solver"]["score"], 7);
    let said = scoring("7", "1").bundle("--json").exits(1).json();
    assert!(said["error"].is_string() && said["code"].is_null(), "{said}");
    assert_eq!(said["tries"][0]["file"]["score"], 1);
}

#[test]
fn it_says_so_if_nothing_was_compared() {
    let ran = scoring("1 // 0", "7").bundle("").expect_stderr(0, "nothing was compared");
    ran.expect_stderr(0, "score 7 (tested solver: RE), ").expect_stderr(0, " ms)");
}

#[test]
fn no_file_is_lost_to_a_bundle_or_to_a_failed_one() {
    let folder = scoring("7", "7");
    let kept = |number: u32| folder.read(&format!(".tester/withdrawn/{number}/one.py"));
    folder.bundle("--no-check -o one.py").expect_stderr(0, "withdrawn/1/one.py");
    folder.write("main.py", "1 // 0");
    let ran = folder.bundle("--no-check -o one.py").exits(0);
    assert!(!ran.stderr.contains("Kept"), "a bundle of its own needs no copy");
    for text in ["second", "third"] {
        folder.write("one.py", text);
        folder.bundle("-o one.py").expect_stderr(1, "Moved the older one.py");
    }
    assert_eq!([1, 2, 3].map(kept), ["older", "second", "third"]);

    folder.write("notes.md", "mine");
    folder.bundle("-o notes.md").exits(1);
    assert_eq!(folder.read("notes.md"), "mine");
    folder.bundle("--no-check -o in/0000.txt").expect_stderr(2, "among the cases");
    folder.bundle("--no-check -o new.cpp").expect_stderr(2, "another language");
}

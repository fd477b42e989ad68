//! A run knows what it ran, and can run it again.

use crate::contest::contest;
use crate::folder::{Ran, send, wait_until};

#[test]
fn a_compiled_solver_runs_again_without_its_outside_header() {
    let build = "[solver]\nbuild = 'cc -o a.out main.c'\nrun = './a.out'";
    let folder = contest("", build);
    let outside = tempfile::tempdir().unwrap();
    let header = outside.path().join("value.h");
    std::fs::write(&header, "#define VALUE \"7\"").unwrap();
    let main = format!("#include {header:?}\nint puts(const char*); int main() {{ puts(VALUE); }}");
    folder.write("main.c", &main);
    assert_eq!(folder.score("--name tuesday"), 7.0);
    std::fs::write(&header, "#define VALUE \"8\"").unwrap();
    assert_eq!(folder.score(""), 8.0);

    let binary = folder.read("a.out");
    assert_eq!(folder.score("--again tuesday --seeds 0-5"), 7.0);
    assert_eq!(folder.read("a.out"), binary);
    assert_eq!(folder.column("scores.csv", "score"), ["8", "8"]);
    assert_eq!(folder.info("latest")["solver"], folder.info("tuesday")["solver"]);
    assert_eq!(folder.score("--again latest"), 7.0);
    folder.run("tester restore latest -o back").exits(0);
    assert_eq!(folder.read("back/main.c"), main);
    assert!(!folder.path("back/a.out").exists());
}

#[test]
fn a_module_in_a_package_is_part_of_a_script() {
    let folder = contest("", "[solver]\nrun = 'python3 main.py'");
    folder.write("main.py", "from pkg.core import V\nprint(V)\n");
    folder.write("pkg/core.py", "V = 5\n");
    assert_eq!(folder.score("--name five"), 5.0);
    folder.write("notes.md", "no code");
    folder.score("");
    let fingerprint = |run| folder.info(run)["solver"]["fingerprint"].clone();
    assert_eq!(fingerprint("latest"), fingerprint("five"));
    folder.write("pkg/core.py", "V = 66\n");
    assert_eq!(folder.score(""), 66.0);
    assert_ne!(fingerprint("latest"), fingerprint("five"));
    assert_eq!(folder.score("--again five"), 5.0);

    folder.write("pkg/core.py", "import os\nos.utime(__file__, (0, 0))\nV = 1\n");
    assert_eq!(folder.score(""), 1.0, "a new time is no change");
    folder.write("pkg/core.py", "import os\nos.utime('pl' + 'ot.py', (0, 0))\nV = 1\n");
    folder.write("plot.py", "");
    assert_eq!(folder.score(""), 1.0, "an unrelated script may change");
}

#[test]
fn a_solver_that_a_build_writes_as_text_is_built_again() {
    let folder = contest("", "[solver]\nbuild = 'cp source built'\nrun = 'sh built'");
    folder.write(".gitignore", "built");
    folder.write("source", "echo $((3 + ${MORE:-0}))");
    folder.score("--name first");
    folder.write("source", "echo 4");
    assert_eq!(folder.score("--again first"), 3.0);
    assert_eq!(folder.score("--again first -e MORE=2"), 5.0);
}

#[test]
fn a_resumed_run_keeps_its_judge_and_may_use_its_stored_solver() {
    let folder = contest("", "");
    let pids = folder.path("pids");
    let gate = folder.path("go");
    folder.set_solver(&format!(
        "echo $$ >> {pids:?}\nwhile [ $(wc -l < {pids:?}) -gt 1 ] && [ ! -e {gate:?} ]; do sleep 0.02; done\necho 5"
    ));
    let tester = folder.start("tester run --name cut");
    wait_until(|| folder.read("pids").lines().count() == 2 && folder.path("out/0000.txt").exists());
    send(libc::SIGINT, &tester);
    Ran::from(tester.wait_with_output().unwrap()).expect(130, "1 of 2");
    folder.write("go", "");

    let judge = folder.read("judge");
    folder.write_program("judge", "#!/bin/sh\necho 'Score = 900'\n");
    folder.run("tester run --resume").expect_stderr(2, "the judge has changed");
    folder.write_program("judge", judge);
    folder.set_solver("echo 6");
    folder.run("tester run --resume").expect_stderr(2, "add `--again ");
    folder.run("tester run --resume --again cut").expect_stderr(0, "1 of 2 cases are done");
    assert_eq!(folder.column("scores.csv", "score"), ["5", "5"]);
}

#[test]
fn an_untracked_solver_is_dirty_and_another_contest_is_not() {
    let folder = contest("echo 1", "");
    folder.run("sh -c 'mkdir one two; mv in judge solver tester.toml one; echo a > two/a.py'");
    folder.commit();
    let is_dirty = || {
        folder.run("sh -c 'cd one; tester run'").exits(0);
        let list = folder.run("sh -c 'cd one; tester list --json'").json();
        list.as_array().unwrap().last().unwrap()["dirty"].as_bool().unwrap()
    };
    folder.write("two/a.py", "b");
    assert!(!is_dirty());
    folder.write("one/new.py", "");
    assert!(is_dirty());
}

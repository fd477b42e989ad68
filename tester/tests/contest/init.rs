//! `tester init`

use crate::example::{BOTH, BOXES, TOUR, empty};

#[test]
fn a_batch_problem_and_a_cpp_solver_are_found() {
    let folder = TOUR.built();
    folder.remove(&["main.py"]);
    insta::assert_snapshot!(folder.run("tester init").expect(0, "").stdout, @r#"
    Problem     batch, judged by tools/target/release/vis
    Solver      C++, main.cpp
    Cases       tools/in/; missing ones are made with the contest's gen
    Objective   min (guessed from "lower the score, the better" in tools/README.md)
    Time limit  20 s (guessed from "Time limit: 20 sec" in tools/README.md)
    Features    n, side (guessed from tools/src/lib.rs)

    Wrote tester.toml. Check its guesses against the statement, then: tester run
    "#);
    assert_eq!(folder.run("tester run --json").expect(0, "").json()["cases"], 100);
}

#[test]
fn a_cargo_workspace_that_ignores_the_tools_builds_both_once() {
    let folder = BOXES.unpacked();
    folder.write("Cargo.toml", "[workspace]\n[package]\nname = 'ahc999'\nedition = '2021'\n");
    folder.write("src/main.rs", folder.read("main.rs"));
    folder.remove(&["main.rs", "main.py"]);
    folder.run("tester init").expect(0, "interactive").expect(0, "the binary `ahc999`");
    let run = "env CARGO_TARGET_DIR=elsewhere tester run --seeds 0-3";
    folder.run(run).expect(0, "Compiling tools");
    let built =
        || folder.path("tools/target/release/tester").metadata().unwrap().modified().unwrap();
    let first = built();
    assert!(!folder.run(run).expect(0, "").stderr.contains("Compiling"));
    assert_eq!(built(), first);
    assert_eq!(folder.results("best_payout").len(), 4);
    assert!(!folder.path("elsewhere").exists());
}

#[test]
fn python_solvers_run_and_odd_paths_stay_text() {
    for example in BOTH {
        let folder = example.built();
        folder.run("mv tools 'the $tools'").expect(0, "");
        folder.run("mv main.py 'my \"$(touch x)\" try.py'").expect(0, "");
        folder.run("rm -f main.cpp main.rs").expect(0, "");
        folder.run("tester init").expect(0, "Python, my ");
        folder.run("tester run --seeds 0-1").expect(0, "");
        assert!(folder.path("the $tools/in/0001.txt").exists() && !folder.path("x").exists());
    }
}

#[test]
fn guesses_are_owned_up_to_and_flags_settle_them() {
    let folder = TOUR.built();
    folder.remove(&["tools/README.md"]);
    folder.run("tester init").expect(0, "max (assumed").expect(0, "(guessed, over main.");
    let flags = "--objective MIN --time-limit 3.5 --features _,L --build 'cp good \"my solver\"' -- './my solver'";
    folder.run(&format!("tester init {flags}")).expect(2, "--force");
    assert_eq!(folder.settings()["problem"]["objective"].as_str(), Some("max"));
    let told = folder.run(&format!("tester init --force {flags}")).expect(0, "Time limit  3.5 s\n");
    assert!(!told.stdout.contains("guess"));
    folder.run("tester run --seeds 0 --time-limit 60").expect(0, "");
    assert_eq!(folder.results("objective"), ["min"]);
    assert_eq!(
        folder.results("l")[0],
        folder.read("tools/in/0000.txt").split_whitespace().nth(1).unwrap()
    );
}

#[test]
fn what_is_lacking_is_named_and_nothing_is_written() {
    let folder = empty();
    folder.run("tester init").expect(2, "there is no tools/ here");
    folder.write("tools/README.md", "");
    folder.run("tester init").expect(2, "tools has no `tester`, `vis` or `score`");
    folder.write("tools/vis.py", "");
    folder.run("tester init").expect(2, "found no C++, Rust or Python solver");
    folder.write("main.go", "");
    folder.run("tester init --solver main.go").expect(2, "--build");
    assert!(!folder.path("tester.toml").exists());
    folder.run("tester init -- true").expect(0, "there is no gen");
    folder.run("tester run").expect(2, "tools/in/0000.txt is missing");
}

#[test]
fn a_misspelt_key_suggests_the_right_one() {
    let folder = TOUR.with_solver(TOUR.idle);
    folder.write("tester.toml", folder.read("tester.toml").replace("objective", "objetcive"));
    let message = "tester.toml, line 4: unknown key `objetcive`; did you mean `objective`?";
    folder.run("tester run").expect(2, message);
}

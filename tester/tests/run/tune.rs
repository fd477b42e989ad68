//! `tester tune`, on a solver with one good setting.

use crate::folder::{Folder, send, wait_until};

/// Logs its `MODE`, and gives the answer of that name.
const SOLVER: &str = r#"echo "$MODE" >> calls
[ -e .tester/hold ] && [ "$(wc -l < calls)" -gt 50 ] && sleep 1000
case "$MODE" in
crash) exit 1 ;;
*) exec cat "answer-${MODE:-plain}" ;;
esac"#;

/// An open forest where the adventurer makes straight for a flower below the entrance. A wider
/// wall across the way makes a longer detour, on every seed.
fn folder() -> Folder {
    let folder = Folder::with_solver(SOLVER);
    let settings = folder.read("tester.toml");
    let space =
        "[tune]\nseeds = '0-39'\n[tune.params]\nMODE = { choice = ['none', 'crash', 'wide'] }";
    folder.write("tester.toml", settings + space);
    let queue = (0..81).rev().filter(|&cell| cell != 4 && cell != 76);
    let queue: String = queue.map(|cell| format!("{} {}\n", cell / 9, cell % 9)).collect();
    for seed in 0..120 {
        folder.write(
            &format!("in/{seed:04}.txt"),
            format!("9 8 4\n{}8 4\n{queue}", ".........\n".repeat(9)),
        );
    }
    for (mode, planting) in [("none", "0"), ("plain", "1 4 4"), ("wide", "5 4 2 4 3 4 4 4 5 4 6")] {
        folder.write(&format!("answer-{mode}"), format!("{planting}\n-1\n"));
    }
    folder
}

#[test]
fn bad_trials_are_dropped_and_the_winner_is_confirmed_on_fresh_seeds() {
    let folder = folder();
    let found =
        folder.run("tester tune --study walls --json").expect_stderr(0, "Every setting").json();
    assert_eq!(found["winner"]["setting"]["MODE"], "wide");
    assert_eq!(found["confirmed"], true);
    for trial in found["trials"].as_array().unwrap() {
        let is_bad = trial["setting"]["MODE"] != "wide";
        assert_eq!((trial["dropped"] == true, trial["cases"] != 40), (is_bad, is_bad), "{trial}");
    }
    let fresh = folder.column(".tester/studies/walls/winner.csv", "seed");
    assert_eq!((fresh.len(), fresh[0].as_str()), (80, "40"));

    let calls = folder.read("calls");
    folder.run("tester tune --study walls").expect(0, "[solver.env]\nMODE = \"wide\"");
    assert_eq!(folder.read("calls"), calls);
    folder.run("tester tune --study walls --seeds 0-9").expect_stderr(2, "its seeds changed");
}

#[test]
fn an_interrupted_study_resumes_where_it_was() {
    let folder = folder();
    folder.run("tester tune --resume").expect_stderr(2, "nothing to resume");
    folder.write(".tester/hold", "");
    let mut tester = folder.start("tester tune -j 1");
    wait_until(|| folder.read("calls").lines().count() > 50);
    send(libc::SIGINT, &tester);
    assert_eq!(tester.wait().unwrap().code(), Some(130));
    std::fs::remove_file(folder.path(".tester/hold")).unwrap();
    folder.run("tester tune --resume").expect(0, "Confirmed");
    let with_defaults = folder.read("calls").lines().filter(|mode| mode.is_empty()).count();
    assert_eq!(with_defaults, 40 + 80);
}

#[test]
fn a_bad_parameter_is_explained() {
    let folder = Folder::with_solver("");
    folder.run("tester tune").expect_stderr(2, "no [tune.params]");
    for (declared, message) in [
        ("{ int = [5, 1] }", "must be below"),
        ("{ real = [0, 1], log = true }", "must start above 0"),
        ("{ real = [0, inf] }", "within ±1e15"),
        ("{ choice = ['only'] }", "two values"),
        ("{ int = [1, 2], real = [1, 2] }", "give one of"),
    ] {
        folder.write("tester.toml", format!("[tune.params]\nX = {declared}\n"));
        folder.run("tester tune").expect_stderr(2, message).expect_stderr(2, "line 2");
    }
}

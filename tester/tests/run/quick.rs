//! Solvers that misbehave after a run of quick turns, when the judge waits in a plain `read`.

use crate::folder::Folder;

const QUICK_TURNS: u32 = 130;

/// Answers the quick turns at once, then runs `script`, which has 30 seconds before it is caught
/// having held the judge up.
#[track_caller]
fn check(launcher: &str, script: &str, time_limit: u32, verdict: &str) {
    let is_long = |&seed: &u64| {
        treant_tools::replay(&treant_gen::generate(seed), b"-1\n").unwrap() > QUICK_TURNS
    };
    let seed = (0..).find(is_long).unwrap();
    let folder = Folder::with_solver(&format!(
        "(sleep 30; touch stuck; kill -9 0) &\nyes 0 | head -n {QUICK_TURNS}\n{script}"
    ));
    folder.run(&format!("{launcher} tester run --seeds {seed} --time-limit {time_limit}"));
    assert_eq!(folder.column("scores.csv", "verdict"), [verdict]);
    assert!(!folder.path("stuck").exists());
}

#[test]
fn hanging_is_late_even_for_a_tester_started_with_signals_blocked() {
    check("", "wait", 1, "TLE");
    let block = "import os, signal, sys; \
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); \
        os.execvp(sys.argv[1], sys.argv[1:])";
    check(&format!("python3 -c '{block}'"), "wait", 1, "TLE");
}

#[test]
fn a_flood_of_standard_error_is_taken() {
    check("", "seq 500000 >&2; echo -1", 60, "AC");
}

#[test]
fn a_crash_is_noticed_though_a_child_holds_the_pipe() {
    check("", "exit 3", 60, "RE");
}

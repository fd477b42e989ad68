//! Solvers and judges that misbehave, in batch and interactive problems alike.

use crate::example::{BOTH, BOXES, Example, TOUR};
use crate::folder::Folder;

const SHORT: &str = "--time-limit 1";

/// Runs `script` on two cases, where `ANSWER` stands for a legal answer.
#[track_caller]
fn check(example: &Example, script: &str, flags: &str, verdict: &str, reason: &str) -> Folder {
    let folder = example
        .with_solver(&format!("echo $$ >> pids\n{}", script.replace("ANSWER", example.idle)));
    expect(&folder, flags, verdict, reason);
    assert!(!folder.has_survivors());
    folder
}

#[track_caller]
fn expect(folder: &Folder, flags: &str, verdict: &str, reason: &str) {
    let ran = folder.run(&format!("tester run --seeds 0-1 -j 2 --csv scores.csv {flags}"));
    let ran = ran.expect(if verdict == "AC" { 0 } else { 1 }, reason);
    assert_eq!(folder.results("verdict"), [verdict; 2], "{ran:#?}");
}

#[track_caller]
fn check_both(script: &str, flags: &str, verdict: &str, reason: &str) {
    check(&TOUR, script, flags, verdict, reason);
    check(&BOXES, script, flags, verdict, reason);
}

#[test]
fn hanging_is_late_however_it_is_done() {
    check_both("trap '' TERM; while :; do sleep 1; done", SHORT, "TLE", "time limit of 1 s");
    check_both("while :; do printf ' '; sleep 0.05; done", SHORT, "TLE", "");
    check_both("exec >&- 2>&-; sleep 1000", SHORT, "TLE", "");
}

#[test]
fn never_exiting_is_late_though_the_judge_does_not_wait() {
    check(&TOUR, "ANSWER; sleep 1000", SHORT, "TLE", "");
    check(&BOXES, "ANSWER; sleep 1000", "--time-limit 3", "TLE", "its answer was complete");
}

#[test]
fn only_a_solver_that_has_read_everything_gets_the_flush_hint() {
    check(&BOXES, "cat > /dev/null", "--time-limit 2", "TLE", "does it flush");
    assert!(!check(&BOXES, "sleep 1000", SHORT, "TLE", "").read("scores.csv").contains("flush"));
}

#[test]
fn answering_without_reading_is_accepted() {
    check(&BOXES, "exec <&-; yes 0 | head -n 40; true", "", "AC", "");
}

#[test]
fn a_solvers_own_score_never_counts() {
    let boast = "echo 'Score = 999999' >&2";
    for example in BOTH {
        let honest = check(example, "ANSWER", "", "AC", "").results("score");
        let boasting =
            check(example, &format!("{boast}; ANSWER; sleep 0.1; {boast}"), "", "AC", "");
        assert_eq!(boasting.results("score"), honest);
        check(example, "echo 'Score = 999999'", "", "WA", "");
        let crashed =
            check(example, &format!("{boast}; kill -SEGV $$"), "", "RE", "killed by SIGSEGV");
        assert_eq!(crashed.results("score"), ["0"; 2]);
    }
}

#[test]
fn a_crash_is_named_whenever_it_comes() {
    check_both("printf x; kill -ABRT $$", "", "RE", "killed by SIGABRT");
    check_both("echo 0; echo last words >&2; exit 3", "", "RE", "| last words");
    check_both("ANSWER; sleep 0.2; kill -FPE $$", "", "RE", "killed by SIGFPE");
}

#[test]
fn a_wrong_answer_has_the_judges_reason() {
    check(&TOUR, "echo 0 0", "", "WA", "Not an unvisited point: 0");
    check(&BOXES, "echo 0", "", "WA", "The solver has ended early");
    check_both(r"printf '\377\376\n'", "", "WA", "UTF-8");
}

#[test]
fn what_befalls_a_solver_after_its_rejection_is_no_crash() {
    for sequel in ["exec yes", "cat > /dev/null; kill -SEGV $$", "sleep 1000"] {
        check(&BOXES, &format!("echo 99; {sequel}"), "", "WA", "No such box: 99");
    }
}

#[test]
fn an_endless_line_is_wrong() {
    check(&TOUR, "cat /dev/zero", "", "WA", "the output passed 64 MiB");
}

#[test]
fn children_are_ended() {
    check_both("sleep 1000 & echo $! >> pids; ANSWER", "", "AC", "");
    check_both("sleep 1000 & echo $! >> pids; exit 1", "", "RE", "exited with code 1");
}

#[cfg(target_os = "linux")]
#[test]
fn too_much_memory_is_stopped() {
    let hog = "hoard=$(head -c 40000000 /dev/zero | tr '\\0' x); sleep 1000";
    check_both(hog, "--memory-limit 32", "MLE", "memory limit of 32 MiB");
}

#[test]
fn a_judge_that_hangs_or_crashes_fails_the_case_and_not_the_batch() {
    for example in BOTH {
        let folder = example.with_solver("true");
        folder.set_problem("judge_time_limit", 1);
        let pids = format!("echo $$ >> '{}'", folder.path("pids").display());
        folder.set_judge(&format!("{pids}; sleep 1000"));
        expect(&folder, "", "WA", "the judge failed (still running after 1 s)");
        folder.set_judge(&format!("{pids}; echo | \"$@\"; sleep 1000"));
        expect(&folder, "", "WA", "the judge failed (still running after 1 s)");
        folder.set_problem("judge_time_limit", 60);
        folder.set_judge("echo | \"$@\"; echo 'Score = 5' >&2; kill -SEGV $$");
        expect(&folder, "", "WA", "the judge failed (killed by SIGSEGV");
        assert!(!folder.has_survivors());
    }
}

#[test]
fn scores_may_be_long_decimal_zero_or_worded_otherwise() {
    let folder = TOUR.with_solver("true");
    for score in ["18446744073709551615", "100.125"] {
        folder.set_judge(&format!("echo 'Score = 1'; echo 'Score = {score}'"));
        expect(&folder, "", "AC", "");
        assert_eq!(folder.results("score"), [score; 2]);
    }
    folder.set_judge("echo 'Score = 0'");
    expect(&folder, "", "WA", "set `zero_is_score = true`");
    folder.set_problem("zero_is_score", true);
    expect(&folder, "", "AC", "");
    folder.set_judge("echo 'cost: 42 units'");
    expect(&folder, "", "WA", "the judge printed no score: cost: 42 units");
    folder.set_problem("score_regex", r"^cost: (\d+)");
    expect(&folder, "", "AC", "42.0000");
}

//! Solvers that misbehave.

use crate::folder::Folder;

/// Runs `script` on two cases, and checks both verdicts and that no process is left.
#[track_caller]
fn check(script: &str, flags: &str, verdict: &str, reason: &str) -> Folder {
    let folder = Folder::with_solver(&format!("echo $$ >> pids\n{script}"));
    let ran = folder.run(&format!("tester run --seeds 0-1 {flags}"));
    ran.expect(if verdict == "AC" { 0 } else { 1 }, reason);
    assert_eq!(folder.column("scores.csv", "verdict"), [verdict; 2], "{script}");
    assert!(!folder.has_survivors());
    folder
}

#[test]
fn hanging_is_late_however_it_is_done() {
    for script in [
        "sleep 1000",
        "trap '' TERM; while :; do sleep 1; done",
        "while :; do printf ' '; sleep 0.05; done",
        "exec >&- 2>&-; sleep 1000",
    ] {
        let folder = check(script, "--time-limit 1", "TLE", "time limit of 1 s");
        assert!(script != "sleep 1000" || !folder.read("scores.csv").contains("flush"));
    }
}

#[test]
fn never_exiting_or_never_flushing_gets_a_hint() {
    check("echo -1; sleep 1000", "--time-limit 2", "TLE", "its answer was complete");
    check("cat > /dev/null", "--time-limit 2", "TLE", "does it flush");
}

#[test]
fn answering_without_reading_is_accepted() {
    check("printf -- -1", "", "AC", "");
    check("exec <&-; yes 0 | head -n 1000; true", "", "AC", "");
}

#[test]
fn an_endless_unreadable_or_unfinished_answer_is_wrong() {
    check("cat /dev/zero", "", "WA", "the output passed 16 MiB");
    check(r"printf '\377\376\n'; sleep 1000", "", "WA", r"`\xff\xfe` is not a count");
    check("echo 0", "", "WA", "unfinished, turn 2");
}

#[test]
fn a_crash_is_named_in_mid_line_and_after_a_good_answer() {
    check("printf '2 1'; kill -SEGV $$", "", "RE", "killed by SIGSEGV");
    check("echo -1; exit 3", "", "RE", "exited with code 3");
}

#[test]
fn children_that_hold_the_pipes_are_ended() {
    check("sleep 1000 & echo $! >> pids; echo -1", "", "AC", "");
    check("sleep 1000 & echo $! >> pids; exit 1", "", "RE", "");
}

#[cfg(target_os = "linux")]
#[test]
fn children_that_flee_the_group_are_ended() {
    let flee = "setsid sh -c 'sleep 1000 & echo $$ $! >> pids; touch fled$0; wait' $$ &";
    check(&format!("{flee} until [ -e fled$$ ]; do sleep 0.01; done; echo -1"), "", "AC", "");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_limited_in_a_grandchild_too() {
    let hog = |mib: u32| {
        format!("python3 -c 'import time; a = b\"x\" * ({mib} << 20); time.sleep(1000)'")
    };
    check(&format!("exec {}", hog(1100)), "-j 1", "MLE", "memory limit of 1024 MiB");
    check(&format!("{0} & {0}; true", hog(70)), "--memory-limit 100", "MLE", "");
}

#[test]
fn peak_memory_and_both_times_are_recorded() {
    let folder = check("python3 -c 'a = b\"x\" * (200 << 20)'; sleep 0.2; echo -1", "", "AC", "");
    let figure = |name| folder.column("scores.csv", name)[0].parse::<f64>().unwrap();
    assert!((200.0..300.0).contains(&(figure("memory_kib") / 1024.0)));
    assert!(0.0 < figure("cpu_ms") && figure("cpu_ms") < figure("time_ms"));
}

#[test]
fn standard_error_is_capped_and_shown_with_a_command_that_reproduces() {
    let script = "echo first >&2; seq 500000 >&2; printf '\\033[2Jlast %s' \"$WORD\" >&2; exit 1";
    let folder = check(script, "-e 'WORD=a b'", "RE", "    | 500000\n    | last a b\n");
    let kept = folder.read("out/stderr/0000.txt");
    assert!(kept.starts_with("first\n") && kept.contains("bytes left out") && kept.len() < 66_000);
    assert_eq!(folder.run("tester show --stderr 0").stdout, kept);

    let summary = folder.run("tester show --json").json();
    folder
        .run(summary["first_failures"][1]["reproduce"].as_str().unwrap())
        .expect_stderr(1, "last a b");
}

#[test]
fn a_case_near_the_limit_is_warned_of() {
    let folder = Folder::with_solver("echo -1");
    folder.run("tester run --seeds 7").exits(0);
    assert_eq!(folder.run("tester show --json").json()["warnings"], serde_json::json!([]));
    // The time is set in the stored result, since no solver could be relied on to take it.
    let journal = folder.latest_run() + "/results.jsonl";
    let mut entry: serde_json::Value = serde_json::from_str(&folder.read(&journal)).unwrap();
    entry["result"]["time_ms"] = 57_001.into();
    folder.write(&journal, format!("{entry}\n"));
    folder
        .run("tester show --json")
        .expect(0, "within 5% of the time limit: 1 of the cases (seeds 7)");
}

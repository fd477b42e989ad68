//! What a run's summary says of the run before, and of a failure.

use serde_json::json;

use crate::contest;

#[test]
fn a_plain_run_stands_to_the_one_before_as_compare_says() {
    let folder = contest("");
    let first = folder.run("tester run --seeds 0-9 --json").exits(0).json();
    assert_eq!(first["previous"], json!(null));
    // Neither a run on other seeds nor one on picked seeds is the run before.
    folder.run("tester run --seeds 10-11 -e FAIL=1210").exits(1);
    folder.run("tester run --failed").exits(1);
    let found = &folder.run("tester run --seeds 2-9 -e GAIN=100 --json").json()["previous"];
    let compared = folder.run("tester compare latest~3 latest --json").json();
    assert_eq!((&found["run"], &found["pairs"]), (&first["run"], &json!(8)));
    assert_eq!((&found["verdict"], &found["gain"]), (&json!("better"), &compared["gain"]));

    folder.run("tester run --seeds 2-9 -e GAIN=100").expect(0, "the run before: unclear");
    folder.run("tester run --seeds 2-9 --time-limit 90").expect(0, "1.5× the time limit");
    folder.write("in/0002.txt", "7\n");
    let on_other_cases = folder.run("tester run --seeds 2-9 --json").exits(0).json();
    assert_eq!(on_other_cases["previous"], json!(null));
}

#[test]
fn in_a_short_contest_one_failure_is_a_submission_of_0() {
    let folder = contest("measure = 'sum'\nall_or_nothing = true");
    let clean = folder.run("tester run").expect(0, "14,466,000 (1,205,500.0 per case)");
    assert!(!clean.stdout.contains("score 0") && !clean.stdout.contains("Mean score"));
    folder.run("tester run -e FAIL=1203").expect(1, "Submission           would score 0");
    let listed = folder.run("tester list --json").json();
    assert_eq!([0, 1].map(|row| listed[row]["would_score_zero"] == true), [false, true]);
    folder.run("tester list").expect(0, "scores 0  ");
}

#[test]
fn the_command_that_repeats_a_failure_has_its_clock() {
    let folder = contest("");
    let ran = folder.run("tester run --seeds 3 -e FAIL=1203 --time-scale 2 --clock cpu");
    ran.expect(1, "$ tester try 3 --time-scale 2 --clock cpu --env 'FAIL=1203'\n");
}

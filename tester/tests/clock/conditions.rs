//! The scale and the clock as conditions of a run.

use crate::{column, contest};

/// It scores more with more time.
const SCALING: &str = "read seed; echo $((TESTER_TIME_SCALE * 100 + seed))";

#[test]
fn the_same_solver_at_two_scales_gets_a_verdict_that_names_them() {
    let folder = contest(12, SCALING);
    folder.run("tester run").exits(0);
    let baseline = folder.read("scores.csv");
    let ran = folder.run("tester run --time-scale 2 --against latest");
    ran.expect(0, "Verdict: better").expect(0, "with a time scale of 2 against 1");
    assert_eq!(folder.read("scores.csv"), baseline);

    // A file says it too, away from its history.
    column(&folder, "--time-scale 2 --clock cpu", "score");
    folder.run("rm -r .tester").exits(0);
    let ran = folder.run("tester compare scores.csv last.csv");
    ran.expect(0, "time scale of 2 against 1").expect(0, "on the CPU clock against the wall clock");
    let ran = folder.run("tester merge scores.csv last.csv -o both.csv");
    ran.expect_stderr(2, "different time scales: 1 in scores.csv, but 2 in last.csv");
}

#[test]
fn a_baseline_keeps_its_clock_only_where_the_clock_is_what_is_tested() {
    let folder = contest(20, SCALING);
    folder.run("tester run --name first --seeds 0-14").exits(0);
    for flags in ["--seeds 0-19", "--interleave"] {
        let ran = folder.run(&format!("tester run --time-scale 2 --against first {flags}"));
        ran.expect(0, "Verdict: better").expect(0, "with a time scale of 2 against 1");
    }

    // More time must not hide that this solver is worse.
    folder.set_solver("read seed; echo $((TESTER_TIME_SCALE * 90 + seed))");
    let ran = folder.run("tester run --time-scale 3 --against first");
    ran.expect(0, "against first replayed").expect(0, "Verdict: worse\n");
    folder.write("tester.toml", folder.read("tester.toml") + "time_scale = 3\n");
    let ran = folder.run("tester run --against first").expect(0, "Verdict: worse\n");
    assert!(!ran.stderr.contains("is played"), "it was measured twice: {}", ran.stderr);
}

#[test]
fn a_run_with_more_time_sets_no_best_score_for_usual_runs() {
    let folder = contest(1, SCALING);
    column(&folder, "--time-scale 10", "score");
    assert_eq!(column(&folder, "", "ratio")[0].parse(), Ok(1.0));
    assert_eq!(
        column(&folder, "--time-scale 5 --time-limit 120 -- echo 500", "ratio")[0].parse(),
        Ok(0.5)
    );
}

#[test]
fn the_projects_own_scale_is_usual_and_a_run_resumes_only_at_its_own() {
    let folder = contest(1, SCALING);
    folder.run("tester run").exits(0);
    folder.write("tester.toml", folder.read("tester.toml") + "time_scale = 3\nclock = 'CPU'\n");
    folder.run("tester run").exits(0);
    assert_eq!(folder.column("scores.csv", "score"), ["300"]);
    folder.run("tester run --resume --time-scale 2").expect_stderr(2, "another time scale (3)");
    folder.run("tester run --resume --clock wall").expect_stderr(2, "it ran on the CPU clock");
}

#[test]
fn a_bad_scale_or_clock_is_refused() {
    let folder = contest(1, SCALING);
    for scale in ["0", "-1", "nan", "inf", "1e9", "fast"] {
        folder.run(&format!("tester run --time-scale {scale}")).expect_stderr(2, "0.001 to 1000");
    }
    folder.run("tester run --clock sun").expect_stderr(2, "`wall` or `cpu`");
}

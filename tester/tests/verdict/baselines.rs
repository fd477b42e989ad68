//! A revision means its solver, and a baseline has every seed.

use crate::folder::Folder;
use crate::{contest, scoring};

const SAME: &str = "unclear (every score is the same)";

/// HEAD has a solver of 1100 beside the `scores.csv` of its parent's, which is of 1000.
fn with_stale_head() -> Folder {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --seeds 0-99");
    folder.commit();
    folder.solve(&scoring(1100));
    let verdict = folder.ok("tester run --against HEAD --stop-early");
    assert!(verdict.verdict().starts_with("better"), "{verdict:#?}");
    folder.commit();
    folder
}

#[test]
fn a_commit_is_not_beaten_by_its_own_solver() {
    let folder = with_stale_head();
    assert_eq!(folder.ok("tester run --against HEAD --csv out/a.csv").verdict(), SAME);
    assert_eq!(folder.ok("tester compare HEAD latest").verdict(), SAME);
    assert_eq!(folder.ok("tester compare HEAD:scores.csv latest").verdict(), "better");
    let ran = folder.ok("tester compare HEAD~1 HEAD").expect(0, "baseline   HEAD~1 ");
    assert_eq!(ran.verdict(), "better");
}

#[test]
fn a_fresh_clone_says_whose_scores_it_has_and_plays_the_commit_once() {
    let folder = with_stale_head();
    folder.ok("rm -r .tester");
    let parent = folder.ok("git rev-parse --short=7 HEAD~1").stdout;
    let compared = folder.ok("tester compare HEAD~1 HEAD");
    let expected = format!("with the scores of {} in place of HEAD's", parent.trim());
    assert!(compared.verdict().contains(&expected), "{compared:#?}");
    folder.ok(compared.verdict().split('`').nth(1).unwrap());
    assert_eq!(folder.ok("tester compare HEAD~1 HEAD").verdict(), "better");

    folder.ok("rm -r .tester");
    folder.solve(&scoring(1050));
    for runs in [2, 3] {
        assert_eq!(folder.ok("tester run --against HEAD").verdict(), "worse");
        assert_eq!(folder.stored_runs(), runs);
    }
}

#[test]
fn a_commit_that_was_never_run_gets_todays_ignored_files_and_none_of_the_shells_switches() {
    let folder = contest("echo $(($(cat weights || echo 1) + ${LEVER:-0} + seed % 7))");
    folder.write("weights", "1000");
    folder.commit();
    assert_eq!(folder.ok("tester run --against HEAD --csv out/a.csv").verdict(), SAME);
    folder.ok("rm -r .tester");
    let ran = folder.ok("env LEVER=100 tester run --against HEAD");
    assert_eq!(ran.verdict(), "better, with LEVER set otherwise in the shell");
}

#[test]
fn the_seeds_are_those_that_the_baseline_planned_or_else_the_projects() {
    let folder = with_stale_head();
    let pairs = |line: &str| folder.ok(line).json()["comparison"]["pairs"].take();
    assert_eq!(pairs("tester run --against latest --json"), 100);
    folder.ok("tester run --seeds 0-2");
    folder.solve(&scoring(900));
    let ran = folder.ok("tester run --against latest").expect(0, "40 paired seeds");
    assert_eq!(ran.verdict(), "worse");
    assert_eq!(pairs("tester run --against HEAD~1 --seeds 90-129 --json"), 40);
}

#[test]
fn a_run_of_some_of_the_cases_does_not_narrow_the_next() {
    for (flags, baseline) in
        [("--where 'seed<20'", "HEAD"), ("--where 'seed<20'", "latest"), ("--seeds 0-19", "HEAD")]
    {
        let folder = contest(&scoring(900));
        folder.ok("tester run");
        folder.solve(&scoring(1000));
        folder.ok(&format!("tester run {flags}"));
        folder.commit();
        folder.solve("[ $seed -lt 20 ] && echo 1100 || echo 200");
        assert_eq!(folder.ok(&format!("tester run --against {baseline}")).verdict(), "worse");
    }
}

#[test]
fn a_program_that_the_build_did_not_make_is_not_the_commits() {
    let folder = contest("");
    folder.edit("tester.toml", "run = './solver'", "build = 'cc -DK=1000 main.c'\nrun = './a.out'");
    folder.write("main.c", "#include <stdio.h>\nint main() { printf(\"%d\", K); }");
    folder.write(".gitignore", "a.out\nout\n");
    folder.ok("cc -DK=2000 main.c");
    folder.ok("tester run --no-build");
    folder.commit();
    let ran = folder.ok("tester run --against HEAD");
    assert!(ran.verdict() == SAME && !ran.stderr.contains("judge"), "{ran:#?}");
}

#[test]
fn seeds_that_a_run_failed_give_no_verdict_on_the_rest() {
    let folder = contest("[ $seed -lt 15 ] && exit 1; echo 1000");
    folder.run("tester run --name broken").exits(1);
    folder.solve("echo 10");
    let ran = folder.ok("tester run --failed --against broken");
    assert!(ran.verdict().starts_with("unclear (these seeds were picked"), "{ran:#?}");
    assert_eq!(folder.ok("tester compare broken latest").verdict(), ran.verdict());
}

#[test]
fn a_commits_old_scores_are_not_filled_in_with_todays_ignored_files() {
    let folder = contest("echo $(($(cat weights) + seed % 7))");
    folder.write("weights", "1000");
    folder.ok("tester run");
    folder.commit();
    folder.ok("rm -r .tester");
    folder.write("weights", "1500");
    assert_eq!(folder.ok("tester run --against HEAD --seeds 20-59").verdict(), SAME);
}

//! `scores.csv` as the baseline, and runs against a baseline that are resumed or interleaved.

use crate::contest::contest;
use crate::folder::{Folder, Ran, send, wait_until};

#[test]
fn a_run_with_nothing_accepted_leaves_the_file_alone() {
    let folder = contest("echo 7", "");
    folder.score("");
    folder.set_solver("exit 1");
    folder.run("tester run").expect_stderr(1, "no case of this run was accepted");
    assert_eq!(folder.column("scores.csv", "score"), ["7", "7"]);
}

#[test]
fn replaced_results_come_back_by_the_command_that_is_printed() {
    let folder = contest("echo 7", "");
    folder.score("");
    for is_stored in [true, false] {
        if !is_stored {
            folder.write("scores.csv", "seed,score\n0,3\n1,4\n");
        }
        let before = folder.column("scores.csv", "score");
        let ran = folder
            .run("tester run -- echo 9")
            .expect_stderr(0, "replaced another solver's results");
        assert_eq!(folder.column("scores.csv", "score"), ["9", "9"]);
        let command = ran.stderr.split('`').nth(1).unwrap();
        assert_eq!(command.starts_with("tester show"), is_stored);
        folder.run(command).exits(0);
        assert_eq!(folder.column("scores.csv", "score"), before);
    }
    assert!(!folder.run("tester run").exits(0).stderr.contains("replaced"));
}

/// A script that logs its `name` and seed, and waits from the fifth line of the log for `go`.
fn gated(folder: &Folder, name: &str, score: &str) -> String {
    let [log, gate] = ["log", ".tester/go"].map(|name| folder.path(name));
    format!(
        "read seed; echo {name} $seed >> {log:?}\n\
         while [ $(wc -l < {log:?}) -gt 4 ] && [ ! -e {gate:?} ]; do sleep 0.02; done\n\
         echo $(({score}))"
    )
}

fn interrupt(folder: &Folder, line: &str) {
    let tester = folder.start(line);
    wait_until(|| folder.read("log").lines().count() == 5);
    send(libc::SIGINT, &tester);
    Ran::from(tester.wait_with_output().unwrap()).expect_stderr(130, "--resume");
    folder.write(".tester/go", "");
}

#[test]
fn a_resumed_run_keeps_its_baseline_and_stops_early() {
    let folder = contest("echo 100", "");
    folder.score("--seeds 0-39 --csv base.csv");
    folder.set_solver(&gated(&folder, "new", "500 + seed"));
    interrupt(&folder, "tester run --against base.csv --stop-early --measure sum");
    folder.write("base.csv", "seed,score\n0,9999\n");
    let summary = folder.run("tester run --resume --json").exits(0).json();
    assert_eq!(summary["comparison"]["verdict"], "better");
    assert_eq!(summary["comparison"]["measure"], "sum");
    assert_eq!(summary["stopped_early"], true);
}

#[test]
fn a_file_of_scores_sets_the_seeds_and_is_refused_on_other_cases() {
    let folder = contest("echo 100", "");
    let rows = String::from_iter((0..40).map(|seed| format!("{seed},{}\n", 50 + seed % 3)));
    folder.write("base.csv", format!("seed,score\n{rows}"));
    folder.run("tester run --against base.csv").expect(0, "Verdict: better");
    assert_eq!(folder.column("scores.csv", "seed").len(), 40);
    folder.write("base.csv", "seed,score,case_hash\n0,5,aaaaaaaaaaaaaaaa\n");
    folder.run("tester run --against base.csv --seeds 9").expect_stderr(2, "none of these seeds");
    folder.run("tester run --against base.csv").expect_stderr(2, "seed 0 is a different case");
}

#[test]
fn seeds_that_the_baseline_has_run_first() {
    let folder = contest("read seed; echo $seed >> log; echo 1", "");
    folder.write("base.csv", "seed,score\n3,1\n8,1\n");
    folder.write("seeds.txt", "1\n3\n5\n8\n9\n");
    folder
        .run("tester run --against base.csv --seeds-from seeds.txt")
        .expect_stderr(0, "lacks 3 of these 5");
    let log = folder.read("log");
    let mut first = Vec::from_iter(log.lines().take(2));
    first.sort_unstable();
    assert_eq!(first, ["3", "8"]);
}

#[test]
fn interleaving_runs_both_solvers_seed_by_seed_in_either_order() {
    let folder = contest("", "");
    // The machine gets quicker: whatever runs later scores 50 more.
    let boost = format!("$(cat {:?})", folder.path(".tester/boost"));
    folder.write(".tester/boost", "0");
    folder.set_solver(&gated(&folder, "old", &format!("100 + seed + {boost}")));
    folder.score("--name old");
    folder.write("log", "");
    folder.write(".tester/boost", "50");
    folder.set_solver(&gated(&folder, "new", &format!("90 + seed + {boost}")));
    interrupt(&folder, "tester run --against old --interleave --seeds 0-39");

    let summary = folder.run("tester run --resume --json").exits(0).json();
    assert_eq!(summary["comparison"]["verdict"], "worse");
    assert_eq!(summary["comparison"]["losses"], 40);
    let log = folder.read("log");
    let mut lines = Vec::from_iter(log.lines().map(|line| line.split_once(' ').unwrap()));
    lines.remove(4);
    assert_eq!(lines.len(), 80);
    assert!(lines.chunks(2).all(|pair| pair[0].1 == pair[1].1 && pair[0].0 != pair[1].0));
    let old_first = lines.chunks(2).filter(|pair| pair[0].0 == "old").count();
    assert!((3..=37).contains(&old_first), "{old_first}");
    assert_eq!(folder.column("scores.csv", "score")[0], "140");
    assert_eq!(folder.read("out/0000.txt"), "140\n");
    assert_eq!(folder.info("latest~1")["solver"], folder.info("old")["solver"]);
    assert_eq!(folder.info("latest")["load"]["jobs"], 1);
}

#[test]
fn interleaving_needs_the_baselines_solver() {
    let folder = contest("echo 5", "");
    folder.score("");
    folder.commit();
    folder.set_solver("echo 6");
    folder.run("rm -r .tester");
    folder
        .run("tester run --against scores.csv --interleave")
        .expect_stderr(2, "needs the baseline's solver");
    let summary = folder.run("tester run --against HEAD --interleave --json").exits(0).json();
    assert_eq!(summary["comparison"]["baseline"]["mean_score"], 5.0);
}

//! Where a search starts, what it finds, and how it ends.

use std::collections::HashSet;

use crate::contest::{confirmed, contest, edit, tune};
use crate::folder::{Folder, send, wait_until};

/// Best at 70. `IDLE` does nothing.
fn hill(more: &str) -> Folder {
    let script = "miss=$((${X:-10} - 70)); echo $((10000 + seed - miss * miss))";
    contest(script, &format!("params.X.int = [0, 100]\nparams.IDLE.real = [0, 1]\n{more}"))
}

#[test]
fn it_finds_the_top_on_few_seeds_and_says_what_mattered() {
    let folder = hill("");
    let found = tune(&folder, "--trials 24");
    assert!(confirmed(&found).parse::<i32>().unwrap().abs_diff(70) <= 2, "{found:#}");
    let trials = found["trials"].as_array().unwrap();
    assert_eq!(trials.len(), 24);
    assert!(trials.iter().filter(|trial| trial["cases"] == 4).count() > 12);
    assert_eq!(found["winner"]["cases"], 12);
    let importance = |place: usize| found["parameters"][place]["importance"].as_f64();
    assert!(importance(0).unwrap_or(0.0) < 0.05 && importance(1).unwrap() > 0.95, "{found:#}");

    let calls = folder.read("calls");
    folder.run("tester tune").expect_stderr(0, "Its search is over, at trial 24");
    assert_eq!(folder.read("calls"), calls);
    assert_eq!(tune(&folder, "--trials 26")["trials"].as_array().unwrap().len(), 26);
}

#[test]
fn starts_come_first_and_take_what_they_lack_from_the_defaults() {
    let folder = hill("start = [{ x = 33, IDLE = 1 }]");
    edit(&folder, "[run]", "env.IDLE = 0.25\n[run]");
    let found = tune(&folder, "--trials 3 --start X=71");
    assert_eq!(found["trials"][0]["setting"].to_string(), r#"{"IDLE":"0.25","X":"71"}"#);
    assert_eq!(found["trials"][1]["setting"].to_string(), r#"{"IDLE":"1.0","X":"33"}"#);

    folder
        .run("tester tune --start Y=1")
        .expect_stderr(2, "`Y` is not a parameter; they are IDLE, X");
    edit(&folder, "33", "3.5");
    folder
        .run("tester tune")
        .expect_stderr(2, "line 15: X=3.5 is not a whole number from 0 to 100");
}

#[test]
fn a_budget_ends_a_search_that_has_no_other_end() {
    let folder = hill("");
    folder.run("tester tune --budget 30").expect_stderr(2, "a time with its unit");
    tune(&folder, "--budget 2s --confirm 10");
    let calls = folder.read("calls");
    folder.run("tester tune --budget 2s --confirm 10").expect_stderr(0, "Its search is over");
    assert_eq!(folder.read("calls"), calls);
}

#[test]
fn a_killed_study_keeps_every_result() {
    let hold = "[ -e .tester/hold ] && [ $(wc -l < calls) -ge $(cat .tester/hold) ] && sleep 1000";
    let folder =
        contest(&format!("{hold}\necho $((100 + ${{X:-0}}))"), "params.X.choice = [1, 2, 3]");
    // Among the defaults, the trials and the confirmation.
    let stops = [5, 18, 50];
    for stop in stops {
        folder.write(".tester/hold", stop.to_string());
        let mut tester = folder.start("tester tune -j 1 --study a");
        wait_until(|| folder.read("calls").lines().count() >= stop);
        wait_until(|| stored_results(&folder) + stops.partition_point(|&at| at <= stop) >= stop);
        send(libc::SIGKILL, &tester);
        tester.wait().unwrap();
    }
    std::fs::remove_file(folder.path(".tester/hold")).unwrap();
    let found = tune(&folder, "--study a --resume");
    assert_eq!(confirmed(&found), "3");
    let calls = folder.read("calls");
    assert_eq!(found["runs"], HashSet::<&str>::from_iter(calls.lines()).len());
    assert_eq!(found["runs"], calls.lines().count() - stops.len());
}

fn stored_results(folder: &Folder) -> usize {
    folder.run("cat .tester/studies/a/runs/*/results.jsonl").stdout.lines().count()
}

#[test]
fn a_cliff_is_named_and_counts_as_its_parameters_effect() {
    let script =
        "[ ${X:-1} = 8 ] && echo 7500 || echo $((10000 + (seed * ${X:-1} + ${Y:-0}) % 20))";
    let folder = contest(script, "params.X.int = [1, 8]\nparams.Y.int = [0, 99]");
    let found = tune(&folder, "--trials 24 --confirm 10");
    let [cliff] = &found["cliffs"].as_array().unwrap()[..] else { panic!("{found:#}") };
    assert_eq!(cliff["condition"], "X>=8");
    assert!((cliff["loss"].as_f64().unwrap() - 0.25).abs() < 0.005, "{cliff}");
    // One value in eight loses a log ratio of 0.288.
    assert!((found["parameters"][0]["loss"].as_f64().unwrap() - 0.035).abs() < 0.003, "{found:#}");
    let shown = folder.run("env COLUMNS=80 tester tune --show").expect(0, "there lost 25%.");
    assert!(shown.stdout.lines().all(|line| line.chars().count() <= 80), "{}", shown.stdout);
}

#[test]
fn the_one_case_that_decides_a_confirmation_is_named() {
    let script =
        "case $X-$seed in b-17) echo 10 ;; b-*) echo $((1010 + seed % 3)) ;; *) echo 1000 ;; esac";
    let folder = contest(script, "params.X.choice = ['a', 'b']");
    let found = tune(&folder, "");
    assert_eq!(found["confirmed"], false);
    assert_eq!(found["deciding_case"]["seed"], 17, "{found:#}");
    assert_eq!(found["deciding_case"]["verdict_without"], "better");
    folder.run("tester tune --show").expect(0, "Seed 17 decides this: the defaults got 1,000");
    assert!(tune(&folder, "--seeds 20-31")["deciding_case"].is_null());
}

#[test]
fn a_lack_of_fresh_seeds_is_found_before_anything_runs() {
    let folder = contest("echo $((100 + seed + ${X:-0}))", "params.X.choice = [1, 20]");
    folder.run("tester tune --seeds 100-115").expect_stderr(2, "10 fresh cases above seed 115");
    folder.run("tester tune --confirm 200").expect_stderr(2, "has 108 and");
    assert_eq!(folder.read("calls"), "");
    // Twice the search's seeds would be 24.
    assert_eq!(tune(&folder, "--seeds 93-104")["confirmation"]["pairs"], 15);
}

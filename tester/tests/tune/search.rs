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

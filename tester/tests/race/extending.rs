//! `--extend`.

use crate::contest;

fn seeds_of(played: &[(u64, String)], name: &str) -> Vec<u64> {
    let mut seeds = Vec::from_iter(played.iter().filter(|it| it.1 == name).map(|it| it.0));
    seeds.sort();
    seeds
}

#[test]
fn a_run_gets_more_seeds_from_its_own_solver() {
    let folder = contest("echo $((seed + V))");
    folder.ok("tester run --name trial --seeds 0-3 -e V=1 --time-limit 50");
    folder.solve("solver", "echo 999");
    folder.played();
    let summary = folder.ok("tester run --extend trial --seeds 2-7 --json").json();
    assert_eq!(summary["cases"], 8);
    assert_eq!(seeds_of(&folder.played(), "solver1"), [4, 5, 6, 7]);
    assert_eq!(folder.column("scores.csv", "score"), ["1", "2", "3", "4", "5", "6", "7", "8"]);
    assert_eq!(folder.ok("tester list --json").json().as_array().unwrap().len(), 1);

    folder.run("tester run --extend trial --seeds 0-7").expect_stderr(0, "has all of these seeds");
    folder.run("tester run --extend trial --time-limit 9").expect_stderr(2, "other limits");
    folder.run("tester run --extend nothing").expect_stderr(2, "no stored run is called");
    folder.write_program("judge", "#!/bin/sh\necho Score = 1\n");
    folder.run("tester run --extend trial").expect_stderr(2, "the judge has changed");
    assert_eq!(folder.played(), []);
}

#[test]
fn an_early_better_prints_the_command_that_finishes_it() {
    let folder = contest("echo $((100 + seed % 7))");
    folder.ok("tester run --seeds 0-199");
    folder.commit();
    folder.solve("solver", "echo $((200 + seed % 7))");
    let early = folder.run("tester run --against HEAD --stop-early").expect(0, "Verdict: better");
    assert_eq!(folder.column("scores.csv", "score")[0], "100");
    let command = early.stderr.split('`').find(|part| part.contains("--extend")).unwrap();

    let whole = folder.ok(&format!("{command} --json")).json();
    assert_eq!(whole["comparison"]["pairs"], 200);
    assert_eq!(whole["comparison"]["method"], "bootstrap");
    let scores = folder.column("scores.csv", "score");
    assert_eq!((scores.len(), scores[0].as_str()), (200, "200"));
}

#[test]
fn an_old_run_does_not_replace_a_later_ones_results() {
    let folder = contest("echo 5");
    folder.ok("tester run --name old --seeds 0-3");
    folder.solve("solver", "echo 6");
    folder.ok("tester run");
    folder.run("tester run --extend old").expect_stderr(0, "left alone");
    assert_eq!(folder.column("scores.csv", "score"), ["6"; 20]);
}

#[test]
fn the_baseline_is_extended_with_it_and_the_interval_allows_for_the_second_look() {
    for flag in ["", "--interleave"] {
        let folder = contest("echo $((1000 + seed * 37 % 100))");
        folder.ok("tester run --name old");
        folder.solve("solver", "V=x; echo $((1000 + seed * 61 % 100))");
        folder.ok(&format!("tester run --name new --against old {flag}"));
        folder.played();
        let extended = folder.ok("tester run --extend new --seeds 0-39 --json").json();
        let twice = Vec::from_iter((20..40).flat_map(|seed| [seed, seed]));
        assert_eq!(seeds_of(&folder.played(), "solver"), twice);
        assert_eq!(extended["comparison"]["pairs"], 40);
        let again = folder.ok("tester compare old new --json").json();
        assert_eq!(again["interval"], extended["comparison"]["interval"]);

        let whole = folder.ok("tester run --seeds 0-39 --against old --json").json();
        let width = |run: &serde_json::Value| {
            let ends = &run["comparison"]["interval"];
            ends[1].as_f64().unwrap() - ends[0].as_f64().unwrap()
        };
        // Student's quantiles at 0.5% and 5% are 2.98 and 2.02.
        let ratio = width(&extended) / width(&whole);
        assert!((1.4..1.55).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_stored_runs_failure_is_repeated_with_its_own_solver() {
    let folder = contest("echo 5");
    folder.ok("tester run --name good --seeds 0-3");
    folder.solve("solver", "[ $seed = 2 ] && exit 1; echo 5");
    folder.run("tester run --name bad --seeds 0-3").expect(1, "$ tester try 2\n");
    folder.solve("solver", "echo 5");
    let command = "tester try 2 --again bad";
    folder.run("tester show bad").expect(0, command);
    folder.run("tester compare good bad").expect(0, command);
    folder.run(command).exits(1);
}

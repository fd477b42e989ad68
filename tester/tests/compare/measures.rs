//! The four measures, with zeros, negative scores and failures.

use serde_json::{Value, json};

use crate::csv;
use crate::folder::{Folder, GIVE_UP};

const MEASURES: [&str; 4] = ["geometric", "sum", "relative", "rank"];

/// A file of `rows` seeds, where `None` is a failure.
fn file(rows: u64, score: impl Fn(u64) -> Option<i64>) -> String {
    csv("score,verdict", rows, |seed| {
        score(seed).map_or("0,WA".into(), |score| format!("{score},AC"))
    })
}

fn pair(rows: u64, scores: impl Fn(u64) -> [Option<i64>; 2]) -> Folder {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("a.csv", file(rows, |seed| scores(seed)[0]));
    folder.write("b.csv", file(rows, |seed| scores(seed)[1]));
    folder
}

fn compared(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("tester compare a.csv b.csv --json {flags}")).exits(0).json()
}

/// The first letters of the verdicts, in the order of [`MEASURES`].
fn verdicts(folder: &Folder, flags: &str) -> String {
    let verdict =
        |measure| compared(folder, &format!("--measure {measure} {flags}"))["verdict"].to_string();
    MEASURES.map(|measure| verdict(measure)[1..2].to_string()).concat()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn each_measure_gives_its_own_figures_and_verdict() {
    let folder = pair(200, |seed| if seed % 10 == 0 { [10, 100] } else { [100, 85] }.map(Some));
    let geometric = 10_f64.powf(0.1) * 0.85_f64.powf(0.9);
    for (measure, before, after) in [
        ("geometric", 0.1_f64.powf(0.1), 0.1_f64.powf(0.1) * geometric),
        ("sum", 91.0, 86.5),
        ("relative", 0.91, 0.865),
        ("rank", 0.95, 0.55),
    ] {
        let found = compared(&folder, &format!("--measure {measure}"));
        assert_eq!((&found["measure"], &found["warnings"]), (&json!(measure), &json!([])));
        assert_near(&found["baseline"]["figure"], before);
        assert_near(&found["candidate"]["figure"], after);
        assert_near(&found["change"], after / before - 1.0);
    }
}

#[test]
fn with_no_measure_named_the_opposite_of_another_is_a_warning() {
    let folder =
        pair(200, |seed| if seed % 2 == 0 { [100, 110] } else { [10_000, 9700] }.map(Some));
    assert_eq!(verdicts(&folder, ""), "bwbu");
    let found = compared(&folder, "");
    assert_eq!((&found["verdict"], &found["measure"]), (&json!("better"), &json!("geometric")));
    let warnings = found["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("the candidate is worse by `sum` (-2.87%). "));
}

#[test]
fn stored_runs_set_the_best_scores_and_the_ranks() {
    let folder = pair(2, |_| [Some(10), Some(20)]);
    folder.write_program("judge", "#!/bin/sh\necho \"Score = $(cat \"$2\")\"\n");
    folder.write("in/0000.txt", "0\n");
    folder.write("in/0001.txt", "1\n");
    folder.write("tester.toml", "[problem]\nobjective = 'max'\nmeasure = 'rank'\njudge = './judge'\n[run]\nseeds = '0-1'\ntime_limit = 60\n");
    folder.run("tester run -- echo 40").exits(0);
    folder.run("tester run -- echo 20").exits(0);
    folder.run("tester show").expect(0, "Rank score           50.000%");
    // Of four entrants, b is beaten by one and ties with one.
    let ranked = compared(&folder, "");
    assert_near(&ranked["baseline"]["figure"], 1.0 - 3.0 / 4.0);
    assert_near(&ranked["candidate"]["figure"], 1.0 - 1.5 / 4.0);
    assert_near(&compared(&folder, "--measure relative")["candidate"]["figure"], 0.5);
}

#[test]
fn a_gain_reads_as_a_gain_when_minimising_and_released_keys_keep_their_signs() {
    let folder = pair(20, |_| [Some(100), Some(80)]);
    for (measure, change, gain) in [
        ("geometric", -0.2, 0.25),
        ("sum", -0.2, 0.2),
        ("relative", -0.25, 0.25),
        ("rank", -1.0, 1.0),
    ] {
        let found = compared(&folder, &format!("--objective min --measure {measure}"));
        assert_eq!(found["verdict"], "better");
        assert_near(&found["change"], change);
        assert_near(&found["gain_interval"][0], gain);
        assert_near(&found["gains"][0]["change"], -0.2);
    }
    let text = folder.run("tester compare a.csv b.csv --objective min").stdout;
    assert!(text.contains("Gain in geometric mean: +25.00%"), "{text}");
    assert!(text.contains("20.00% lower"), "{text}");
    assert!(!text.contains("-20"), "{text}");
}

#[test]
fn failures_count_as_losses_whatever_the_sign_and_the_objective() {
    for (score, objective) in [(100, "max"), (100, "min"), (-100, "max"), (-100, "min")] {
        let flags = format!("--objective {objective}");
        let failing = pair(40, |seed| [Some(score), (seed >= 10).then_some(score)]);
        assert_eq!(verdicts(&failing, &flags), "wwww", "{score} {objective}");
        assert_near(&compared(&failing, &format!("{flags} --measure sum"))["gain"], -0.25);
    }
    let one_new = pair(40, |seed| [Some(100), (seed > 0).then_some(200)]);
    assert_eq!(verdicts(&one_new, ""), "uuuu");
}

#[test]
fn many_fixed_failures_outweigh_lost_points_but_few_do_not_outweigh_a_large_loss() {
    let one_point =
        pair(100, |seed| [(seed >= 50).then_some(5000), Some(5000 - i64::from(seed == 99))]);
    assert_eq!(verdicts(&one_point, ""), "bbbb");
    let a_point_each = pair(100, |seed| [(seed >= 50).then_some(5000), Some(4999)]);
    assert_eq!(verdicts(&a_point_each, ""), "bbbb");
    let halved = pair(100, |seed| [(seed >= 8).then_some(5000), Some(2500)]);
    // Under `geometric`, the run with eight failures is the worse of the two the other way round.
    assert_eq!(verdicts(&halved, ""), "uwww");
    let too_few_to_prove = pair(100, |seed| [(seed >= 4).then_some(5000), Some(4999)]);
    assert_eq!(compared(&too_few_to_prove, "")["verdict"], "unclear");
    let nothing_else = pair(100, |seed| [(seed >= 4).then_some(5000), Some(5000)]);
    nothing_else.run("tester compare a.csv b.csv").expect(0, "unclear (only 4 fixed failures)");
}

#[test]
fn small_wins_without_a_ratio_do_not_outvote_a_collapse() {
    let negative = pair(100, |seed| [-5000, if seed < 10 { -500_000 } else { -4999 }].map(Some));
    assert_eq!(verdicts(&negative, ""), "wwwb");
    for fallen in [0, 50] {
        let zeros = pair(100, |seed| if seed < 3 { [5000, fallen] } else { [0, 1] }.map(Some));
        assert_eq!(compared(&zeros, "")["verdict"], "unclear");
    }
    assert_eq!(verdicts(&pair(20, |_| [Some(0), Some(5)]), ""), "bbbb");
}

#[test]
fn scores_of_zero_and_below_count_without_a_ratio() {
    let negative = pair(20, |_| [Some(-50), Some(-40)]);
    negative.run("tester compare a.csv b.csv").expect(0, "Verdict: better").expect(0, "0 or below");
    let ranked = negative.run("tester compare a.csv b.csv a.csv --json").json();
    assert_eq!(ranked["ranking"][0]["label"], "b.csv");
    let zero = pair(20, |seed| [10, if seed == 0 { 0 } else { 11 }].map(Some));
    assert_eq!(compared(&zero, "")["verdict"], "unclear");
}

#[test]
fn one_zero_wipes_out_neither_the_headline_nor_a_large_gain() {
    let folder = pair(100, |seed| [100, if seed == 7 { 0 } else { 200 }].map(Some));
    assert_eq!(verdicts(&folder, ""), "bbbb");
    assert_near(&compared(&folder, "")["candidate"]["ratio"], 0.01_f64.powf(0.01));
}

#[test]
fn too_few_seeds_give_no_interval_and_no_bands() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("a.csv", csv("score,n", 19, |seed| format!("100,{seed}")));
    folder.write("b.csv", csv("score", 19, |seed| if seed < 5 { "110" } else { "100" }.into()));
    let found = compared(&folder, "");
    assert_eq!((&found["interval"], &found["features"]), (&json!(null), &json!([])));
    folder.run("tester compare a.csv b.csv").expect(0, "too few seeds differ for an interval");
}

#[test]
fn the_measure_orders_a_ranking() {
    let folder =
        pair(3, |seed| [[1000, 10, 10], [500, 30, 11]].map(|run| Some(run[seed as usize])));
    folder.write("c.csv", file(3, |seed| (seed > 0).then_some(31)));
    for (measure, order) in
        [("geometric", "bac"), ("sum", "abc"), ("relative", "cba"), ("rank", "bca")]
    {
        let found = compared(&folder, &format!("c.csv --measure {measure}"));
        let labels =
            found["ranking"].as_array().unwrap().iter().map(|run| run["label"].as_str().unwrap());
        assert_eq!(labels.map(|label| &label[..1]).collect::<String>(), order, "{measure}");
    }
}

#[test]
fn a_tolerance_is_met_only_by_a_narrow_interval_and_no_new_failure() {
    let noisy = |seed: u64| [Some(1000), Some(950 + (seed * 37 % 101) as i64)];
    let folder = pair(200, noisy);
    assert_eq!(compared(&folder, "").get("within_tolerance"), None);
    assert_eq!(compared(&folder, "--tolerance 0.1%")["within_tolerance"], false);
    folder.run("tester compare a.csv b.csv --tolerance 2%").expect(0, "any change is within ±2%");
    folder.run("tester compare a.csv b.csv --tolerance 2").expect_stderr(2, "such as 2%");
    let failing = pair(200, |seed| if seed == 0 { [Some(1000), None] } else { noisy(seed) });
    assert_eq!(compared(&failing, "--tolerance 2%")["within_tolerance"], false);
}

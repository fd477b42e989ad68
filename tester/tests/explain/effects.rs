//! Printed figures, points, times and answers beside the verdict.

use serde_json::{Value, json};

use crate::contest;

fn metrics(found: &Value) -> Value {
    let all = found["metrics"].as_array().unwrap().iter();
    all.map(|it| json!([it["name"], it["baseline"], it["candidate"]])).collect()
}

#[test]
fn the_figures_of_the_solver_and_the_judge_come_largest_change_first() {
    let folder = contest(
        "echo \"[DATA] depth = $((10 + K))\n[DATA] size = $seed\n[DATA] loops = ${K}000\" >&2
        [ $K = 2 ] && echo '[DATA] added = 7' >&2; echo $((100 + K))",
    );
    folder.write_program(
        "judge",
        "#!/bin/sh\nread s < \"$2\"; echo \"Number of moves = $s\"; echo \"Score = $s\"\n",
    );
    folder.ok("tester run --name slow -e K=1");
    let ran = folder.ok("tester run --name fast -e K=2 --against slow").expect(0, "1,000  2,000");
    assert!(ran.stdout.lines().last().unwrap().starts_with("Verdict: "), "{ran:#?}");
    let found = folder.ok("tester compare slow fast --json").json();
    let expected = json!([
        ["loops", 1000.0, 2000.0],
        ["depth", 11.0, 12.0],
        ["number_of_moves", 101.0, 102.0],
        ["added", null, 7.0]
    ]);
    assert_eq!((metrics(&found), &found["points_per_case"]), (expected, &json!(1.0)));
}

#[test]
fn both_means_are_of_the_same_cases() {
    let folder = contest("");
    folder.write("a.csv", "seed,score,loops,cpu_ms\n0,5,10,20\n1,5,900,900\n2,5,900,40\n");
    folder.write("b.csv", "seed,score,loops,cpu_ms\n0,6,20,10\n1,0,1,1\n2,8,,20\n3,5,1,1\n");
    let found = folder.ok("tester compare a.csv b.csv --json").json();
    assert_eq!(metrics(&found), json!([["loops", 10.0, 20.0]]));
    assert_eq!(found["cpu_ms"], json!({ "baseline": 30.0, "candidate": 15.0, "change": -0.5 }));
    folder.run("tester compare a.csv b.csv").expect(0, "+2 on the 2 seeds that both passed");
}

#[test]
fn metric_regex_reads_new_logs_and_old_ones() {
    let folder = contest("echo \"it 1\nit $K,000 of 9,000\nT: 0.$K\" >&2; echo 5");
    folder.ok("tester run --name old -e K=2");
    folder.set_problem(r"metric_regex = ['^it (?<loops>\S+)', '^(?<name>\w+): (?<value>\S+)']");
    folder.ok("tester run --name new -e K=3");
    let found = folder.ok("tester compare old new --json").json();
    assert_eq!(metrics(&found), json!([["loops", 2000.0, 3000.0], ["t", 0.2, 0.3]]));
    folder.set_problem(r"metric_regex = 'it (\d+)'");
    folder.run("tester compare").expect_stderr(2, "line 4: the pattern needs a named group");
}

#[test]
fn answers_are_called_identical_only_when_that_is_known() {
    let folder = contest("echo 5; echo LLR");
    let identical = |runs: &str| {
        folder.ok(&format!("tester compare {runs} --json")).json()["answers"]["identical"].take()
    };
    folder.ok("tester run --name old");
    folder.commit();
    folder.set_solver("echo '5\nLLR'");
    folder.run("tester run --against HEAD").expect(0, "Answers: identical on every seed");
    assert_eq!(identical("HEAD:scores.csv latest"), true);

    folder.set_solver("read seed; echo 5; [ $seed = 2 ] && echo RLL || echo LLR");
    folder.run("tester run --against old").expect(0, "Answers: different on 1 seed (2)");
    assert_eq!(identical("old latest"), false);

    folder.write_rows("bare.csv", "score", 4, |_| "5".into());
    assert_eq!(identical("bare.csv latest"), Value::Null);
    assert!(!folder.ok("tester compare bare.csv latest").stdout.contains("Answers"));
}

#[test]
fn a_change_too_small_to_settle_is_no_difference() {
    let folder = contest("");
    folder.write_rows("a.csv", "score", 100, |_| "10000".into());
    folder.write_rows("b.csv", "score", 100, |seed| [9902, 10100][seed as usize % 2].to_string());
    folder.run("tester compare a.csv b.csv").expect(0, "unclear (no difference, within ±0.2");
    let found = folder.ok("tester compare a.csv b.csv --json").json();
    assert!(found["seeds_to_settle"].as_u64().unwrap() > 100_000);
    folder.write_rows("b.csv", "score", 100, |seed| [9910, 10110][seed as usize % 2].to_string());
    folder.run("tester compare a.csv b.csv").expect(0, "seeds in all would settle");
}

#[test]
fn the_hint_repeats_the_failure() {
    let folder = contest("[ $seed = \"$BAD\" ] && exit 1; echo 5");
    folder.ok("tester run --name base");
    let hint = "see `tester try 2 --time-limit 50 --env 'BAD=2'`";
    folder.run("tester run --against base -e BAD=2 --time-limit 50").expect(1, hint);
    // By now the source may have been edited.
    let hint = &hint.replace("'`", "' --again ");
    folder.run("tester compare").expect(0, hint);
    folder.run("tester show").expect(0, hint);
}

#[test]
fn where_one_failure_voids_all_a_run_with_one_comes_last() {
    let folder = contest("");
    folder.write_rows("low.csv", "score", 40, |seed| (100 + seed).to_string());
    folder.write_rows("mid.csv", "score", 40, |seed| (200 + seed).to_string());
    // It fails a seed that the others lack, and so beats them both in a pair.
    folder.write_rows("bold.csv", "score", 41, |seed| (900 * (40 - seed).min(1)).to_string());
    let order = || {
        let found = folder.ok("tester compare low.csv bold.csv mid.csv --json").json();
        [0, 1, 2].map(|place| found["ranking"][place]["name"].clone())
    };
    assert_eq!(order(), ["bold.csv", "mid.csv", "low.csv"]);
    folder.set_problem("all_or_nothing = true");
    assert_eq!(order(), ["mid.csv", "low.csv", "bold.csv"]);
    folder.run("tester compare low.csv bold.csv mid.csv").expect(0, "voids a submission");
    folder.run("tester compare low.csv bold.csv").expect(0, "(bold.csv would score 0");
}

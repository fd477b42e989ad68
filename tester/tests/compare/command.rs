use serde_json::{Value, json};

use crate::csv;
use crate::folder::{Folder, GIVE_UP};

fn folder_with(files: &[(&str, String)]) -> Folder {
    let folder = Folder::with_solver(GIVE_UP);
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

/// Scores that vary a hundredfold between cases.
fn usual(seed: u64) -> u64 {
    100 * (1 + seed * 37 % 100)
}

/// Compares `usual` scores with what `changed` makes of them.
fn compared(rows: u64, flags: &str, changed: impl Fn(u64, u64) -> u64) -> (Option<i32>, Value) {
    let folder = folder_with(&[
        ("a.csv", csv("score", rows, |seed| usual(seed).to_string())),
        ("b.csv", csv("score,n", rows, |seed| format!("{},{seed}", changed(seed, usual(seed))))),
    ]);
    let ran = folder.run(&format!("tester compare a.csv b.csv --json --fail-if-worse {flags}"));
    (ran.code, ran.json())
}

#[test]
fn it_prints_everything_in_each_format() {
    let before = |seed| match seed {
        3 | 4 => format!("0,TLE,{},desk", 20 + seed % 21),
        _ => format!("{},AC,{},desk", usual(seed), 20 + seed % 21),
    };
    let after = |seed| match seed {
        4 | 9 => "0,RE,laptop,killed by <SIGSEGV> | *core*".to_string(),
        _ => format!("{},AC,laptop,", usual(seed) * (95 + seed * 7 % 20) / 100),
    };
    let folder = folder_with(&[
        ("a.csv", csv("score,verdict,n,host", 40, before)),
        ("b.csv", csv("score,verdict,host,reason", 43, after)),
    ]);
    for format in ["terminal", "markdown", "json"] {
        let ran = folder.run(&format!("tester compare a.csv b.csv --format {format}")).exits(0);
        if format == "json" {
            let keys: Vec<String> = ran.json().as_object().unwrap().keys().cloned().collect();
            insta::assert_snapshot!("json_keys", keys.join("\n"));
        } else {
            insta::assert_snapshot!(format, ran.stdout);
        }
    }
}

#[test]
fn the_verdict_follows_the_ratios_and_the_objective() {
    let (code, up) = compared(30, "", |_, score| score * 11 / 10);
    assert_eq!((code, &up["verdict"], &up["wins"]), (Some(0), &json!("better"), &json!(30)));
    assert!((up["change"].as_f64().unwrap() - 0.1).abs() < 1e-9);
    let (code, min) = compared(30, "--objective min", |_, score| score * 11 / 10);
    assert_eq!((code, &min["verdict"], &min["change"]), (Some(1), &json!("worse"), &up["change"]));
    let (code, same) = compared(30, "", |_, score| score);
    assert_eq!((code, &same["verdict"], &same["ties"]), (Some(0), &json!("unclear"), &json!(30)));
    let (_, few) = compared(3, "", |_, score| score * 2);
    assert_eq!((&few["verdict"], &few["seeds_to_settle"]), (&json!("unclear"), &json!(6)));
}

#[test]
fn failing_a_case_never_looks_better() {
    let (code, one) = compared(30, "", |seed, score| if seed == 7 { 0 } else { score * 2 });
    assert_eq!((code, &one["verdict"]), (Some(1), &json!("unclear")));
    assert_eq!(one["new_failures"][0]["seed"], 7);
    let (_, many) = compared(30, "", |seed, score| if seed < 8 { 0 } else { score * 2 });
    assert_eq!(many["verdict"], "worse");
    assert_eq!(compared(4, "", |_, _| 0).1["verdict"], "worse");
}

#[test]
fn where_uses_the_features_of_either_side() {
    let changed = |seed, score| if seed < 20 { score / 2 } else { score * 2 };
    let (_, high) = compared(40, "--where 'N>=20' --where 'seed<38'", changed);
    assert_eq!((&high["verdict"], &high["pairs"]), (&json!("better"), &json!(18)));
    let bands = &compared(40, "", changed).1["features"][0]["bands"];
    assert_eq!((&bands[0]["to"], &bands[0]["losses"]), (&json!(9.0), &json!(10)));
    assert_eq!(bands[3]["wins"], 10);
}

#[test]
fn runs_that_cannot_be_compared_are_refused() {
    let folder = folder_with(&[
        ("a.csv", "seed,score,case_hash,trees\n1,5,00ab,1\n2,5,00cd,2\n".into()),
        ("b.csv", "seed,score,case_hash\n1,5,00AB\n2,5,00ef\n".into()),
        ("c.csv", "seed,score\n3,5\n".into()),
        ("d.csv", "seed,score\n1,5\n2,5\n".into()),
    ]);
    for (arguments, message) in [
        ("a.csv b.csv", "seed 2 is 00cd in a.csv and 00ef in b.csv"),
        ("d.csv a.csv b.csv", "case_hash differs on 1 seed"),
        ("a.csv c.csv", "no seed in common: a.csv has 1-2; c.csv has 3"),
        ("a.csv a.csv --where 'tree>1'", "did you mean `trees`?"),
        ("a.csv a.csv --where 'trees>9'", "no seed that the runs share has trees>9"),
        ("a.csv nowhere", "`nowhere` is not a file"),
        ("", "no run is stored"),
    ] {
        folder.run(&format!("tester compare {arguments}")).expect_stderr(2, message);
    }
}

#[test]
fn three_runs_are_ranked_and_a_failure_is_never_the_lowest_score() {
    let folder = folder_with(&[
        ("a.csv", "seed,score\n0,100\n1,10\n2,7\n".into()),
        ("b.csv", "seed,score\n0,50\n1,0\n".into()),
        ("c.csv", "seed,score,objective\n0,50,min\n1,20,min\n".into()),
    ]);
    insta::assert_snapshot!("ranking", folder.run("tester compare a.csv b.csv c.csv").stdout);
}

#[test]
fn a_run_that_fails_cases_never_stands_above_one_that_passes_them() {
    let scores = |level, failing| {
        csv("score", 40, |seed| format!("{}", if seed < failing { 0 } else { level + seed }))
    };
    let folder = folder_with(&[
        ("a.csv", scores(100, 0)),
        ("b.csv", scores(300, 0)),
        ("c.csv", scores(200, 3)),
    ]);
    let ranked = folder.run("tester compare a.csv b.csv c.csv --json").exits(0).json();
    assert_eq!(
        [0, 1, 2].map(|place| &ranked["ranking"][place]["label"]),
        ["b.csv", "a.csv", "c.csv"]
    );
}

#[test]
fn a_stored_runs_own_file_is_no_second_entrant() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester run --seeds 0-1").exits(0);
    folder.set_solver("exit 1");
    folder.run("tester run --seeds 0-1").exits(1);
    let listed = folder.run("tester list scores.csv --measure rank --json").exits(0).json();
    assert_eq!([0, 1, 2].map(|place| &listed[place]["figure"]), [1.0, 0.0, 1.0]);
}

#[test]
fn it_reads_revisions_and_stored_runs() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester run --seeds 0-3").exits(0);
    folder.run("tester compare").expect_stderr(2, "no baseline");
    folder.write("old/kept.csv", "seed,score\n1,1\n");
    folder.commit();
    folder.run("tester run --seeds 1-2").exits(0);
    folder.write("scores.csv", "not what was committed");
    for arguments in ["", "HEAD", "HEAD latest", "latest~1 latest", "HEAD:scores.csv latest"] {
        let found = folder.run(&format!("tester compare {arguments} --json")).exits(0).json();
        assert_eq!((&found["ties"], &found["only_in_baseline"]), (&json!(2), &json!([0, 3])));
    }
    folder.run("tester compare HEAD:old/kept.csv").expect(0, "1 win");
    let ran = folder.run("tester compare HEAD:gone.csv");
    ran.expect_stderr(2, "gone.csv is not committed at HEAD");
}

#[test]
fn a_file_with_no_targets_takes_those_of_the_other() {
    let folder = folder_with(&[
        ("a.csv", "seed,score\n0,50\n".into()),
        ("b.csv", "seed,score,target\n0,100,200\n".into()),
    ]);
    let found = folder.run("tester compare a.csv b.csv --json").exits(0).json();
    assert_eq!([&found["baseline"]["ratio"], &found["candidate"]["ratio"]], [0.25, 0.5]);
}

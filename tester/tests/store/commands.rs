//! The project's objective and judge, as `list`, `show`, `compare` and `merge` respect them.

use serde_json::json;
use treant_harness::store::Store;

use crate::folder::Folder;
use crate::{add_run, info, project, store, with_store};

fn listed(folder: &Folder, flags: &str, key: &str) -> serde_json::Value {
    let entries = folder.run(&format!("tester list --json {flags}")).exits(0).json();
    entries.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn correcting_the_objective_corrects_earlier_runs_and_their_files() {
    let folder = project();
    let settings = folder.read("tester.toml");
    folder.write("tester.toml", settings.replace("max", "min"));
    folder.run("tester run -- echo 100").exits(0);
    folder.write("old.csv", folder.read("scores.csv"));
    folder.commit();
    folder.write("tester.toml", settings);
    folder.run("tester run -- echo 200").exits(0);
    assert_eq!(listed(&folder, "", "share_of_best"), json!([0.5, 1.0]));
    for names in ["", "latest~1 latest", "old.csv latest"] {
        let compared = folder.run(&format!("tester compare {names} --json")).exits(0).json();
        assert_eq!((&compared["objective"], &compared["wins"]), (&json!("max"), &json!(6)));
    }
    folder.write("foreign.csv", "seed,score,objective\n0,5,min\n");
    folder.run("tester compare foreign.csv latest").expect_stderr(2, "minimises");
}

#[test]
fn scores_of_two_judges_are_not_mixed() {
    let folder = project();
    folder.run("tester run --seeds 0-2 --csv a.csv").exits(0);
    folder.write_program("judge", "#!/bin/sh\necho 'Score = 900'\n");
    folder.run("tester run --seeds 2-5 --csv b.csv").exits(0);
    assert_eq!(listed(&folder, "a.csv", "share_of_best"), json!([1.0, 1.0, 1.0]));
    folder.run("tester list").expect_stderr(0, "2 different judges");
    folder.run("tester merge a.csv b.csv -o all.csv").expect_stderr(2, "different judges");
    folder.run("tester merge latest~1 b.csv -o all.csv").expect_stderr(2, "different judges");
}

#[test]
fn list_and_show_give_the_measure_asked_for() {
    let (folder, Store { history, .. }) = with_store();
    for scores in [[10, 40], [20, 0], [20, 20]] {
        add_run(&history, info(), &scores.map(|score| (score, 0)));
    }
    assert_eq!(listed(&folder, "--measure sum", "figure"), json!([25.0, 10.0, 20.0]));
    assert_eq!(listed(&folder, "--measure relative", "figure"), json!([0.75, 0.5, 0.75]));
    let ranked = folder.read("tester.toml").replace("[problem]", "[problem]\nmeasure = 'rank'");
    folder.write("tester.toml", ranked);
    folder.run("tester list").expect(0, "66.667%").expect(0, "41.667%").expect(0, "75.000%");
    folder.run("tester show latest~1").expect(0, "41.667%");
    folder.run("tester show latest~1 --measure relative").expect(0, "50.000%");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    const TEXT: &str = "a\x1b]0;title\x07\x1b[2J\u{9b}2J\x7f\rb";
    let folder = project();
    let mut info = info();
    info.request.comment = Some(TEXT.into());
    info.request.arguments = vec![TEXT.into()];
    info.record.commit = Some(TEXT.into());
    add_run(&store(&folder).history, info, &[(1, 0)]);
    folder.write(TEXT, format!("seed,score,solver\n0,1,\"{TEXT}\"\n"));
    folder.write("other.csv", "seed,score,solver\n1,1,ff\n");
    for line in [
        "list F",
        "list --json F",
        "show",
        "show F",
        "restore latest -o F",
        "merge F other.csv -o x",
        "merge F -o F",
    ] {
        let ran = folder.run(&format!("tester {}", line.replace('F', &format!("'{TEXT}'"))));
        let shown = ran.stdout + &ran.stderr;
        let is_plain = !shown.replace('\n', "").contains(char::is_control);
        assert!(is_plain && !shown.is_empty(), "{line}: {shown:?}");
    }
}

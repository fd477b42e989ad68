use serde_json::json;

use crate::folder::{Folder, GIVE_UP};

#[test]
fn it_lists_stored_runs_with_the_ratio_that_other_commands_give() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester list").expect_stderr(0, "No run is stored");
    folder.commit();
    let summary = folder.run("tester run --seeds 0-1 -m 'first try' --json").json();
    folder.set_solver("exit 3");
    folder.run("tester run --seeds 0-1").exits(1);
    let listed = folder.run("tester list --json").json();
    assert_eq!(listed[0]["id"], summary["run"]);
    assert_eq!(listed[0]["ratio"], summary["geometric_mean_ratio"]);
    for (key, first, second) in [
        ("share_of_best", json!(1.0), json!(0.0)),
        ("failures", json!(0), json!(2)),
        ("dirty", json!(false), json!(true)),
        ("comment", json!("first try"), json!(null)),
    ] {
        assert_eq!((&listed[0][key], &listed[1][key]), (&first, &second), "{key}");
    }
    folder.run("tester list").expect(0, "+dirty").expect(0, "  first try\n");
}

#[test]
fn pahcers_runs_bests_and_objective_are_used() {
    let folder = Folder::with_solver(GIVE_UP);
    std::fs::remove_file(folder.path("tester.toml")).unwrap();
    folder.write("pahcer_config.toml", "[problem]\nobjective = 'Min'\n");
    folder.write("pahcer/best_scores.json", r#"{"0000": 50, "0001": 100}"#);
    let cases = [json!({"seed": 0, "score": 100}), json!({"seed": 1, "score": 100.2})];
    let result =
        json!({"start_time": "2025-09-20T10:00:00+09:00", "comment": "beam", "cases": cases});
    folder.write("pahcer/json/result_1.json", result.to_string());
    folder.write("mine.res", "{\"id\": 0, \"score\": 100.4}\n{\"id\": 1}\n");
    let listing = folder.run("env TZ=UTC0 tester list mine.res ./pahcer/json/result_1.json");
    insta::assert_snapshot!("list", listing.stdout);
    let listed = folder.run("tester list --json").json();
    let compared = folder.run("tester compare pahcer/json/result_1.json mine.res --json").json();
    assert_eq!(compared["baseline"]["ratio"], listed[0]["ratio"]);
}

//! Starting, following and stopping runs.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use treant_core::analysis::compare::live::turn;

use crate::folder::{send, wait_until};
use crate::served::{Served, contest, run, set_problem};

fn card_at(served: &Served, done: usize) -> Value {
    wait_until(|| {
        let card = &served.get("cards")[0];
        card["isRunning"] == true && card["done"] == done
    });
    served.get("cards")[0].clone()
}

fn wait_for_state(served: &Served, state: &str) -> Value {
    wait_until(|| served.get("status")["launch"]["state"] == state);
    served.get("status")["launch"].clone()
}

#[test]
fn a_started_run_is_followed_and_keeps_its_results_when_stopped() {
    let folder = contest();
    let baseline = run(&folder, "--seeds 0-99");
    let served = Served::start(&folder, "");
    folder.write(".tester/gate", "40");
    let comment = "-- touch 'mark' $(touch mark)";
    let form = json!({ "solver": "small", "seeds": "0-99", "name": "mine", "comment": comment });
    served.post("start", form.clone()).expect(200, "");
    served.post("start", form).expect(400, "has not ended yet");

    let early = card_at(&served, 40);
    assert_eq!(early["run"]["label"], "mine");
    assert_eq!(early["run"]["comment"], comment);
    assert_eq!(early["comparison"]["baseline"]["id"], baseline);
    assert_eq!((&early["planned"], &early["comparison"]["pairs"]), (&json!(100), &json!(40)));
    assert_eq!(served.get("status")["running"], 1);
    let id = early["run"]["id"].as_str().unwrap();
    served.post("name", json!({ "run": id, "text": "renamed" })).expect(200, "");

    // Clearing up after the contest's `vis` must spare the run.
    served.get(&format!("picture?seed=0&runs={id}"));
    folder.write(".tester/gate", "90");
    let late = card_at(&served, 90);
    let width = |card: &Value| {
        let interval = &card["comparison"]["interval"];
        interval[1].as_f64().unwrap() - interval[0].as_f64().unwrap()
    };
    assert!(width(&late) < width(&early));

    served.post("stop", json!({})).expect(200, "");
    wait_for_state(&served, "stopped");
    let row = &served.get("runs")["runs"][0];
    assert_eq!((&row["state"], &row["cases"]), (&json!("unfinished"), &json!(90)));
    assert_eq!((&row["run"]["name"], &row["solver"]), (&json!("renamed"), &json!("small")));
    assert!(!folder.path("mark").exists());
    folder.write(".tester/gate", "100");
    folder.run("tester run --resume").exits(0);
    assert_eq!(served.get("runs")["runs"][0]["state"], "finished");
}

/// `told` is the `comparison` of an event.
#[track_caller]
fn assert_same_figures(card: &Value, told: &Value) {
    for key in ["verdict", "gain", "pairs", "wins", "losses"] {
        assert_eq!(card["comparison"][key], told[key], "{key}");
    }
    assert!(told["gain_interval"].is_array(), "{told}");
    assert_eq!(card["comparison"]["interval"], told["gain_interval"]);
}

#[test]
fn a_card_has_the_figures_of_the_runs_own_events() {
    let folder = contest();
    let baseline = run(&folder, "--seeds 0-59");
    let twin = run(&folder, "--seeds 0-59");
    let served = Served::start(&folder, "");
    // The seeds are shuffled, and the run waits when it comes to 59.
    folder.write(".tester/gate", "59");
    let waits_at = (0..59).filter(|&seed| turn(seed) < turn(59)).count();
    let line = format!("tester run --events --against {baseline} -e EFFORT=9 -e FAIL_ON=7");
    let mut child = folder.command(&line).env("GATE", folder.path(".tester/gate")).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());

    let told = events.find(|it| it["event"] == "progress" && it["done"] == waits_at).unwrap();
    wait_until(|| served.get("cards")[0]["comparison"]["pairs"] == waits_at);
    let card = &served.get("cards")[0];
    assert_eq!((&card["done"], &card["failures"]), (&told["done"], &told["failed"]));
    assert_same_figures(card, &told["comparison"]);
    // The run has logged nothing against the twin, whose scores are the baseline's.
    assert_same_figures(&served.get(&format!("cards?against={twin}"))[0], &told["comparison"]);

    // A run that is cut short has no verdict but that of its last event.
    send(libc::SIGINT, &child);
    assert!(events.any(|it| it["event"] == "finished"));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_same_figures(&served.get("cards")[0], &told["comparison"]);

    folder.write(".tester/gate", "60");
    let resumed = folder.run("tester run --resume --events").exits(1).stdout;
    let finished: Value = serde_json::from_str(resumed.lines().last().unwrap()).unwrap();
    let summary = &finished["summary"];
    let last_milestone = || {
        let card = &served.get("cards")[0];
        assert_same_figures(card, &summary["comparison"]);
        card["comparison"]["milestones"].as_array().unwrap().last().unwrap().clone()
    };
    let logged = last_milestone();
    let log = format!(".tester/runs/{}/progress.jsonl", summary["run"].as_str().unwrap());
    folder.write(&log, format!("{told}\n"));
    assert_eq!(last_milestone()["pairs"], waits_at, "the log is read, and not worked out again");
    // Earlier releases kept no log.
    std::fs::remove_file(folder.path(&log)).unwrap();
    assert_eq!(last_milestone(), logged);
}

#[test]
fn a_form_holds_no_command_and_a_failed_build_is_shown() {
    let folder = contest();
    let served = Served::start(&folder, "");
    served.post("start", json!({ "solver": "touch mark" })).expect(400, "no [solvers.touch mark]");
    served.post("start", json!({ "command": ["touch", "mark"] })).expect(400, "unknown field");
    served.post("start", json!({ "seeds": "0 -- touch mark" })).expect(400, "is not a seed");
    served.post("start", json!({ "name": "latest" })).expect(400, "cannot name a run");
    served.post("start", json!({ "stopEarly": true })).expect(400, "needs a run");
    assert_eq!(served.get("status")["launch"], Value::Null);

    served.post("start", json!({ "solver": "broken", "seeds": "0" })).expect(200, "");
    wait_for_state(&served, "failed");
    wait_until(|| {
        served.get("status")["launch"]["output"].to_string().contains("no such compiler")
    });
}

#[test]
fn stopping_the_server_stops_its_run() {
    let folder = contest();
    let mut served = Served::start(&folder, "");
    folder.write(".tester/gate", "2");
    served.post("start", json!({ "seeds": "0-9" })).expect(200, "");
    card_at(&served, 2);
    send(libc::SIGTERM, &served.child);
    assert_eq!(served.child.wait().unwrap().code(), Some(130));
    let row = &Served::start(&folder, "").get("runs")["runs"][0];
    assert_eq!((&row["state"], &row["cases"]), (&json!("unfinished"), &json!(2)));
}

#[test]
fn a_run_that_is_killed_no_longer_shows_as_running() {
    let folder = contest();
    let served = Served::start(&folder, "");
    folder.write(".tester/gate", "1");
    let mut command = folder.command("tester run --seeds 0-9");
    let mut child = command.env("GATE", folder.path(".tester/gate")).spawn().unwrap();
    card_at(&served, 1);
    let stamp = served.get("status")["runsStamp"].clone();
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| served.get("status")["running"] == 0);
    assert_ne!(served.get("status")["runsStamp"], stamp);
}

#[test]
fn an_interleaved_run_has_one_card_and_is_paired_with_its_partner() {
    let folder = contest();
    set_problem(&folder, "measure = 'rank'");
    let baseline = run(&folder, "--seeds 0-29");
    let served = Served::start(&folder, "");
    folder.write(".tester/gate", "29");
    let line = format!("tester run --against {baseline} --interleave -e EFFORT=100");
    let mut child = folder.command(&line).env("GATE", folder.path(".tester/gate")).spawn().unwrap();
    wait_until(|| served.get("cards")[0]["comparison"]["pairs"].as_u64() > Some(1));
    let cards = served.get("cards");
    let paired = &cards[0]["comparison"];
    assert_eq!((&cards[0]["isRunning"], &cards[1]), (&json!(true), &Value::Null));
    assert_ne!(paired["baseline"]["id"], baseline);
    // First of three on every seed, against a tie for second: 1 is twice 1 - 1.5 / 3.
    assert!((paired["gain"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{paired}");

    folder.write(".tester/gate", "30");
    assert!(child.wait().unwrap().success());
    let ended = &served.get("cards")[0]["comparison"];
    assert_eq!((&ended["pairs"], &ended["baseline"]), (&json!(30), &paired["baseline"]));
    assert!((ended["gain"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{ended}");
}

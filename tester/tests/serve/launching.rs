//! Starting, following and stopping runs.

use serde_json::{Value, json};

use crate::folder::{send, wait_until};
use crate::served::{Served, contest, run};

fn progress_at(served: &Served, done: usize) -> Value {
    wait_until(|| {
        let progress = &served.get("progress")[0];
        progress["isRunning"] == true && progress["done"] == done
    });
    served.get("progress")[0].clone()
}

fn wait_for_state(served: &Served, state: &str) -> Value {
    wait_until(|| served.get("pulse")["launch"]["state"] == state);
    served.get("pulse")["launch"].clone()
}

#[test]
fn a_started_run_is_followed_and_keeps_its_results_when_stopped() {
    let folder = contest();
    let baseline = run(&folder, "--seeds 0-99");
    let served = Served::start(&folder, "");
    folder.write(".tester/gate", "40");
    let comment = "-- touch 'mark' $(touch mark)";
    let order = json!({ "solver": "small", "seeds": "0-99", "name": "mine", "comment": comment });
    served.post("start", order.clone()).expect(200, "");
    served.post("start", order).expect(400, "has not ended yet");

    let early = progress_at(&served, 40);
    assert_eq!(
        (&early["run"]["label"], &early["run"]["comment"]),
        (&json!("mine"), &json!(comment))
    );
    assert_eq!(early["paired"]["baseline"]["id"], baseline);
    assert_eq!((&early["planned"], &early["paired"]["pairs"]), (&json!(100), &json!(40)));
    assert_eq!(served.get("pulse")["running"], 1);
    let id = early["run"]["id"].as_str().unwrap();
    served.post("name", json!({ "run": id, "text": "renamed" })).expect(200, "");

    // Clearing up after the contest's `vis` must spare the run.
    served.get(&format!("picture?seed=0&runs={id}"));
    folder.write(".tester/gate", "90");
    let late = progress_at(&served, 90);
    let width = |progress: &Value| {
        let interval = &progress["paired"]["interval"];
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

#[test]
fn an_order_holds_no_command_and_a_failed_build_is_shown() {
    let folder = contest();
    let served = Served::start(&folder, "");
    served.post("start", json!({ "solver": "touch mark" })).expect(400, "no [solvers.touch mark]");
    served.post("start", json!({ "command": ["touch", "mark"] })).expect(400, "unknown field");
    served.post("start", json!({ "seeds": "0 -- touch mark" })).expect(400, "is not a seed");
    served.post("start", json!({ "name": "latest" })).expect(400, "cannot name a run");
    served.post("start", json!({ "stopEarly": true })).expect(400, "needs a run");
    assert_eq!(served.get("pulse")["launch"], Value::Null);

    served.post("start", json!({ "solver": "broken", "seeds": "0" })).expect(200, "");
    wait_for_state(&served, "failed");
    wait_until(|| served.get("pulse")["launch"]["output"].to_string().contains("no such compiler"));
}

#[test]
fn stopping_the_server_stops_its_run() {
    let folder = contest();
    let mut served = Served::start(&folder, "");
    folder.write(".tester/gate", "2");
    served.post("start", json!({ "seeds": "0-9" })).expect(200, "");
    progress_at(&served, 2);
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
    progress_at(&served, 1);
    let stamp = served.get("pulse")["runsStamp"].clone();
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| served.get("pulse")["running"] == 0);
    assert_ne!(served.get("pulse")["runsStamp"], stamp);
}

#[test]
fn an_interleaved_run_has_one_card_and_is_paired_with_its_partner() {
    let folder = contest();
    let settings = folder.read("tester.toml");
    folder.write("tester.toml", settings.replace("[problem]", "[problem]\nmeasure = 'rank'"));
    let baseline = run(&folder, "--seeds 0-29");
    let served = Served::start(&folder, "");
    folder.write(".tester/gate", "29");
    let line = format!("tester run --against {baseline} --interleave -e EFFORT=100");
    let mut child = folder.command(&line).env("GATE", folder.path(".tester/gate")).spawn().unwrap();
    wait_until(|| served.get("progress")[0]["paired"]["pairs"].as_u64() > Some(1));
    let cards = served.get("progress");
    let paired = &cards[0]["paired"];
    assert_eq!((&cards[0]["isRunning"], &cards[1]), (&json!(true), &Value::Null));
    assert_ne!(paired["baseline"]["id"], baseline);
    // First of three on every seed, against a tie for second: 1 is twice 1 - 1.5 / 3.
    assert!((paired["gain"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{paired}");

    folder.write(".tester/gate", "30");
    assert!(child.wait().unwrap().success());
    let ended = &served.get("progress")[0]["paired"];
    assert_eq!((&ended["pairs"], &ended["baseline"]), (&json!(30), &paired["baseline"]));
    assert!((ended["gain"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{ended}");
}

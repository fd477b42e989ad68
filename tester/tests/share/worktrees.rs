//! One history for all of a project's worktrees.

use std::fs;

use crate::Machine;

/// The repository `main`, with the project in `inner`, and its worktree `lane`.
fn with_lane(inner: &str) -> Machine {
    let machine = Machine::new();
    machine.project(&format!("main/{inner}"), 3, "echo $((seed + 100))");
    machine.commit("main");
    machine.run("main", "git worktree add -q ../lane").exits(0);
    machine
}

fn mean(machine: &Machine, place: &str, run: &str) -> f64 {
    machine.show(place, run)["mean_score"].as_f64().unwrap()
}

#[test]
fn runs_and_names_are_shared_but_not_latest_or_the_files() {
    let machine = with_lane("ahc");
    machine.run("main/ahc", "tester run --name best").exits(0);
    machine.run("lane/ahc", "tester show latest").exits(2);
    machine.set_solver("lane/ahc", "[ $seed = 2 ] && exit 1; echo 200");
    machine.run("lane/ahc", "tester run --against best --name bold").exits(1);

    assert_eq!(machine.id("main/ahc", "latest"), machine.id("lane/ahc", "best"));
    assert_eq!(machine.id("lane/ahc", "latest"), machine.id("main/ahc", "bold"));
    assert_eq!(machine.0.column("main/ahc/scores.csv", "score"), ["100", "101", "102"]);
    assert_eq!(machine.0.read("main/ahc/out/0000.txt"), "100\n");
    machine.run("main/ahc", "tester run --failed").expect_stderr(0, "no failures");
    machine.run("main/ahc", "tester try 0").expect(0, "200");
    assert!(!machine.run("lane", "git status --short").stdout.contains(".tester"));
}

#[test]
fn only_its_own_worktree_resumes_a_run() {
    let machine = with_lane("");
    machine.run("lane", "tester run").exits(0);
    machine
        .0
        .write(&format!("main/.tester/runs/{}/results.jsonl", machine.id("lane", "latest")), "");
    machine.run("main", "tester run --resume").expect_stderr(2, "nothing to resume");
    machine.run("lane", "tester run --resume").expect_stderr(0, "0 of 3");
}

#[test]
fn a_removed_worktrees_run_can_be_played_again_and_is_not_its_successors_latest() {
    let machine = with_lane("");
    machine.0.write("lane/weights", "500\n");
    machine.set_solver("lane", "read weight < weights; echo $((seed + weight))");
    machine.run("lane", "tester run --seeds 0-1 --name bold").exits(0);
    machine.run("lane", "tester run --name whole-path -- sh \"$(pwd -P)/solver\"").exits(0);
    machine.run("main", "git worktree remove --force ../lane").exits(0);

    for run in ["whole-path", "latest", "bold"] {
        machine.run("main", &format!("tester run --again {run}")).exits(0);
        assert_eq!(mean(&machine, "main", "latest"), 501.0);
    }
    let run = machine.run("main", "tester run --seeds 0-2 --against bold --interleave --json");
    assert_eq!(run.exits(0).json()["mean_score"], 101.0);
    assert_eq!(mean(&machine, "main", "latest~1"), 501.0);
    machine.run("main", "git worktree add -q ../lane lane").exits(0);
    machine.run("lane", "tester show latest").exits(2);
}

#[test]
fn a_bare_repository_keeps_the_history_itself() {
    let machine = with_lane("ahc");
    machine.run("", "git clone -q --bare main bare").exits(0);
    for name in ["a", "b"] {
        machine.run("bare", &format!("git worktree add -q ../{name}")).exits(0);
    }
    machine.run("a/ahc", "tester run --name best").exits(0);
    machine.run("bare", "git worktree remove --force ../a").exits(0);
    machine.run("b/ahc", "tester show best --answer 2").expect(0, "102");
}

#[test]
fn earlier_histories_are_taken_in_whole_and_each_clash_is_told_where_it_matters() {
    let machine = with_lane("");
    machine.run("main", "tester run --name best").exits(0);
    // As if it had been copied from `main` with its history, and then used by an earlier release.
    machine.run("", "cp -R main old").exits(0);
    fs::remove_dir_all(machine.0.path("old/.git")).unwrap();
    machine.run("old", "tester name best first").exits(0);
    machine.set_solver("old", "echo 300");
    machine.run("old", "tester run --name best").exits(0);
    for place in ["main", "old"] {
        machine.0.write(&format!("{place}/.tester/studies/wide/study.json"), place);
    }
    fs::rename(machine.0.path("old/.tester"), machine.0.path("lane/.tester")).unwrap();

    let told = machine.run("main", "tester show best").expect_stderr(0, "2 runs and 1 study");
    assert!(!told.stderr.contains("best@lane"));
    let told = machine.run("lane", "tester show").expect_stderr(0, "`best@lane`");
    told.expect_stderr(0, "`wide-lane`");
    assert_eq!(machine.run("lane", "tester show").stderr, "");
    assert_eq!(mean(&machine, "lane", "latest"), 300.0);

    machine.run("main", "git worktree remove --force ../lane").exits(0);
    let means = ["best", "latest", "first", "best@lane"].map(|it| mean(&machine, "main", it));
    assert_eq!(means, [101.0, 101.0, 101.0, 300.0]);
    machine.run("main", "tester run --again best@lane --csv again.csv").exits(0);
    assert_eq!(machine.0.column("main/again.csv", "score"), ["300"; 3]);
    assert_eq!(machine.0.read("main/.tester/studies/wide-lane/study.json"), "old");
}

#[test]
fn a_copy_of_the_shared_history_adds_no_run() {
    let machine = with_lane("");
    machine.run("main", "tester run --name best").exits(0);
    machine.run("", "cp -R main/.tester lane/.tester").exits(0);
    assert_eq!(machine.run("lane", "tester show best").exits(0).stderr, "");
    assert_eq!(fs::read_dir(machine.0.path("main/.tester/runs")).unwrap().count(), 1);
}

#[test]
fn a_worktree_that_cannot_reach_the_others_keeps_its_runs_until_it_can() {
    let machine = with_lane("");
    fs::rename(machine.0.path("main"), machine.0.path("away")).unwrap();
    machine.run("lane", "tester run --name bold").expect_stderr(0, "keeps its runs apart");
    fs::rename(machine.0.path("away"), machine.0.path("main")).unwrap();
    machine.run("main", "tester show bold").exits(2);
    machine.run("lane", "tester show latest").expect_stderr(0, "Moved 1 run");
    machine.run("main", "tester show bold").exits(0);
}

#[test]
fn prune_spares_what_another_worktree_rests_on() {
    let machine = with_lane("");
    let ids = ["--seeds 0-2", "--seeds 0", "--seeds 1"].map(|seeds| {
        machine.run("lane", &format!("tester run {seeds}")).exits(0);
        machine.id("lane", "latest")
    });
    machine.set_solver("main", "echo 900");
    machine.run("main", "tester run").exits(0);
    let report = machine.run("main", "tester prune --keep 0 --json").exits(0).json();
    assert_eq!(report["pruned"], serde_json::json!([ids[1]]));
    assert_eq!([&report["spared"][&ids[0]], &report["spared"][&ids[2]]], ["other_worktree"; 2]);
    machine.run("lane", &format!("tester show {} --answer 2", ids[0])).expect(0, "102");
}

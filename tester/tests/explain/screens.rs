//! Each screen at 80 and 120 columns.

use crate::contest;
use crate::folder::Folder;

fn assert_screens(folder: &Folder, name: &str, command: &str) {
    for width in [80, 120] {
        let screen = folder.ok(&format!("env COLUMNS={width} tester {command}")).stdout;
        assert!(screen.lines().all(|line| line.chars().count() <= width), "{screen}");
        insta::assert_snapshot!(format!("{name}_{width}"), screen);
    }
}

/// Three stored runs of 40 cases, with made-up results.
fn history() -> Folder {
    let folder = contest("echo 1");
    for (place, name) in (0_u64..).zip(["greedy", "annealing", "annealing-with-restarts"]) {
        folder.ok(&format!("tester run --seeds 0 --name {name} -e START_TEMPERATURE={place}000"));
        let row = |seed: u64| {
            let score = 998_000_000 + seed * 7919 + place * (seed * 37 % 11 + seed) * 9000;
            let time = 57_000 + place * 900 + seed * 13 % 40 * 25;
            let has_failed = place == 2 && seed == 9;
            let result = serde_json::json!({
                "seed": seed,
                "score": if has_failed { 0 } else { score },
                "verdict": if has_failed { "RE" } else { "AC" },
                "reason": has_failed.then_some("killed by SIGSEGV"),
                "time_ms": time,
                "cpu_ms": time - 40,
                "features": { "n": 1000 + seed * 50, "iterations": 1_240_000 - place * 175_000 },
            });
            format!("{}\n", serde_json::json!({ "result": result }))
        };
        let file = format!("{}/results.jsonl", folder.latest_run());
        folder.write(&file, String::from_iter((0..40).map(row)));
    }
    folder
}

#[test]
fn they_fit_and_call_runs_by_their_names() {
    let folder = history();
    assert_screens(&folder, "pair", "compare greedy annealing");
    assert_screens(&folder, "failure", "compare latest~1 latest --where 'seed<12'");
    assert_screens(&folder, "ranking", "compare latest~2 latest~1 latest");
    assert_screens(&folder, "by_feature", "show greedy --by n");
}

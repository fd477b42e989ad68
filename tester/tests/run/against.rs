//! `tester run --against`

use crate::folder::{Folder, GIVE_UP};

/// A folder with `base.csv`, where each score is the idle solver's times about `factor`.
fn with_baseline(factor: f64) -> Folder {
    let folder = Folder::with_solver(GIVE_UP);
    let row = |seed: u64| {
        let score = treant_tools::replay(&treant_gen::generate(seed), b"-1").unwrap();
        format!("{seed},{}\n", f64::from(score) * factor * [0.9, 1.0, 1.1][seed as usize % 3])
    };
    folder.write("base.csv", "seed,score\n".to_string() + &(0..300).map(row).collect::<String>());
    folder
}

#[test]
fn a_clear_change_stops_the_run_early() {
    for (factor, verdict) in [(0.5, "better"), (2.0, "worse")] {
        let folder = with_baseline(factor);
        let summary =
            folder.run("tester run --against base.csv --stop-early --json").exits(0).json();
        assert_eq!(summary["stopped_early"], true);
        assert_eq!(summary["comparison"]["verdict"], verdict);
        assert!(summary["cases"].as_u64().unwrap() < 150, "{summary}");
    }
}

#[test]
fn without_stop_early_every_seed_of_the_baseline_runs() {
    let folder = with_baseline(0.5);
    folder.run("tester run --against base.csv").expect(0, "etter");
    assert_eq!(folder.column("scores.csv", "seed").len(), 300);
}

#[test]
fn a_baseline_on_other_cases_is_refused_before_the_run() {
    let folder = with_baseline(1.0);
    folder.run("tester run --against base.csv --seeds 500").expect_stderr(2, "none of these seeds");
    folder.write("base.csv", "seed,score,case_hash\n0,5,aaaaaaaaaaaaaaaa\n");
    folder.run("tester run --against base.csv").expect_stderr(2, "seed 0 is a different case");
}

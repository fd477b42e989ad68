//! A study that version 0.1.0 stored in format 1, interrupted three cases into its second trial.

use crate::folder::Folder;

fn folder() -> Folder {
    let folder = Folder::with_solver("");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tune/format-1");
    folder.run(&format!("cp -R '{stored}/.' .")).expect(0, "");
    folder.run("mkdir .tester").expect(0, "");
    folder.run("mv studies .tester").expect(0, "");
    for seed in 0..24 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder
}

#[test]
fn it_resumes_and_runs_no_case_again() {
    let folder = folder();
    let found = folder.run("tester tune --resume --json").expect(0, "Resuming").json();
    assert!(found["study"].as_str().unwrap().ends_with("39b70d04"));
    let trials = found["trials"].as_array().unwrap();
    let values = Vec::from_iter(trials.iter().map(|trial| trial["setting"]["X"].as_str().unwrap()));
    assert_eq!(values, ["30", "10", "20"]);
    let gain = (100..108).map(|score| (1.0 + 30.0 / f64::from(score)).ln()).sum::<f64>() / 8.0;
    assert!((found["winner"]["gain"].as_f64().unwrap() - gain).abs() < 1e-9, "{found}");
    assert_eq!(found["confirmed"], true);

    let calls = folder.read("calls");
    for (setting, stored) in [("defaults", 8), ("30", 8), ("10", 3)] {
        for seed in 0..stored {
            assert!(!calls.lines().any(|call| call == format!("{setting} {seed}")), "{calls}");
        }
    }
}

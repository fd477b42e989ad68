//! Studies as earlier versions stored them. That of format 1 was cut short in its second trial.

use crate::folder::Folder;

fn folder(format: u8) -> Folder {
    let folder = Folder::with_solver("");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tune/format");
    folder.run(&format!("cp -R '{stored}-1/.' .")).exits(0);
    folder.run("mkdir .tester").exits(0);
    folder.run(&format!("cp -R '{stored}-{format}/studies' .tester")).exits(0);
    for seed in 0..24 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder
}

#[test]
fn format_1_opens_whole() {
    let found = folder(1).run("tester tune --show --json").expect_stderr(0, "is not over").json();
    let trials = found["trials"].as_array().unwrap();
    let cases = |trial: &serde_json::Value| format!("{} {}", trial["setting"]["X"], trial["cases"]);
    assert_eq!(Vec::from_iter(trials.iter().map(cases)), ["\"30\" 8", "\"10\" 3"]);
    let gain = (100..108).map(|score| (1.0 + 30.0 / f64::from(score)).ln()).sum::<f64>() / 8.0;
    assert!((trials[0]["gain"].as_f64().unwrap() - gain).abs() < 1e-9, "{found}");
    assert_eq!(found["runs"], 19);
}

#[test]
fn format_2_opens_whole() {
    let folder = folder(2);
    folder.run("tester tune --show second").expect(0, "Confirmed. To keep it");
    let found = folder.run("tester tune --show second --json").json();
    assert_eq!(found["winner"]["setting"]["X"], "30");
    assert_eq!(found["confirmation"]["wins"], 16);
    folder.run("tester tune --show third").expect_stderr(2, "those here are: second");
}

#[test]
fn neither_resumes_since_nothing_shows_that_the_solver_is_the_same() {
    for (format, flags) in [(1, "--resume"), (2, "--study second")] {
        folder(format)
            .run(&format!("tester tune {flags}"))
            .expect_stderr(2, "nothing shows that the solver");
    }
}

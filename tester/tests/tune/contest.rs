//! A contest whose case is `SEED N`, and whose score is the answer.

use serde_json::Value;

use crate::folder::Folder;

/// `script` sees `$seed` and `$n`, which is 1 or 2 by turns. `settings` follow `[tune]`.
pub fn contest(script: &str, settings: &str) -> Folder {
    let folder =
        Folder::with_solver(&format!("read -r seed n\necho \"$seed $X\" >> calls\n{script}"));
    folder.write_program("judge", "#!/bin/sh\nread -r score < \"$2\"\necho \"Score = $score\"\n");
    let problem = "[problem]\nobjective = 'max'\njudge = './judge'\nfeatures = 'id n'\n";
    let usual = folder.read("tester.toml");
    folder.write("tester.toml", format!("{problem}{usual}[tune]\nseeds = '0-11'\n{settings}\n"));
    for seed in 0..120 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed} {}\n", seed % 2 + 1));
    }
    folder
}

pub fn edit(folder: &Folder, old: &str, new: &str) {
    let settings = folder.read("tester.toml");
    assert!(settings.contains(old));
    folder.write("tester.toml", settings.replacen(old, new, 1));
}

pub fn tune(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("tester tune --json {flags}")).exits(0).json()
}

/// The value of `X` that a study has confirmed.
#[track_caller]
pub fn confirmed(found: &Value) -> &str {
    assert_eq!(found["confirmed"], true, "{found:#}");
    found["winner"]["setting"]["X"].as_str().unwrap()
}

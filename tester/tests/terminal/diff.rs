//! `tester diff`

use serde_json::json;

use crate::{SOLVER, contest};

#[test]
fn runs_commits_and_the_folder_can_each_be_a_side() {
    let folder = contest("");
    folder.write("notes.txt", "one\n");
    folder.commit();
    folder.run("tester run --seeds 0 --name old").exits(0);
    folder.run("tester diff").expect_stderr(2, "`latest~1` is not a stored run");
    folder.run("tester diff HEAD old").expect(0, "are the same");
    folder.set_solver(&format!("{SOLVER}\n# \x1b[2J"));
    folder.run("tester run --seeds 0-1 -e GAIN=5").exits(0);
    folder.write("notes.txt", "two\n");

    let found = folder.run("tester diff --json").exits(0).json();
    assert_eq!(found["settings"][0], json!(["$GAIN", "(not set)", "5"]));
    assert!(found["settings"].as_array().unwrap().contains(&json!(["Seeds", "0", "0-1"])));
    for (sides, expected) in [
        ("old", json!(["solver"])),
        ("HEAD latest", json!(["solver"])),
        ("latest .", json!(["notes.txt"])),
    ] {
        let found = folder.run(&format!("tester diff {sides} --json")).exits(0).json();
        let paths = found["files"].as_array().unwrap().iter().map(|file| file["path"].clone());
        assert_eq!(serde_json::Value::from_iter(paths), expected, "{sides}");
    }
    folder.run("tester diff").expect(0, "\n+# \\u{1b}[2J\n");
    folder.run("tester diff latest .").expect(0, "@@ -1,1 +1,1 @@\n-one\n+two\n");
}

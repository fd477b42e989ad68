//! `tester export --csv`

use crate::contest;

#[test]
fn every_result_is_a_row_and_text_stays_text() {
    let folder = contest("objective = 'min'");
    folder.run("tester export --csv all.csv").expect_stderr(2, "no results");
    assert!(!folder.path("all.csv").exists());
    folder.run("tester run --seeds 0-1 --name first -m '=1+1, \"or so\"'").exits(0);
    folder.run("tester run --seeds 0-1 --name second -e GAIN=-500 -e FAIL=1201").exits(1);
    assert_eq!(folder.run("tester export --csv all.csv --json").exits(0).json()["rows"], 4);
    let comment = "'=1+1, \"or so\"";
    for (name, expected) in [
        ("name", ["first", "first", "second", "second"]),
        ("comment", [comment, comment, "", ""]),
        ("env_GAIN", ["", "", "-500", "-500"]),
        ("score", ["1200000", "1201000", "600000", ""]),
        ("relative", ["0.5", "1", "1", "0"]),
        ("n", ["1200", "1201", "1200", "1201"]),
    ] {
        assert_eq!(folder.column("all.csv", name), expected, "{name}");
    }

    folder.run("tester export --csv all.csv second").exits(0);
    assert_eq!(folder.column("all.csv", "verdict"), ["AC", "RE"]);
    let scores = folder.read("scores.csv");
    folder.run("tester export --csv scores.csv").expect_stderr(2, "not an earlier export");
    assert_eq!(folder.read("scores.csv"), scores);
}

//! What a solver prints is an outcome, and selects nothing.

use crate::contest;

#[test]
fn only_values_that_are_the_cases_own_cut_bands_or_select_seeds() {
    let folder = contest(
        "n=$(((seed * ${R:-3}) % 41)); echo \"[DATA] iterations = $n\" >&2
        echo \"[DATA] size = $((seed / 20))\" >&2; echo $((1000 + n))",
    );
    folder.ok("tester run --name a");
    folder.ok("tester run --name b -e R=17");
    let found = folder.ok("tester compare a b --json").json();
    let bands =
        Vec::from_iter(found["features"].as_array().unwrap().iter().map(|it| &it["feature"]));
    assert_eq!(bands, ["size"]);
    assert_eq!(folder.ok("tester compare a b --where size=1 --json").json()["pairs"], 20);
    let tuning = "[tune]\nseeds = '0-39'\ntrials = 3\n[tune.params]\nR = { choice = ['5', '7'] }\n";
    folder.write("tester.toml", folder.read("tester.toml") + tuning);
    for command in ["compare a b", "compare a b a", "run", "tune", "report a b -o out/page.html"] {
        let ran = folder.run(&format!("tester {command} --where 'iterations>=20'"));
        if !ran.stderr.contains("unexpected argument") {
            ran.expect_stderr(2, "an outcome");
        }
    }
}

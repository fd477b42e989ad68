//! `[TRACE]` lines, from a solver's standard error to the text and the pages.

#[allow(dead_code)]
#[path = "../run/folder.rs"]
mod folder;

use serde_json::{Value, json};

use self::folder::{Folder, GIVE_UP};

const MANUAL: &str = include_str!("../../../docs/reference/traces.md");

/// It reaches `$BEST` at `$WHEN`, among 6,000 lines, and prints that as its answer.
const SEARCH: &str = r#"echo started >&2
awk -v best="${BEST:-5}" -v when="${WHEN:-1237}" 'BEGIN {
    for (step = 0; step <= 3000; step++) {
        printf "[TRACE] length = %d @ %.2f\n", step == when ? best : 9000 - step, step / 10
        printf "[TRACE] temperature = %d @ %.2f\n", 3001 - step, step / 10
    }
}' >&2
echo ended >&2
echo "${BEST:-5}""#;

/// A contest of two cases, in which the answer is the cost.
fn contest(solver: &str, settings: &str) -> Folder {
    let folder = Folder::with_solver(solver);
    folder.write("in/0000.txt", "0\n");
    folder.write("in/0001.txt", "1\n");
    folder.write_program("judge", "#!/bin/sh\nread cost < \"$2\"; echo \"Score = $cost\"");
    folder.write_program("relay", "#!/bin/sh\necho \"Score = $(\"$@\")\" >&2");
    let judge = if settings.contains("interactive") { "./relay" } else { "./judge" };
    let problem = format!("[problem]\nobjective = 'min'\njudge = '{judge}'\n{settings}");
    let rest = "[solver]\nrun = ['./solver']\n[run]\nseeds = '0-1'\ntime_limit = 60";
    folder.write("tester.toml", format!("{problem}\n{rest}"));
    folder
}

fn embedded(folder: &Folder, file: &str, id: &str) -> Value {
    let page = folder.read(file);
    let (_, rest) = page.split_once(&format!("json\" id=\"{id}\">")).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn series_are_stored_small_and_exact_beside_the_real_standard_error() {
    let built_in = Folder::with_solver(&format!("({SEARCH}) > /dev/null\n{GIVE_UP}"));
    for folder in [contest(SEARCH, ""), contest(SEARCH, "interactive = true"), built_in] {
        folder.run("tester run --seeds 0").exits(0);
        let stderr = folder.run("tester show --stderr 0").exits(0).stdout;
        let (line, rest) = stderr.split_once('\n').unwrap();
        assert_eq!(rest, "started\nended\n");
        assert!(line.len() < 5000);
        let stored: Value = serde_json::from_str(line.strip_prefix("[TRACES] ").unwrap()).unwrap();
        assert_eq!(stored["series"][0]["count"], 3001);
        let points = stored["series"][0]["points"].as_array().unwrap();
        for point in [[0.0, 9000.0], [123.7, 5.0], [300.0, 6000.0]] {
            assert!(points.contains(&json!(point)), "{point:?}");
        }
    }
}

#[test]
fn each_command_says_when_the_search_last_improved() {
    let folder = contest(SEARCH, "");
    let early =
        "last improved at 124 of 300 s (median, lower is better); in the last tenth on 0 of 2";
    folder.run("tester run --name early").expect(0, early).expect(0, "Also traced: temperature");
    folder.run("tester run --name late --env WHEN=2900").expect(0, "tenth on 2 of 2 cases");
    folder.run("tester compare early late").expect(0, early).expect(0, "at 290 of 300 s");
    folder.run("tester try 0").expect(0, "Trace length: last improved at 124 of 300 s (lower");
    folder.run("tester vis --seed 0").expect(0, "Trace length: last improved at 290 of 300 s");

    let series = &folder.run("tester show early --json").json()["traces"]["series"];
    assert_eq!(series[0]["improvement"]["last_improved_seconds"], 123.7);
    assert_eq!([&series[0]["objective"], &series[1]["objective"]], [&json!("min"), &Value::Null]);
}

#[test]
fn the_pages_overlay_two_runs_by_their_names() {
    let folder = contest(SEARCH, "");
    folder.run("tester run --name old").exits(0);
    folder.run("tester run --name new --env BEST=3").exits(0);
    folder.run("tester vis --seed 1 --run old --run new").exits(0);
    let view = embedded(&folder, "replay.html", "replay");
    let lines = &view["traces"]["charts"][0]["lines"];
    assert_eq!([&lines[0]["label"], &lines[1]["label"]], ["old", "new"]);
    assert_eq!(
        [&lines[0]["best"], &lines[1]["best"]],
        [&json!([123.7, 5.0]), &json!([123.7, 3.0])]
    );
    assert_eq!(view["sides"][1]["stderr"], "started\nended\n");

    folder.run("tester report old new").exits(0);
    let chart = &embedded(&folder, "report.html", "report")["traces"]["charts"][1];
    assert_eq!([&chart["name"], &chart["caption"]], ["temperature", "mean of 2 cases"]);
    assert_eq!(chart["lines"][1]["points"][50], json!([150.0, 1501.0]));
}

#[test]
fn a_failure_is_explained_by_what_else_the_solver_wrote() {
    let folder = contest("echo '[TRACE] best = 1' >&2; echo out of ideas >&2; exit 3", "");
    let ran = folder.run("tester run").expect(1, "out of ideas");
    assert!(!ran.stdout.contains("[TRACE"), "{ran:?}");
}

#[test]
fn the_snippets_of_the_manual_compile_and_give_their_series() {
    let builds = [("cpp", "main.cpp", "c++ -O1"), ("rust", "main.rs", "rustc --edition 2021")];
    for (language, file, compiler) in builds {
        let (_, rest) = MANUAL.split_once(&format!("```{language}\n")).unwrap();
        let folder = contest("", "");
        folder.write(file, rest.split_once("```").unwrap().0);
        assert_eq!(folder.run(&format!("{compiler} {file} -o solver")).exits(0).stderr, "");
        let summary = folder.run("tester run --seeds 0 --json").exits(0).json();
        let [best, temperature] = &summary["traces"]["series"].as_array().unwrap()[..] else {
            panic!("not two series: {summary}");
        };
        assert_eq!([&best["name"], &temperature["name"]], ["best", "temperature"]);
        assert_eq!([&best["first"], &best["last"]], [&json!(100_000.0), &summary["mean_score"]]);
        assert_eq!(temperature["first"], 1000.0);
    }
}

//! What each release has stored still opens. Studies are in `tests/tune/released.rs`.

use treant_core::model::Objective;
use treant_harness::config::{Config, recipe};
use treant_harness::store::scores;

use crate::folder::{Folder, GIVE_UP};

const FORMAT_1_SCORES: &str = include_str!("../run/format-1/scores.csv");
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

fn mixed() -> Folder {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write(".tester/runs/.keep", "");
    let stored = format!(
        "'{TESTS}/run/format-1/runs' '{TESTS}/store/format-2/runs' '{TESTS}/store/format-2/source'"
    );
    folder.run(&format!("cp -R {stored} .tester")).exits(0);
    folder
}

#[test]
fn both_formats_open_whole_side_by_side() {
    let folder = mixed();
    assert_eq!(folder.run("tester show wisj --csv").stdout, FORMAT_1_SCORES);
    assert_eq!(folder.run("tester show second --csv").stdout, include_str!("format-2/scores.csv"));
    assert_eq!(folder.run("tester show wisj --stderr 2").stdout, "odd\n");
    assert_eq!(folder.run("tester show second --answer 1").stdout, "0\n-1\n");
    assert_eq!(folder.run("tester show second --stderr 2").stdout, "even\n");
    folder.run("tester restore second -o old").exits(0);
    assert_eq!(folder.read("old/solve.sh"), "echo 0; echo -1; echo even >&2\n");
    folder.run("tester restore wisj -o older").expect_stderr(2, "no source was stored");
    let compared = folder.run("tester compare wisj second --json").json();
    assert_eq!(compared["fixed_failures"][0]["seed"], 2);
}

/// The files of commit 66f8538, with the first 20 of its 3000 rows.
#[test]
fn the_first_settings_and_scores_open_whole() {
    let folder = std::path::Path::new(TESTS).join("store/first-release");
    let config = Config::load(&folder).unwrap().unwrap();
    let solver = config.solver.unwrap();
    let build = ["cargo", "build", "--release", "--package", "treant-solver"].map(String::from);
    let run = ["target/release/solver".to_string()];
    assert_eq!(solver.recipe(), recipe(&[build.into()], &run, &Default::default()));
    assert_eq!(config.tune.params.len(), 5);
    let starts = &config.tune.params["TREANT_STARTS"];
    assert_eq!(["3", "4", "4.5", "32"].map(|it| starts.allows(it)), [false, true, false, true]);

    let run = scores::read(&folder.join("scores.csv"), Objective::Max).unwrap();
    let ratio = |row: &treant_core::model::CaseResult| row.score.value() / row.target.unwrap();
    let written = scores::to_csv(&run, ratio).unwrap();
    let rows = |bytes: &[u8]| -> Vec<std::collections::HashMap<String, String>> {
        csv::Reader::from_reader(bytes).deserialize().map(Result::unwrap).collect()
    };
    let (old, new) = (rows(include_bytes!("first-release/scores.csv")), rows(&written));
    assert_eq!((old.len(), new.len()), (20, 20));
    for (old, new) in old.iter().zip(new) {
        assert!(old.iter().all(|(column, cell)| new[column] == *cell), "{old:?} {new:?}");
    }
}

#[test]
fn pruning_a_run_of_format_1_keeps_its_scores() {
    let folder = mixed();
    folder.run("tester prune --keep 0").expect(0, "Pruned 1 run and freed 25 B of answers");
    assert_eq!(folder.run("tester show wisj --csv").stdout, FORMAT_1_SCORES);
    folder.run("tester show wisj").expect(0, "exited with code 1");
}

#[test]
fn a_false_length_or_a_newer_format_is_an_error() {
    let folder = mixed();
    let run = ".tester/runs/20261225-064600-wisj";
    folder.write(&format!("{run}/files.lz4"), [0xff; 25]);
    folder.run("tester show wisj --answer 0").expect_stderr(2, "impossible length");
    let results = format!("{run}/results.jsonl");
    folder.write(&results, folder.read(&results).replacen("18", "x", 1));
    for _ in 0..2 {
        folder.run("tester list").expect_stderr(0, "results.jsonl: line 1").expect(0, "2/3");
    }
    folder.write(&format!("{run}/run.json"), r#"{"format": 4}"#);
    folder.run("tester list").expect_stderr(0, "needs a newer tester");
}

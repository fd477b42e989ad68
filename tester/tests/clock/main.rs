//! The solver's clock: `--time-scale`, `--clock` and `calibrate`.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod calibrate;
mod conditions;
#[allow(dead_code)]
#[path = "../run/folder.rs"]
mod folder;
mod library;
mod reach;

use folder::Folder;

/// With these flags a solver has 20 s, and a wait that is not scaled uses them up.
const HURRIED: &str = "--time-scale 0.001 --time-limit 20000";

/// A contest of `cases` seeds, whose score is the number that the shell script prints.
fn contest(cases: u64, script: &str) -> Folder {
    let folder = Folder::with_solver(script);
    let problem = "[problem]\nobjective = 'max'\njudge = ['sed', 's/^/Score = /', '{out}']\n";
    let last = cases - 1;
    folder.write(
        "tester.toml",
        format!("{problem}{}seeds = '0-{last}'\n", folder.read("tester.toml")),
    );
    for seed in 0..cases {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder
}

/// Runs with these flags, and returns a column of the results.
#[track_caller]
fn column(folder: &Folder, flags: &str, name: &str) -> Vec<String> {
    folder.run(&format!("tester run --csv last.csv {flags}")).exits(0);
    folder.column("last.csv", name)
}

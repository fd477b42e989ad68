//! What stands beside the verdict, features from a script, and the screens of `compare` and `show`.

mod effects;
mod features;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod screens;

use folder::{Folder, Ran};

/// Four cases that each hold their seed, and a judge whose score is the answer's first line.
fn contest(solver: &str) -> Folder {
    let folder = Folder::with_solver(&format!("read seed\n{solver}"));
    for seed in 0..4 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder.write_program("judge", "#!/bin/sh\nread score < \"$2\"; echo \"Score = $score\"\n");
    folder.set_problem("");
    folder
}

impl Folder {
    fn set_problem(&self, keys: &str) {
        let rest = "[solver]\nrun = './solver'\n[run]\nseeds = '0-3'\ntime_limit = 60\njobs = 2\n";
        self.write(
            "tester.toml",
            format!("[problem]\nobjective = 'max'\njudge = './judge'\n{keys}\n{rest}"),
        );
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    /// A file with one row for each of the first `rows` seeds.
    fn write_rows(&self, name: &str, header: &str, rows: u64, row: impl Fn(u64) -> String) {
        let lines = (0..rows).map(|seed| format!("{seed},{}\n", row(seed)));
        self.write(name, format!("seed,{header}\n{}", String::from_iter(lines)));
    }
}

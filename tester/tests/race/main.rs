//! Races, repeats and extended runs.

mod error_rates;
mod extending;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod racing;
mod repeating;

use folder::{Folder, Ran};

/// A contest of 200 cases whose score is the answer. `script` has `$seed`, and each call is logged.
fn contest(script: &str) -> Folder {
    let folder = Folder::with_solver("");
    for seed in 0..200 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder.write_program("judge", "#!/bin/sh\nread answer < \"$2\"; echo \"Score = $answer\"\n");
    let problem = "[problem]\nobjective = 'max'\njudge = './judge'";
    let run = "[run]\nseeds = '0-19'\ntime_limit = 60\njobs = 2";
    folder.write("tester.toml", format!("{problem}\n{run}\n[solver]\nrun = './solver'\n"));
    folder.write(".gitignore", "out\n");
    folder.solve("solver", script);
    folder
}

impl Folder {
    fn solve(&self, name: &str, script: &str) {
        let log = format!("echo \"$seed {name}$V\" >> '{}'", self.path(".played").display());
        self.write_program(name, format!("#!/bin/sh\nread seed\n{log}\n{script}\n"));
    }

    /// Each call of a solver since this was last asked: its seed, and its name with its `V`.
    fn played(&self) -> Vec<(u64, String)> {
        let log = self.read(".played");
        self.write(".played", "");
        let calls = log.lines().map(|line| line.split_once(' ').unwrap());
        calls.map(|(seed, name)| (seed.parse().unwrap(), name.into())).collect()
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }
}

/// One key of every entrant, from first place down.
fn column(race: &serde_json::Value, key: &str) -> Vec<String> {
    let entrants = race["entrants"].as_array().unwrap();
    entrants.iter().map(|it| it[key].as_str().map_or(it[key].to_string(), String::from)).collect()
}

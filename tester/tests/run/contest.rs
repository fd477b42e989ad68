//! A small problem whose score is the number that the solver prints.

use crate::folder::Folder;

/// Cases 0 to 39, each holding its seed, and `tables` after the problem's settings.
pub fn contest(script: &str, tables: &str) -> Folder {
    let folder = Folder::with_solver(script);
    for seed in 0..40 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder.write_program("judge", "#!/bin/sh\nread score < \"$2\"; echo \"Score = $score\"\n");
    let problem = "[problem]\nobjective = 'max'\njudge = './judge'\n";
    let run = "[run]\nseeds = '0-1'\ntime_limit = 60\njobs = 1\n";
    let tables = if tables.is_empty() { "[solver]\nrun = './solver'" } else { tables };
    folder.write("tester.toml", format!("{problem}{run}{tables}"));
    folder
}

impl Folder {
    /// The first score of `tester run` with these flags, which must succeed.
    #[track_caller]
    pub fn score(&self, flags: &str) -> f64 {
        let ran = self.run(&format!("tester run --json {flags}")).exits(0);
        ran.json()["lowest_ratios"][0]["score"].as_f64().unwrap()
    }

    /// The `run.json` of a stored run.
    pub fn info(&self, run: &str) -> serde_json::Value {
        let summary = self.run(&format!("tester show {run} --json")).json();
        let id = summary["run"].as_str().unwrap();
        serde_json::from_str(&self.read(&format!(".tester/runs/{id}/run.json"))).unwrap()
    }
}

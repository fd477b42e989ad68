//! A verdict is about the two things that the user named.

mod answers;
mod baselines;
mod days;
mod drift;
mod experiments;
mod features;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod judges;

use folder::{Folder, Ran};

/// A contest of 40 seeds, of 200 cases, whose score is the answer. `script` has `$seed`.
fn contest(script: &str) -> Folder {
    let folder = Folder::with_solver("");
    for seed in 0..200 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder.set_judge("echo \"Score = $answer\"");
    let problem = "[problem]\nobjective = 'max'\njudge = './judge'";
    let run = "[run]\nseeds = '0-39'\ntime_limit = 60\njobs = 2";
    folder.write("tester.toml", format!("{problem}\n{run}\n[solver]\nrun = './solver'\n"));
    folder.write(".gitignore", "out\nweights\n");
    folder.solve(script);
    folder
}

/// A solver that scores about this much on every seed.
fn scoring(score: u32) -> String {
    format!("echo $(({score} + seed % 7))")
}

impl Folder {
    fn solve(&self, script: &str) {
        self.set_solver(&format!("read seed\n{script}"));
    }

    /// `script` has `$seed`, `$answer`, and in `$notes` a folder that is no part of the judge.
    fn set_judge(&self, script: &str) {
        let start = "read seed < \"$1\"; read answer < \"$2\"; notes=\"${0%judge}.tester\"";
        self.write_program("judge", format!("#!/bin/sh\n{start}\n{script}\n"));
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from));
        self.write(name, self.read(name).replace(from, to));
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    fn stored_runs(&self) -> usize {
        self.ok("tester list --json").json().as_array().unwrap().len()
    }
}

impl Ran {
    /// What follows `Verdict: `.
    #[track_caller]
    fn verdict(&self) -> &str {
        let line = self.stdout.lines().find_map(|line| line.strip_prefix("Verdict: "));
        line.unwrap_or_else(|| panic!("no verdict in {self:#?}"))
    }
}

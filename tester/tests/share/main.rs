//! Many testers on one machine, and many worktrees of one project.

mod cores;
mod crowd;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod names;
mod worktrees;

use std::process::{Child, Command};

use serde_json::Value;

use self::folder::{Folder, Ran};

/// A scratch folder for projects, whose testers share two cores.
struct Machine(Folder);

impl Machine {
    fn new() -> Self {
        let folder = Folder::with_solver("");
        // Python's caches are no input of a solver, so solvers may leave and find files there.
        folder.write("__pycache__/log", "");
        Self(folder)
    }

    /// A project in `place`, whose cases hold their seeds and whose answers are their scores. Its
    /// solver runs `script` with `$seed` set.
    fn project(&self, place: &str, seeds: u64, script: &str) {
        let last = seeds - 1;
        let settings = format!(
            "[problem]\nobjective = 'max'\njudge = './judge'\n[solver]\nrun = './solver'\n\
             [run]\ntime_limit = 60\njobs = 2\nseeds = '0-{last}'\n"
        );
        self.0.write(&format!("{place}/tester.toml"), settings);
        let judge = "#!/bin/sh\nread score < \"$2\"; echo \"Score = $score\"\n";
        self.0.write_program(&format!("{place}/judge"), judge);
        for seed in 0..seeds {
            self.0.write(&format!("{place}/in/{seed:04}.txt"), format!("{seed}\n"));
        }
        self.set_solver(place, script);
    }

    fn set_solver(&self, place: &str, script: &str) {
        let program = format!("#!/bin/sh\nread seed\n{script}\n");
        self.0.write_program(&format!("{place}/solver"), program);
    }

    fn command(&self, place: &str, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.current_dir(self.0.path(place)).env("TESTER_POOL", self.0.path("pool"));
        command.env("TESTER_DESK", self.0.path("__pycache__"));
        command
    }

    fn run(&self, place: &str, line: &str) -> Ran {
        self.command(place, line).output().unwrap().into()
    }

    fn start(&self, place: &str, line: &str) -> Child {
        self.command(place, line).spawn().unwrap()
    }

    /// Makes `place` a repository, with all its files committed.
    fn commit(&self, place: &str) {
        let identity = "-c user.name=t -c user.email=t@example.invalid -c commit.gpgsign=false";
        for line in ["git init -q", "git add -A", &format!("git {identity} commit -qm test")] {
            self.run(place, line).exits(0);
        }
    }

    /// The summary of a stored run.
    fn show(&self, place: &str, run: &str) -> Value {
        self.run(place, &format!("tester show {run} --json")).exits(0).json()
    }

    fn id(&self, place: &str, run: &str) -> String {
        self.show(place, run)["run"].as_str().unwrap().into()
    }
}

fn end(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

//! The engines that `.ci/engines` has started, and checks that suit both.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::folder::{Folder, wait_until};

/// Plants nothing, and shows on standard error which case it saw.
pub const ECHOING: &str = "read -r first; echo \"$first\" >&2; echo -1";
/// In a solver, the name of the host or node that runs it.
pub const WHERE: &str = "$WORKER$SLURMD_NODENAME";

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Hosts,
    Slurm,
}

/// A file of the engines' scratch folder.
pub fn engines(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TESTER_ENGINES").expect("run this by .ci/engines")).join(name)
}

/// `tester run` with the engines' ssh settings.
pub fn run_by_ssh() -> String {
    format!("tester run --ssh 'ssh -F {}'", engines("ssh.conf").display())
}

impl Engine {
    /// `tester run` on both workers.
    pub fn run(self) -> String {
        match self {
            Self::Hosts => format!("{} --hosts a,b -j 1", run_by_ssh()),
            Self::Slurm => "tester run --slurm".into(),
        }
    }

    pub fn workers(self) -> [&'static str; 2] {
        match self {
            Self::Hosts => ["a", "b"],
            Self::Slurm => ["node-a", "node-b"],
        }
    }

    /// Waits until the run has left no file and no job behind.
    pub fn wait_until_clean(self, folder: &Folder) {
        wait_until(|| is_empty(folder.path(".tester/scratch")));
        wait_until(|| match self {
            Self::Hosts => is_empty(engines("tmp-a")) && is_empty(engines("tmp-b")),
            Self::Slurm => folder.run("squeue --noheader").exits(0).stdout.is_empty(),
        });
    }
}

pub fn is_empty(folder: PathBuf) -> bool {
    fs::read_dir(folder).unwrap().next().is_none()
}

/// The different values of the `host` column.
pub fn hosts_of(folder: &Folder) -> Vec<String> {
    BTreeSet::from_iter(folder.column("scores.csv", "host")).into_iter().collect()
}

/// A path in the folder, as a word for a solver's script. Workers on loopback can reach it.
pub fn word(folder: &Folder, name: &str) -> String {
    format!("'{}'", folder.path(name).display())
}

/// The lines of the latest run's journal, in order of arrival.
pub fn journal(folder: &Folder) -> String {
    let runs = fs::read_dir(folder.path(".tester/runs")).into_iter().flatten();
    let latest = runs.map(|run| run.unwrap().path()).max();
    latest.and_then(|run| fs::read_to_string(run.join("results.jsonl")).ok()).unwrap_or_default()
}

/// Checks `scores.csv` and `out` against a local run with these arguments.
#[track_caller]
pub fn assert_as_local(folder: &Folder, arguments: &str) {
    let seeds = folder.column("scores.csv", "seed");
    assert_eq!(journal(folder).lines().count(), seeds.len(), "a case was counted twice");
    folder.run(&format!("tester run --csv local.csv --out local {arguments}")).exits(0);
    let table = folder.read("local.csv");
    let header = table.lines().next().unwrap();
    assert_eq!(folder.read("scores.csv").lines().next(), Some(header));
    let varies = ["time_ms", "cpu_ms", "memory_kib", "host", "conditions"];
    for name in header.split(',').filter(|name| !varies.contains(name)) {
        assert_eq!(folder.column("scores.csv", name), folder.column("local.csv", name), "{name}");
    }
    assert_ne!(folder.read(&format!("out/{:0>4}.txt", seeds[0])), "");
    folder.run("diff -r out local").exits(0);
}

//! The second worker dies half way, and stays dead.

use std::fs;

use crate::folder::{Folder, Ran, wait_until};
use crate::rig::{ECHOING, Engine, WHERE, assert_as_local, engines, hosts_of, journal, word};

/// Each process with its parent.
fn family(folder: &Folder) -> Vec<(i32, i32)> {
    let listing = folder.run("ps -A -o pid= -o ppid=").exits(0).stdout;
    let numbers: Vec<i32> = listing.split_whitespace().map(|word| word.parse().unwrap()).collect();
    numbers.chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

/// Kills the daemon and all that it has started, with no chance to clear up, as a power cut would.
fn kill_worker(folder: &Folder, daemon: &str, engine: Engine) {
    let pid_file = engines(&format!("{daemon}.pid"));
    let mut doomed: Vec<i32> = vec![fs::read_to_string(&pid_file).unwrap().trim().parse().unwrap()];
    let family = family(folder);
    if engine == Engine::Slurm {
        // A task's slurmstepd leaves its daemon; it is the parent of the solver's parent.
        let workers = folder.read("pids");
        let is_worker = |pid: i32| workers.lines().any(|line| line.parse() == Ok(pid));
        for &(_, parent) in family.iter().filter(|pair| is_worker(pair.0)) {
            // An orphan's parent would be some process that is not ours to kill.
            folder.run(&format!("ps -o comm= -p {parent}")).expect(0, "slurmstepd");
            doomed.push(parent);
        }
    }
    let mut next = 0;
    while let Some(&parent) = doomed.get(next) {
        doomed.extend(family.iter().filter(|pair| pair.1 == parent).map(|pair| pair.0));
        next += 1;
    }
    for pid in doomed {
        assert!(pid > 1);
        // SAFETY: no memory is involved.
        unsafe { libc::kill(pid, libc::SIGKILL) };
    }
    fs::remove_file(pid_file).unwrap();
}

fn lose_a_worker(engine: Engine, daemon: &str, hanging: usize) -> Ran {
    let folder = Folder::with_solver("");
    let victim = engine.workers()[1];
    let [count, pids, go] = ["count", "pids", "go"].map(|name| word(&folder, name));
    // The survivor waits for the kill, so that it cannot take all the work first.
    folder.set_solver(&format!(
        "if [ \"{WHERE}\" = {victim} ]; then
            for turn in 1 2 3 4 5; do mkdir {count}$turn 2>/dev/null && free=1 && break; done
            [ -n \"$free\" ] || {{ echo $PPID >> {pids}; exec sleep 600; }}
        else
            until [ -e {go} ]; do sleep 0.1; done
        fi
        {ECHOING}"
    ));
    let tester = folder.start(&format!("{} --seeds 0-59 --time-limit 600", engine.run()));
    wait_until(|| {
        folder.read("pids").lines().count() == hanging && journal(&folder).lines().count() == 5
    });
    kill_worker(&folder, daemon, engine);
    folder.write("go", "");
    let ran = Ran::from(tester.wait_with_output().unwrap()).exits(0);
    assert_eq!(hosts_of(&folder), engine.workers());
    let hosts = folder.column("scores.csv", "host");
    assert_eq!(hosts.iter().filter(|host| *host == victim).count(), 5);
    assert_as_local(&folder, "--seeds 0-59");
    ran
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_lost_hosts_cases_run_again_and_count_once() {
    lose_a_worker(Engine::Hosts, "sshd-b", 1).expect_stderr(0, "lost the host b");
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_lost_nodes_cases_run_again_and_count_once() {
    lose_a_worker(Engine::Slurm, "node-b", 2).expect_stderr(0, "for the cases that are left");
}

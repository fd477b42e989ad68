//! Taking turns on the cores.

use std::process::Child;

use crate::folder::{send, wait_until};
use crate::{Machine, end};

/// Logs its start and its end, with `work` between them.
fn logging(work: &str) -> String {
    format!("cd \"$TESTER_DESK\"; echo + >> log; {work}; echo - >> log; echo 100")
}

const UNTIL_OPEN: &str = "until [ -e open ]; do sleep 0.02; done";

impl Machine {
    fn log(&self) -> String {
        self.0.read("__pycache__/log").replace('\n', "")
    }

    fn most_at_once(&self) -> i32 {
        let mut now = 0;
        let after = |mark| {
            now += if mark == '+' { 1 } else { -1 };
            now
        };
        self.log().chars().map(after).max().unwrap()
    }

    /// Starts a run whose cases keep both cores until [`Machine::open`].
    fn block(&self) -> Child {
        self.project("holder", 2, &logging(UNTIL_OPEN));
        let holder = self.start("holder", "tester run");
        wait_until(|| self.log() == "++");
        holder
    }

    fn open(&self) {
        self.0.write("__pycache__/open", "");
    }

    /// Starts `line` in a project of its own, and returns once it says that it waits.
    fn queue(&self, line: &str) -> Child {
        self.project("waiter", 4, &logging(":"));
        let waiter = self.start("waiter", &format!("{line} 2> ../said"));
        wait_until(|| self.0.read("said").contains("Waiting for cores"));
        waiter
    }
}

#[test]
fn runs_studies_and_tries_of_any_project_share_the_cores() {
    let machine = Machine::new();
    for place in ["one", "two"] {
        machine.project(place, 6, &logging("sleep 0.05; : $V"));
    }
    let tuned = "[tune]\nseeds = '0-2'\n[tune.params]\nV = { int = [1, 9] }\n";
    machine.0.write("two/tester.toml", machine.0.read("two/tester.toml") + tuned);
    let testers = [
        machine.start("one", "tester run"),
        machine.start("one", "tester run -j 1"),
        machine.start("one", "tester try 1"),
        machine.start("two", "tester run"),
        machine.start("two", "tester tune --trials 2 --confirm 2"),
    ];
    for tester in testers {
        end(tester).exits(0);
    }
    assert_eq!(machine.most_at_once(), 2);
    assert_eq!(std::fs::read_dir(machine.0.path("pool")).unwrap().count(), 0);
}

#[test]
fn a_waiting_run_says_for_whom_and_has_frozen_its_solver() {
    let machine = Machine::new();
    let holder = machine.block();
    let waiter = machine.queue("tester run");
    let said = machine.0.read("said");
    assert!(said.contains(&format!("holder (process {})", holder.id())), "{said}");
    assert_eq!(machine.log(), "++");
    machine.set_solver("waiter", "echo 1");
    machine.open();
    for tester in [holder, waiter] {
        end(tester).exits(0);
    }
    assert_eq!(machine.0.column("waiter/scores.csv", "score"), ["100"; 4]);
}

#[test]
fn a_try_and_a_short_run_go_ahead_of_a_long_run() {
    let machine = Machine::new();
    machine.project("long", 600, &logging("sleep 0.2"));
    machine.project("short", 8, &logging(":"));
    let long = machine.start("long", "tester run");
    wait_until(|| machine.log().contains('-'));
    machine.run("short", "tester try 0").exits(0);
    machine.run("short", "tester run").exits(0);
    assert_eq!(machine.most_at_once(), 2);
    send(libc::SIGINT, &long);
    end(long).exits(130);
}

#[test]
fn a_killed_tester_frees_its_cores() {
    let machine = Machine::new();
    let holder = machine.block();
    let waiter = machine.queue("tester run");
    send(libc::SIGKILL, &holder);
    end(waiter).exits(0);
    end(holder);
}

#[test]
fn a_stopped_tester_lends_its_cores_and_then_goes_on() {
    let machine = Machine::new();
    let holder = machine.block();
    let waiter = machine.queue("tester run");
    send(libc::SIGSTOP, &holder);
    end(waiter).exits(0);
    send(libc::SIGCONT, &holder);
    machine.open();
    end(holder).exits(0);
    assert_eq!(machine.0.column("holder/scores.csv", "score"), ["100"; 2]);
}

#[test]
fn a_waiting_tester_can_be_interrupted_and_survives_the_loss_of_the_pool() {
    let machine = Machine::new();
    let holder = machine.block();
    for line in ["tester try 0", "tester run"] {
        machine.0.write("said", "");
        let waiter = machine.queue(line);
        send(libc::SIGINT, &waiter);
        end(waiter).exits(130);
    }
    assert_eq!(machine.log(), "++");
    let resumed = machine.start("waiter", "tester run --resume");
    let _ = std::fs::remove_dir_all(machine.0.path("pool"));
    machine.open();
    for tester in [holder, resumed] {
        end(tester).exits(0);
    }
}

#[test]
fn more_jobs_than_processors_wait_for_nobody() {
    let machine = Machine::new();
    let holder = machine.block();
    let jobs = std::thread::available_parallelism().unwrap().get() + 2;
    machine.project("wide", jobs as u64, &logging(UNTIL_OPEN));
    let wide = machine.start("wide", &format!("tester run -j {jobs}"));
    wait_until(|| machine.log().len() == jobs + 2);
    machine.open();
    for tester in [holder, wide] {
        end(tester).exits(0);
    }
}

#[test]
fn a_tester_that_a_solver_starts_does_not_wait_for_its_parent() {
    let machine = Machine::new();
    machine.project("__pycache__/inner", 2, "echo 7");
    let nested = "cd \"$TESTER_DESK/inner\"; tester run >&2 && echo 100";
    machine.project("outer", 2, nested);
    // Watched, the whole of the inner tester would be hashed and stored as a file of the solver.
    machine.run("outer", "env TESTER_NO_WATCH=1 tester run").exits(0);
}

#[test]
fn a_pool_that_cannot_be_made_is_warned_of_and_one_that_is_off_is_not_joined() {
    let machine = Machine::new();
    let holder = machine.block();
    machine.project("free", 2, "echo 1");
    machine.run("free", "env TESTER_POOL=judge tester run").expect_stderr(0, "cannot share");
    machine.run("free", "env TESTER_POOL=off tester run").exits(0);
    machine.open();
    end(holder).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn cases_stay_on_the_chosen_processors() {
    if std::env::var_os("TESTER_NO_PROC").is_some() {
        return;
    }
    let machine = Machine::new();
    machine.project("one", 3, "grep Cpus_allowed_list /proc/self/status >&2; echo 1");
    let cpu = *treant_process::sharing::allowed_cpus().unwrap().last().unwrap();
    machine.run("one", &format!("tester run --cpus {cpu}")).exits(0);
    assert_eq!(machine.0.read("one/out/stderr/0002.txt"), format!("Cpus_allowed_list:\t{cpu}\n"));
    machine.run("one", "tester run --cpus 1023").expect_stderr(2, "and not 1023");
    machine.run("one", "tester run --cpus 3-1").expect_stderr(2, "as in 0-3,8");
}

//! Nothing outlives the tester, however it ends.

use std::process::Child;

use libc::{SIGHUP, SIGKILL, SIGTERM};

use crate::ECHO_JUDGE;
use crate::folder::{Folder, send, wait_until};

/// Starts a child, notes both process ids, and waits.
const LINGER: &str = "sleep 1000 & echo $$ $! > new; mv new pids; wait";

fn start_lingering(folder: &Folder, line: &str) -> Child {
    let tester = folder.start(line);
    wait_until(|| folder.path("pids").exists());
    tester
}

/// Signals the tester once its solver runs, waits until all is gone, and returns its exit code.
fn stop_lingering(folder: &Folder, line: &str, signal: i32) -> Option<i32> {
    let mut tester = start_lingering(folder, line);
    send(signal, &tester);
    let code = tester.wait().unwrap().code();
    wait_until(|| !folder.has_survivors());
    code
}

#[test]
fn any_signal_stops_a_build_or_a_solver() {
    for keys in ["", "build = './solver'"] {
        for (signal, code) in [(SIGTERM, Some(130)), (SIGHUP, Some(130)), (SIGKILL, None)] {
            let folder = Folder::with_problem(ECHO_JUDGE, LINGER);
            folder.set_problem(&format!("judge = './judge'\n{keys}"));
            let exit = stop_lingering(&folder, "tester run --seeds 0", signal);
            assert_eq!(exit, code, "{signal} {keys}");
        }
    }
}

#[test]
fn a_run_under_nohup_goes_on() {
    let folder =
        Folder::with_problem(ECHO_JUDGE, "touch pids; until [ -e go ]; do sleep 0.01; done; cat");
    let mut tester = start_lingering(&folder, "nohup tester run");
    send(SIGHUP, &tester);
    folder.write("go", "");
    assert!(tester.wait().unwrap().success());
}

/// The guardian is never told of such a group, just as when the tester dies in starting a solver.
#[cfg(target_os = "linux")]
#[test]
fn a_child_in_an_unknown_group_dies_with_the_tester() {
    for path in crate::BOTH_PATHS {
        let folder = Folder::with_problem(ECHO_JUDGE, &format!("setsid -w sh -c '{LINGER}'"));
        stop_lingering(&folder, &format!("{path} tester run --seeds 0"), SIGKILL);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_solver_of_a_single_game_dies_with_the_tester() {
    let folder = Folder::with_solver("echo $$ > new; mv new pids; exec sleep 1000");
    folder.write("case", treant_gen::generate(0).to_bytes());
    stop_lingering(&folder, "tester judge ./solver < case", SIGKILL);
}

#[test]
fn the_next_run_clears_away_only_what_a_dead_tester_left() {
    let folder = Folder::with_problem(ECHO_JUDGE, "cat");
    let dead = folder.run("sh -c 'echo $$'").stdout.trim().to_string();
    let names = [
        format!("tester-{dead}-a"),
        format!("tester-{}-b", std::process::id()),
        "tester-notes".into(),
    ];
    let temporary = tempfile::tempdir_in("/tmp").unwrap();
    let temporary = temporary.path();
    for name in &names {
        folder.run(&format!("mkdir -m 700 {}", temporary.join(name).display())).exits(0);
    }
    folder.run(&format!("env TMPDIR={} tester run", temporary.display())).exits(0);
    let left = folder.run(&format!("ls -A {}", temporary.display())).stdout;
    assert_eq!(left, format!("{}\n{}\n", names[1], names[2]));
}

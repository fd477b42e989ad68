//! Stored runs: nothing is lost, and a run's solver never changes.

use std::process::Child;

use crate::folder::{Folder, GIVE_UP, Ran, send, wait_until};

/// Logs each call, and from the fourth on waits for the file `go`.
const GATED: &str = "echo $$ >> pids
while [ $(wc -l < pids) -gt 3 ] && [ ! -e go ]; do sleep 0.02; done
echo -1";

/// A run of six seeds, held on its fourth with three results on the disk.
fn held_run(folder: &Folder) -> Child {
    let tester = folder.start("tester run --seeds 0-5 -j 1");
    wait_until(|| folder.read("pids").lines().count() == 4 && folder.path("out/0002.txt").exists());
    tester
}

fn finish(tester: Child) -> Ran {
    tester.wait_with_output().unwrap().into()
}

fn resume_after(signal: i32) -> Ran {
    let folder = Folder::with_solver(GATED);
    let tester = held_run(&folder);
    folder.run("tester run --resume").expect_stderr(2, "is still going");
    send(signal, &tester);
    let ran = finish(tester);
    wait_until(|| !folder.has_survivors());
    assert!(!folder.path("scores.csv").exists());

    folder.set_solver(GIVE_UP);
    folder.run("tester run --resume").expect_stderr(2, "the solver has changed");
    folder.set_solver(GATED);
    folder.run("tester run --resume --time-limit 9").expect_stderr(2, "it had other limits");
    folder.write("go", "");
    folder.run("tester run --resume").expect_stderr(0, "3 of 6 cases are done");
    assert_eq!(folder.read("pids").lines().count(), 7);
    assert_eq!(folder.column("scores.csv", "seed"), ["0", "1", "2", "3", "4", "5"]);
    ran
}

#[test]
fn ctrl_c_and_kill_9_keep_the_results_for_resume_and_leave_no_solver() {
    resume_after(libc::SIGINT).expect_stderr(130, "Interrupted after 3 of 6 cases");
    assert_eq!(resume_after(libc::SIGKILL).code, None);
}

#[test]
fn a_write_that_fails_part_way_loses_nothing() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester run --seeds 0-39").exits(0);
    let scores = folder.read("scores.csv");
    // A file size limit cuts the journal in mid-line, just as a full disk does.
    folder.run("sh -c 'ulimit -f 8; exec tester run --seeds 0-39'").expect_stderr(2, "--resume");
    assert_eq!(folder.read("scores.csv"), scores);
    let ran =
        folder.run("tester run --resume --csv again.csv").expect_stderr(0, "of 40 cases are done");
    assert!(!ran.stderr.contains(" 0 of 40") && !ran.stderr.contains("passing over"), "{ran:?}");
    assert_eq!(folder.column("again.csv", "score"), folder.column("scores.csv", "score"));
}

#[test]
fn rebuilding_the_solver_does_not_change_the_run() {
    let folder = Folder::with_solver(GATED);
    let tester = held_run(&folder);
    folder.set_solver("exit 1");
    folder.write("go", "");
    finish(tester).exits(0);
}

#[test]
fn rebuilding_a_program_that_a_shell_starts_stops_the_run() {
    for command in ["sh -c 'cd .;./solver|cat'", "sh run.sh", "sh -c 'sh run.sh'"] {
        let folder = Folder::with_solver(GATED);
        folder.write("run.sh", "# Call it as ./run.sh\nexec \"./solver\" 2>log\n");
        let tester = folder.start(&format!("tester run --seeds 0-5 -j 1 -- {command}"));
        wait_until(|| folder.read("pids").lines().count() == 4);
        folder.set_solver(&format!("{GATED}\n"));
        folder.write("go", "");
        finish(tester).expect_stderr(2, "solver, which the solver reads, has changed");
        folder.run("tester run --resume").expect_stderr(2, "the solver has changed");
        folder.set_solver(GATED);
        folder.run("tester run --resume").expect_stderr(0, "3 of 6 cases are done");
    }
}

#[test]
fn runs_at_once_in_one_folder_keep_their_own_results() {
    let folder = Folder::with_solver("echo \"$1\"; echo -1");
    let start =
        |(seeds, first)| folder.start(&format!("tester run --seeds {seeds} -- ./solver '{first}'"));
    let testers = [("0-29", "0"), ("0-19", "0 "), ("0-9", " 0")].map(start);
    for (tester, first) in testers.into_iter().zip(["0", "0 ", " 0"]) {
        let ran = finish(tester).exits(0);
        let id = ran.stdout.split_whitespace().nth(1).unwrap();
        let answer = folder.run(&format!("tester show {id} --answer 9")).stdout;
        assert_eq!(answer, format!("{first}\n-1\n"));
    }
    assert_eq!(folder.column("scores.csv", "seed").len(), 30);
}

#[test]
fn failed_reruns_only_the_failures_with_the_same_command() {
    let folder = Folder::with_solver("exit 1");
    folder.write("odd.sh", "read n rest; [ -e fixed ] || [ $((n % 2)) = 0 ] || exit 1; echo -1");
    folder.run("tester run --seeds 0-3 -- sh odd.sh").expect(1, "2 RE");
    folder.write("fixed", "");
    folder.run("tester run --failed --csv again.csv").exits(0);
    assert_eq!(folder.column("again.csv", "seed"), ["2", "3"]);
    folder.run("tester run --failed").expect_stderr(0, "no failures");
}

#[test]
fn a_run_keeps_its_commit_comment_and_uncommitted_change() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("scores.csv", "seed,score\n0,1\n");
    folder.commit();
    let info = |flags: &str| {
        folder.run(&format!("tester run --seeds 0 {flags}")).exits(0);
        folder.info("latest")
    };
    let first = info("-m 'first try'");
    assert!(first["format"].as_u64() >= Some(1));
    assert_eq!(first["comment"], "first try");
    assert_eq!(first["commit"], folder.run("git rev-parse HEAD").stdout.trim());
    assert_eq!(info("")["dirty"], false, "a new scores.csv is no change of source");
    folder.set_solver("echo 0; echo -1");
    assert_eq!(info("")["dirty"], true);
    folder.run("tester show --diff").expect(0, "+echo 0; echo -1");
}

#[test]
fn an_old_revision_is_built_and_run_apart_from_the_users_files() {
    let folder = Folder::with_solver("exit 1");
    folder.write("tester.toml", "[solver]\nbuild = ['cp', 'source', 'built']\nrun = ['sh', 'built']\n[run]\ntime_limit = 60");
    folder.write("source", "echo 0; echo -1");
    folder.write(".gitignore", "in\nout\nscores.csv\n");
    folder.commit();
    folder.write("source", "exit 1");
    folder.commit();
    folder.write("source", "exit 2");
    folder.run("tester run --seeds 0 --rev HEAD~1").exits(0);
    assert_eq!(folder.read("out/0000.txt"), "0\n-1\n");
    assert_eq!(folder.run("git status --porcelain").stdout, " M source\n");
    let commit = folder.run("git rev-parse HEAD~1").stdout;
    assert!(folder.info("latest").to_string().contains(commit.trim()));
}

#[test]
fn a_run_stored_in_format_1_opens_whole() {
    let folder = Folder::with_solver(GIVE_UP);
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run/format-1");
    folder.write(".tester/runs/.keep", "");
    folder.run(&format!("cp -R '{stored}/runs' .tester")).exits(0);
    assert_eq!(folder.run("tester show --csv").stdout, include_str!("format-1/scores.csv"));
    assert_eq!(folder.run("tester show --answer 0").stdout, "-1\n");
    assert_eq!(folder.run("tester show --stderr 2").stdout, "odd\n");
}

#[test]
fn a_file_that_the_solver_writes_is_not_copied() {
    let folder = Folder::with_solver("");
    folder.write("log", "");
    folder.run(r#"tester run --seeds 0 -- sh -c 'echo ran >> "$0"; echo -1' log"#).exits(0);
    assert_eq!(folder.read("log"), "ran\n");
}

#[test]
fn ctrl_c_during_the_build_stores_nothing() {
    let folder = Folder::with_solver(GIVE_UP);
    let config = "[solver]\nbuild = ['sh', '-c', 'kill -INT $PPID']\nrun = './solver'";
    folder.write("tester.toml", config);
    folder.run("tester run").expect_stderr(130, "interrupted");
    assert!(!folder.path(".tester/runs").exists());
}

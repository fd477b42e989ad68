//! What works for AHC054 works for the examples.

use crate::example::{BOTH, BOXES, TOUR};
use crate::folder::{send, wait_until};

#[test]
fn runs_are_stored_and_compared_in_the_right_direction() {
    for example in BOTH {
        let folder = example.with_solver(example.idle);
        folder.run("tester run --seeds 0-19 -m idle").exits(0);
        folder.commit();
        // A compiled program holds such short names by chance.
        let shell = "env CI=true QX=1 WZ=1";
        folder.run(&format!("{shell} tester run --seeds 0-19 -m clever -- ./good")).exits(0);
        let verdict = |runs: &str| {
            folder.run(&format!("tester compare {runs} --json")).json()["verdict"].clone()
        };
        assert_eq!(verdict(""), "better");
        assert_eq!(verdict("scores.csv HEAD"), "worse");
        assert_eq!(verdict("latest latest~1"), "worse");
        folder.run("tester list").expect(0, "idle").expect(0, "clever");
    }
}

#[test]
fn a_clear_change_stops_the_run_early() {
    for example in BOTH {
        let folder = example.with_solver(example.idle);
        folder.run("tester run --seeds 0-119").exits(0);
        let summary =
            folder.run("tester run --against latest --stop-early --json -- ./good").json();
        assert_eq!(summary["stopped_early"], true, "{summary}");
        assert_eq!(summary["comparison"]["verdict"], "better");
    }
}

#[test]
fn a_run_that_is_cut_short_leaves_no_process_and_resumes() {
    for (example, signal) in
        [(&TOUR, libc::SIGINT), (&BOXES, libc::SIGINT), (&BOXES, libc::SIGKILL)]
    {
        let stall = "echo >> calls; [ $(wc -l < calls) = 3 ] && echo $$ > pids && sleep 1000";
        let folder = example.with_solver(&format!("{stall}; {}", example.idle));
        let mut tester = folder.start("tester run --seeds 0-4 -j 1 --time-limit 600");
        wait_until(|| !folder.read("pids").is_empty() && folder.path("out/0001.txt").exists());
        send(signal, &tester);
        assert_eq!(tester.wait().unwrap().code(), (signal == libc::SIGINT).then_some(130));
        wait_until(|| !folder.has_survivors());
        folder.run("tester run --resume").expect_stderr(0, "2 of 5 cases are done");
        assert_eq!(folder.results("verdict"), ["AC"; 5]);
        assert_eq!(folder.read("calls").lines().count(), 6);
    }
}

#[test]
fn failures_are_run_again_and_never_set_the_best() {
    for example in BOTH {
        let folder = example.with_solver("echo 999");
        folder.run("tester run --seeds 0-2").expect(1, "3 WA");
        folder.set_solver(example.idle);
        let summary = folder.run("tester run --failed --json").exits(0).json();
        assert_eq!((&summary["cases"], &summary["geometric_mean_ratio"]), (&3.into(), &1.0.into()));
        folder.run("tester run --seeds 0-2 -- ./good").exits(0);
        let ratio = |line| folder.run(line).json()["geometric_mean_ratio"].as_f64().unwrap();
        let again = ratio("tester run --seeds 0-2 --json");
        assert!(0.0 < again && again < 1.0);
        assert_eq!(ratio("tester show latest~2 --json"), again);
    }
}

#[test]
fn the_answer_file_is_what_the_contests_own_call_gives() {
    let batch =
        "sh -c './good < tools/in/0003.txt > o; tools/target/release/vis tools/in/0003.txt o'";
    let interactive = "tools/target/release/tester sh -c './good 2> e' < tools/in/0003.txt > o";
    for (example, call) in [(&TOUR, batch), (&BOXES, interactive)] {
        let folder = example.with_solver("exec ./good");
        folder.run("tester run --seeds 3").exits(0);
        let ran = folder.run(call).exits(0);
        let said = if call.contains("/tester ") { ran.stderr } else { ran.stdout };
        assert!(said.contains(&format!("Score = {}\n", folder.results("score")[0])), "{said}");
        assert_eq!(folder.read("out/0003.txt"), folder.read("o"));
    }
}

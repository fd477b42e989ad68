//! `tester tune` on both engines.

use std::collections::BTreeSet;

use crate::folder::{Folder, send, wait_until};
use crate::rig::{Engine, WHERE, word};

/// Its score is 100, plus the compiled `X`, plus the argument `Y`. It logs each call, and waits
/// once there are 30 while the file `hold` exists.
fn folder() -> Folder {
    let folder = Folder::with_solver("");
    let (calls, hold) = (word(&folder, "calls"), word(&folder, ".tester/hold"));
    let solver = format!(
        "#!/bin/sh\nread -r seed\necho \"{WHERE} $seed AT $1\" >> {calls}\n\
         [ -e {hold} ] && [ $(wc -l < {calls}) -gt 30 ] && sleep 1000\necho $((100 + AT + $1))\n"
    );
    folder.write("solver.in", solver);
    folder.write_program(
        "make",
        "#!/bin/sh\nsed \"s/ AT / $1 /\" solver.in > built\nchmod +x built\n",
    );
    folder.write_program("judge", "#!/bin/sh\nread -r score < \"$2\"\necho \"Score = $score\"\n");
    folder.write(
        "tester.toml",
        "[problem]\nobjective = 'max'\njudge = './judge'\n[run]\ntime_limit = 60\n\
         [solver]\nbuild = ['./make', '{X}']\nrun = ['./built', '{Y}']\nenv = { X = 0, Y = 0 }\n\
         [tune]\nseeds = '0-19'\nparams = { X.choice = [10, 20], Y.choice = [1, 2] }\n",
    );
    for seed in 0..40 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    folder
}

pub fn a_study_runs_on_the_workers_and_resumes_there(engine: Engine) {
    let folder = folder();
    folder.write(".tester/hold", "");
    let line = engine.run().replacen("tester run", "tester tune --confirm 12", 1);
    let mut tester = folder.start(&line);
    wait_until(|| folder.read("calls").lines().count() > 30);
    send(libc::SIGINT, &tester);
    assert_eq!(tester.wait().unwrap().code(), Some(130));
    engine.wait_until_clean(&folder);

    std::fs::remove_file(folder.path(".tester/hold")).unwrap();
    let found = folder.run("tester tune --confirm 12 --resume --json").exits(0).json();
    assert_eq!(found["confirmed"], true);
    assert_eq!(found["winner"]["setting"].to_string(), r#"{"X":"20","Y":"2"}"#);
    assert!((found["winner"]["measured"].as_f64().unwrap() - 0.22).abs() < 1e-9);
    let calls = folder.read("calls");
    let places: BTreeSet<&str> = calls.lines().filter_map(|call| call.split(' ').next()).collect();
    assert!(places.iter().all(|place| engine.workers().contains(place)), "{places:?}");
    assert_eq!(calls.lines().filter(|call| call.ends_with(" 0 0")).count(), 20 + 12);
    engine.wait_until_clean(&folder);
}

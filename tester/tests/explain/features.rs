//! `feature_command`, `show --by`, and figures that are missing or named anew on each case.

use serde_json::json;

use crate::contest;
use crate::folder::Folder;

/// Its feature is the seed times the number in the file `factor`.
fn add_script(folder: &Folder) {
    folder.write("factor", "10\n");
    folder.write_program(
        "walls",
        "#!/bin/sh\necho >> out/calls; read seed < \"$1\"; read factor < factor
        echo \"Walls = $((seed * factor))\"\n",
    );
    folder.write("out/calls", "");
    folder.set_problem("feature_command = './walls'");
}

#[test]
fn a_script_is_asked_once_for_each_case_until_it_changes() {
    let folder = contest("echo 5");
    add_script(&folder);
    folder.ok("tester run --where 'walls>=20' --csv out/a.csv");
    assert_eq!(folder.column("out/a.csv", "seed"), ["2", "3"]);
    folder.ok("tester run");
    assert_eq!(folder.read("out/calls").len(), 4);

    folder.write("in/0001.txt", "7\n");
    folder.ok("tester run");
    assert_eq!(folder.column("scores.csv", "walls"), ["0", "70", "20", "30"]);
    assert_eq!(folder.read("out/calls").len(), 5);

    folder.write_program("walls", folder.read("walls").replace("* factor", "+ factor"));
    folder.write("out/b.csv", folder.ok("tester show --csv").stdout);
    assert_eq!(folder.column("out/b.csv", "walls"), ["10", "17", "12", "13"]);
    if treant_process::watch::is_available() {
        folder.write("factor", "20\n");
        folder.write("out/b.csv", folder.ok("tester show --csv").stdout);
        assert_eq!(folder.column("out/b.csv", "walls"), ["20", "27", "22", "23"]);
    }
}

#[test]
fn old_runs_and_other_harnesses_files_get_the_features() {
    let folder = contest("echo $((K > 0 && seed > 1 ? 50 : 100))");
    folder.ok("tester run --name good -e K=0");
    folder.ok("tester run --name weak -e K=1");
    folder.write_rows("bare.csv", "score", 5, |_| "100".into());
    add_script(&folder);
    for baseline in ["good", "bare.csv"] {
        let found = folder.ok(&format!("tester compare {baseline} weak --where 'walls>15' --json"));
        assert_eq!([&found.json()["pairs"], &found.json()["losses"]], [2, 2]);
    }
    folder
        .run("tester compare bare.csv weak")
        .expect_stderr(0, "cannot work on 1 case of bare.csv");
    let found = folder.ok("tester show weak --by WALLS --json").json();
    assert_eq!([0, 1, 2, 3].map(|band| &found["bands"][band]["figure"]), [1.0, 1.0, 0.5, 0.5]);
    folder
        .run("tester show weak --by walls")
        .expect(0, "Weakest where walls is 20, which may be chance");
    folder.run("tester show good --by walls").expect(0, "No stored run has a better score");
    folder.run("tester show --by wall").expect_stderr(2, "did you mean `walls`?");
}

#[test]
fn a_broken_script_stops_a_run_but_not_a_comparison() {
    let folder = contest("echo 5");
    folder.ok("tester run --name a");
    folder.set_problem("feature_command = './walls'\njudge_time_limit = 30");
    for (script, message) in [
        ("echo 'no numpy' >&2; exit 3", "no numpy"),
        ("echo 'a = 1'; echo 17", "line 2 of its output is not `name = number`: 17"),
        ("echo 'score = 1'", "`score` cannot name a feature"),
    ] {
        folder.write_program("walls", format!("#!/bin/sh\n{script}\n"));
        folder.run("tester run").expect_stderr(2, message);
        folder.run("tester compare a a").expect_stderr(0, message);
    }
}

#[test]
fn an_outcome_cuts_no_bands() {
    let folder = contest("echo \"[DATA] loops = $((K + seed))\" >&2; echo 5");
    folder.ok("tester run -e K=1");
    folder.run("tester show --by loops").expect(0, "may be an outcome");
    folder.ok("tester run -e K=2");
    folder.run("tester show --by loops").expect_stderr(2, "is an outcome");
}

#[test]
fn what_is_not_finite_is_missing() {
    let folder = contest("");
    folder.write(
        "a.res",
        "{\"id\": 0, \"score\": 5, \"x\": NaN, \"NaN\\\"\": 1}\n{\"id\": 1, \"score\": 5, \"x\": 2}
        {\"id\": 2, \"score\": 5, \"x\": -Infinity}\n{\"id\": 3, \"score\": NaN}\n",
    );
    folder.write("b.csv", "seed,score,x,cpu_ms\n0,5,-nan,inf\n1,5,2,7\n2,5,Infinity,NaN\n");
    for file in ["a.res", "b.csv"] {
        folder.ok(&format!("tester merge {file} -o out.csv"));
        assert_eq!(folder.column("out.csv", "x")[..3], ["", "2", ""]);
    }
    assert_eq!(folder.ok("tester compare a.res b.csv --json").json()["baseline"]["failures"], 1);
}

#[test]
fn names_that_vary_by_case_get_no_columns() {
    let folder = contest("");
    for (name, loops) in [("a.res", 1), ("b.res", 2)] {
        let row =
            |id| format!("{{\"id\":{id},\"score\":5,\"at_{id}\":{loops},\"loops\":{loops}}}\n");
        folder.write(name, String::from_iter((0..300).map(row)));
    }
    let found = folder.ok("tester compare a.res b.res --json").json();
    let loops = json!({ "name": "loops", "baseline": 1.0, "candidate": 2.0, "change": 1.0 });
    assert_eq!(found["metrics"], json!([loops]));
    folder.ok("tester merge a.res -o out.csv");
    assert!(!folder.read("out.csv").contains("at_"));
}

//! Every command gives a run the same figures and the same verdict.

use crate::{contest, scoring};

#[test]
fn a_third_run_does_not_reverse_a_pair() {
    let folder = contest("echo 1000");
    folder.ok("tester run --csv a.csv");
    folder.solve("[ $seed -lt 10 ] && echo 1 || echo 2000");
    folder.ok("tester run --csv b.csv");
    folder.solve("[ $seed -lt 10 ] && echo 90000 || echo 5");
    folder.ok("tester run --csv c.csv");
    for measure in ["", "--measure sum", "--measure relative", "--measure rank"] {
        let ranking =
            folder.ok(&format!("tester compare a.csv b.csv c.csv --json {measure}")).json();
        let order = Vec::from_iter(
            (0..3).map(|place| ranking["ranking"][place]["label"].as_str().unwrap()),
        );
        for (above, below) in [(0, 1), (0, 2), (1, 2)] {
            let pair =
                folder.ok(&format!("tester compare {} {} {measure}", order[above], order[below]));
            assert!(!pair.verdict().starts_with("better"), "{measure} {order:?}");
        }
    }
}

#[test]
fn two_runs_are_never_each_worse_than_the_other() {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --name sound");
    folder.solve(&format!("[ $seed -lt 8 ] && exit 1; {}", scoring(2500)));
    folder.run("tester run --name rash").exits(1);
    assert!(folder.ok("tester compare sound rash").verdict().starts_with("worse"));
    let back = folder.ok("tester compare rash sound");
    assert_eq!(back.verdict(), "unclear (8 fixed failures against lower results elsewhere)");
}

#[test]
fn a_run_keeps_its_measure_baseline_and_tolerance() {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --name base --seeds 0-199");
    folder.commit();
    folder.solve("echo $((1000 + (seed + 3) % 7))");
    folder.ok("tester run --name other");
    let ran = folder.ok("tester run --against base --measure sum --tolerance 5% --json").json();
    assert_eq!(ran["comparison"]["within_tolerance"], true);
    let shown = folder.ok("tester show --json").json();
    for key in ["measure", "figure", "comparison"] {
        assert_eq!(shown[key], ran[key], "{key}");
    }
    for line in ["tester compare --json", "tester compare base latest --json"] {
        let compared = folder.ok(line).json();
        for key in ["verdict", "measure", "gain_interval", "within_tolerance", "not_run"] {
            assert_eq!(compared[key], ran["comparison"][key], "{line}: {key}");
        }
    }
    let listed = &folder.ok("tester list --json").json()[2];
    assert_eq!((&listed["measure"], &listed["figure"]), (&ran["measure"], &ran["figure"]));
    folder.ok("tester report base latest -o out/page.html");
    assert!(folder.read("out/page.html").contains("any change is within ±5%"));
}

#[test]
fn every_command_and_its_json_mention_an_assumed_setting() {
    let folder = contest("echo $((1000 + ${X:-0} + seed))");
    let more = "[assumed]\nobjective = 'max'\n[tune]\nseeds = '0-9'\ntrials = 2\n\
                [tune.params]\nX = { choice = ['1', '200'] }\n";
    folder.write("tester.toml", folder.read("tester.toml") + more);
    let commands = [
        "run",
        "run --against latest",
        "show",
        "list",
        "compare latest~1 latest",
        "compare latest~2 latest~1 latest",
        "tune --confirm 10",
        "tune --show",
    ];
    for command in commands {
        let ran = folder.ok(&format!("tester {command}"));
        // A verdict carries the doubt in its own lines.
        let is_verdict = command.starts_with("compare") || command.starts_with("tune");
        let said = if is_verdict { ran.stdout } else { ran.stderr };
        assert!(said.contains("only assumed"), "{command}");
        let json = folder.ok(&format!("tester {command} --json")).json().to_string();
        assert!(json.contains("only assumed"), "{command}");
    }
    for runs in ["latest", "latest~1 latest"] {
        folder.ok(&format!("tester report {runs} -o out/page.html"));
        assert!(folder.read("out/page.html").contains("only assumed"), "{runs}");
    }
}

#[test]
fn an_early_better_first_meets_the_seeds_that_earlier_runs_collapsed_on() {
    let rare = |score: u32| format!("[ $((seed % 67)) = 8 ] && echo 1 || {}", scoring(score));
    let folder = contest(&format!("echo \"[DATA] n = $((seed % 2))\" >&2; {}", scoring(1000)));
    folder.ok("tester run --seeds 0-199 --name base");
    folder.solve(&format!("echo \"[DATA] n = $((seed % 2))\" >&2; {}", scoring(1030)));
    let early = folder.ok("tester run --against base --stop-early --json").json();
    let comparison = &early["comparison"];
    let cases = early["cases"].as_u64().unwrap();
    assert_eq!(comparison["verdict"], "better");
    assert_eq!(comparison["not_run"], 200 - cases);
    assert!(cases < 100 && comparison["features"][0].is_null(), "{early}");

    folder.solve(&rare(1000));
    folder.ok("tester run --seeds 0-199 --csv out/collapsed.csv");
    folder.solve(&rare(1030));
    let ran = folder.ok("tester run --against base --stop-early").expect(0, "200 paired seeds");
    assert!(!ran.verdict().starts_with("better"), "{ran:#?}");
}

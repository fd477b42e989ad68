//! Making cases, reading them, and their features.

use crate::example::{BOTH, TOUR};

#[test]
fn missing_cases_are_named_by_seed_and_nothing_is_littered() {
    let folder = TOUR.with_solver(TOUR.idle);
    folder.run("tester run --seeds 7,12345").exits(0);
    folder.write("list.txt", "12345\n7\n");
    folder.run("tools/target/release/gen list.txt").exits(0);
    assert_eq!(folder.run("ls tools/in").stdout, "0007.txt\n12345.txt\n");
    assert_eq!(folder.read("tools/in/12345.txt"), folder.read("in/0000.txt"));
    assert_eq!(folder.read("tools/in/0007.txt"), folder.read("in/0001.txt"));
    assert_eq!(folder.run("find . -name vis.html -o -name seeds.txt").stdout, "");
}

#[test]
fn cases_made_from_other_seeds_are_not_taken_for_ours() {
    let folder = TOUR.built();
    folder.write("tools/seeds.txt", "0\n500\n");
    folder.run("sh -c 'cd tools && target/release/gen seeds.txt'").exits(0);
    folder.run("tester init -- ./good").expect(0, "tools/in/0001.txt holds seed 500");
    folder.run("tester run --seeds 1,500").exits(0);
    assert_eq!(folder.read("in/0500.txt"), folder.read("tools/in/0001.txt"));
    assert_ne!(folder.read("in/0001.txt"), folder.read("tools/in/0001.txt"));
    folder
        .run("tester run --seeds 1 --in tools/in")
        .expect_stderr(0, "warning: going by tools/seeds.txt");
}

#[test]
fn a_case_saved_on_windows_is_the_same_case() {
    for example in BOTH {
        let folder = example.with_solver(example.idle);
        folder.run("tester run --seeds 0 --csv clean.csv").exits(0);
        let clean = folder.read("tools/in/0000.txt");
        let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', " \r\n"));
        folder.write("tools/in/0000.txt", saved);
        folder.run("tester run --seeds 0 --csv saved.csv").exits(0);
        for column in ["score", "case_hash", "n"] {
            assert_eq!(folder.column("saved.csv", column), folder.column("clean.csv", column));
        }
    }
}

#[test]
fn trouble_with_cases_names_its_cause() {
    let folder = TOUR.with_solver(TOUR.idle);
    folder.write("tools/in/0001.txt", "3 wide\n");
    folder
        .run("tester run --seeds 1")
        .expect_stderr(2, "0001.txt, line 1: the feature `side` is `wide`");
    folder.write("tools/in/0001.txt", "");
    folder.run("tester run --seeds 1").expect_stderr(2, "0001.txt is empty");
    for (generator, message) in [
        ("false", "`false` failed to make the missing cases"),
        ("true", "did not write in/0000.txt, the case of seed 5"),
        ("./absent", "the `gen` program `./absent` was not found"),
    ] {
        folder.set_problem("gen", generator);
        folder.run("tester run --seeds 5").expect_stderr(2, message);
    }
}

#[test]
fn features_come_from_the_first_line_and_from_data_lines() {
    for example in BOTH {
        let noise = "yes noise | head -n 60000 >&2";
        let data = "echo \"[DATA] Odd = $((n % 2))\" >&2; echo '[DATA] n = -1' >&2";
        let folder = example.with_solver(&format!("{}; {noise}; {data}; {noise}", example.idle));
        folder.run("tester run --seeds 0-5").exits(0);
        let sizes = folder.results("n").into_iter().map(|n| n.parse::<u32>().unwrap());
        let odd: Vec<String> = sizes.clone().map(|n| (n % 2).to_string()).collect();
        assert_eq!(folder.results("odd"), odd);
        let largest = sizes.clone().max().unwrap();
        for (filter, count) in [
            ("odd=1".to_string(), sizes.clone().filter(|n| n % 2 == 1).count()),
            (format!("n>={largest}"), sizes.filter(|&n| n == largest).count()),
        ] {
            assert!((1..6).contains(&count));
            let line = format!("tester run --seeds 0-5 --json --where '{filter}'");
            assert_eq!(folder.run(&line).exits(0).json()["cases"], count);
        }
    }
}

//! Each screen at 80 and at 120 columns.

use std::fs;

use crate::folder::Folder;
use crate::{SOLVER, contest};

/// Three runs, with their dates and commits made the same each time.
fn history() -> Folder {
    let folder = contest("measure = 'relative'");
    folder.run("tester run --name first -m 'a plain greedy, to have something to beat'").exits(0);
    folder
        .run("tester run --name hotter -e GAIN=25 -m '初期温度を上げて、近傍を二種類に増やした'")
        .exits(0);
    folder.set_solver(&SOLVER.replace("1000", "1010"));
    folder.run("tester run --name risky -e GAIN=25 -e FAIL=1203 --time-limit 90").exits(1);
    for entry in fs::read_dir(folder.path(".tester/runs")).unwrap() {
        let path = entry.unwrap().path().join("run.json");
        let mut info: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let place = ["first", "hotter", "risky"].iter().position(|name| info["name"] == *name);
        info["started"] = format!("2025-09-20T10:0{}:00Z", place.unwrap()).into();
        info["commit"] = "0123456789abcdef".into();
        fs::write(path, info.to_string()).unwrap();
    }
    folder
}

/// The line without what chance or the clock has put in it.
fn steady(line: &str) -> String {
    match line.split_whitespace().next() {
        Some("Run") => format!("{} (…)", line.split(" (").next().unwrap()),
        Some("Slowest") => "Slowest              …".into(),
        _ => line.into(),
    }
}

#[test]
fn every_screen_fits() {
    let folder = history();
    for width in [80, 120] {
        let mut screens = String::new();
        for command in
            ["list", "show first", "show hotter", "show risky", "diff", "diff first --stat"]
        {
            let line = format!("env COLUMNS={width} TZ=UTC0 tester {command}");
            screens += &format!("$ tester {command}\n");
            for line in folder.run(&line).exits(0).stdout.lines() {
                let is_command = line.trim_start().starts_with("$ ");
                assert!(is_command || console::measure_text_width(line) <= width, "{line}");
                screens += &(steady(line) + "\n");
            }
        }
        insta::assert_snapshot!(format!("at_{width}"), screens);
    }
}

#[test]
fn each_case_gets_a_line_as_it_ends() {
    let folder = contest("");
    folder.run("tester run --seeds 0-1").exits(0);
    let line = "env COLUMNS=80 tester run --seeds 0-3 -j 1 --cases -e GAIN=25 -e FAIL=1202";
    let text = folder.run(line).exits(1).stdout;
    let without_time = |line: &str| format!("{}{}", &line[..41], &line[49..]);
    let lines = text.lines().take_while(|line| !line.is_empty());
    insta::assert_snapshot!(Vec::from_iter(lines.map(without_time)).join("\n"));

    let ran = folder.run("tester run --seeds 0 --cases --json").expect_stderr(0, "1,200,000");
    assert_eq!(ran.json()["cases"], 1);
}

//! Where the objective, the measure and the time limit come from.

use crate::example::scripted;
use crate::folder::Folder;

const STATEMENT: &str = "Time Limit: 7 sec / Memory Limit: 1024 MB\n\
    The score of a submission is the total score for each test case.";

fn facts(folder: &Folder, flags: &str) -> String {
    folder.run(&format!("tester init --force --no-check {flags} -- cat")).exits(0);
    let values = [("problem", "objective"), ("problem", "measure"), ("run", "time_limit")];
    values.map(|(table, key)| folder.setting(table, key)).join(" ").replace('"', "")
}

#[test]
fn each_source_outranks_the_next() {
    let folder = scripted();
    folder.write("diary.md", "Time limit: 9 sec. The lower the score, the better. 最小化する。");
    folder.write("README.md", folder.read("diary.md"));
    assert_eq!(facts(&folder, ""), "max  2.0");
    assert_eq!(folder.settings()["assumed"].as_table().unwrap().len(), 3);
    folder.write("docs/A - Boxes.html", STATEMENT);
    assert_eq!(facts(&folder, ""), "max sum 7.0");
    assert!(!folder.settings().contains_key("assumed"));
    folder.write("tools/README.md", "https://img.atcoder.jp/ahc017/abc.html");
    assert_eq!(facts(&folder, ""), "min relative 6.0");
    let pahcer = "[problem]\nobjective = 'Max'\n[test]\nstart_seed = 0\nend_seed = 1";
    folder.write("pahcer_config.toml", pahcer);
    assert_eq!(facts(&folder, ""), "max relative 6.0");
    folder.run("tester init --force -- cat").expect(0, "gives the objective as min");
    assert_eq!(facts(&folder, "--objective min --measure rank --time-limit 1.5"), "min rank 1.5");
}

#[test]
fn the_folders_name_identifies_a_contest_unless_its_tools_do() {
    let folder = scripted();
    folder.run("sh -c 'mkdir my-AHC025; mv tools my-AHC025'").exits(0);
    let init = "sh -c 'cd my-AHC025 && tester init --force -- cat'";
    folder.run(init).expect(0, "Measure     rank (from the table");
    folder.write("my-AHC025/tools/README.md", "https://img.atcoder.jp/ahc999/abc.html");
    folder.run(init).expect(0, "Objective   max (assumed)");
}

#[test]
fn run_and_compare_warn_until_a_value_is_confirmed_or_corrected() {
    let folder = scripted();
    facts(&folder, "--time-limit 60");
    let commands = ["tester run --seeds 0-2", "tester compare latest latest"];
    let [run, compare] = commands.map(|command| folder.run(command).exits(0));
    for said in [run.stderr, compare.stdout] {
        assert!(said.contains("objective `max` is only assumed") && said.contains("the measure"));
    }
    folder.set_problem("objective", "min");
    folder.write("tester.toml", folder.read("tester.toml").replace("measure = \"geometric\"", ""));
    for command in commands {
        let ran = folder.run(command).exits(0);
        assert!(!(ran.stdout + &ran.stderr).contains("assumed"));
    }
}

#[test]
fn a_user_at_a_terminal_is_asked() {
    let folder = scripted();
    folder.write("a.py", "print(input())");
    folder.write("beam.py", "print(int(input()) * 2)");
    let terminal =
        "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    folder.write("answers", "2\nlow\nMIN\n\n30\n");
    let ran = folder.run(&format!("python3 -c '{terminal}' tester init < answers"));
    ran.expect(0, "Which number is your solver?").expect(0, "seed 0 scored 20");
    assert_eq!(folder.setting("problem", "objective"), "\"min\"");
    assert_eq!(folder.setting("run", "time_limit"), "30.0");
    assert!(folder.settings()["assumed"].as_table().unwrap().keys().eq(["measure"]));
}

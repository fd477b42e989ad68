//! The judge and the generator are known as a solver is.

use crate::folder::Folder;
use crate::project::contest;

fn with_modules() -> Folder {
    let folder = contest("run = 'cat'");
    let programs = "judge = 'python3 judge.py'\ngen = 'python3 gen.py {seed}'";
    folder.write("tester.toml", folder.read("tester.toml").replace("judge = './judge'", programs));
    let judge = "import sys, rules\nprint('Score =', int(open(sys.argv[2]).read()) + rules.BONUS)";
    folder.write("judge.py", judge);
    folder.write("gen.py", "import sys, shape\nprint(int(sys.argv[1]) + shape.OFFSET)");
    folder.write("rules.py", "BONUS = 1");
    folder.write("shape.py", "OFFSET = 0");
    folder
}

#[test]
fn a_judge_with_another_module_has_its_own_best_scores() {
    for tester in ["tester", "env TESTER_NO_WATCH=1 tester"] {
        let folder = with_modules();
        folder.run(&format!("{tester} run --seeds 0 --csv a.csv")).exits(0);
        folder.write("rules.py", "BONUS = 50");
        folder.run(&format!("{tester} run --seeds 0-1 --csv b.csv")).exits(0);
        assert_eq!(folder.run("tester show latest~1 --json").json()["figure"], 1.0);
        folder.run("tester merge a.csv b.csv -o c.csv").expect_stderr(2, "differ in rules.py");
    }
}

#[test]
fn a_generator_with_another_module_is_found_to_make_other_cases() {
    let folder = with_modules();
    for _ in 0..2 {
        assert!(!folder.run("tester run --seeds 50").exits(0).stderr.contains("other cases"));
    }
    folder.write("shape.py", "OFFSET = 10");
    folder.run("tester run --seeds 50").expect_stderr(0, "makes other cases for seeds 50");
}

#[test]
fn a_judge_that_reads_a_file_for_each_case_is_one_judge() {
    let folder = contest("run = 'cat'");
    let judge = "#!/bin/sh\nread seed < \"$1\"; echo \"Score = $(cat \"${0%judge}keys/$seed\")\"";
    folder.write_program("judge", judge);
    for seed in 0..4 {
        folder.write(&format!("keys/{seed}"), "5");
    }
    folder.run("tester run --seeds 0-2 --csv a.csv").exits(0);
    folder.run("tester run --seeds 2-3 --csv b.csv").exits(0);
    assert_eq!(folder.column("a.csv", "judge_hash")[2], folder.column("b.csv", "judge_hash")[0]);
    folder.run("tester merge a.csv b.csv -o c.csv").expect_stderr(0, "Wrote 4 seeds");
}

//! AHC054 as any other contest's problem.

use crate::folder::Folder;

/// A folder whose `tools/gen` is this workspace's `gen`. That is another package's binary, so where
/// it has not been built, a script hands out the same cases.
fn with_cases(solver: &str) -> Folder {
    let folder = Folder::with_solver(solver);
    let built = std::path::Path::new(env!("CARGO_BIN_EXE_tester")).with_file_name("gen");
    if let Ok(program) = std::fs::read(built) {
        folder.write_program("tools/gen", program);
        return folder;
    }
    for seed in 0..8 {
        folder.write(&format!("made/{seed}"), treant_gen::generate(seed).to_bytes());
    }
    let script = r#"line=0; for seed in $(cat "$1"); do
        cp "$(dirname "$0")/../made/$seed" in/000$line.txt; line=$((line + 1)); done"#;
    folder.write_script("tools/gen", script);
    folder
}

fn check(judge: &str, command: &str) {
    // On some seeds the second answer is illegal.
    let folder =
        with_cases("read n rest; [ $((n % 2)) = 0 ] && echo 1 5 5 || echo 1 0 $((n / 2)); echo -1");
    folder.run("tester run --seeds 1-7 --csv built-in.csv").expect(1, "WA");
    folder.write_script(&format!("tools/{judge}"), &format!("exec {command} \"$@\""));
    folder.run("tester init --force --features n --time-limit 60 -- ./solver").expect(0, judge);
    folder.run("tester run --seeds 1-7").expect(1, "WA");
    for column in ["seed", "score", "verdict", "case_hash", "n"] {
        assert_eq!(folder.results(column), folder.column("built-in.csv", column));
    }
    assert!(folder.results("verdict").contains(&"AC".into()));
}

#[test]
fn as_an_interactive_problem_it_scores_as_the_built_in_one() {
    check("tester", "tester judge");
}

#[test]
fn as_a_batch_problem_it_scores_as_the_built_in_one() {
    check("vis", "tester score");
}

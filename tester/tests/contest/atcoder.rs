//! AtCoder's flags and rules in `tester.toml`.

use crate::example::{INIT, scripted};
use crate::folder::Folder;

/// A C++ solver that scores 1, with `local` compiled only away from the judge.
fn with_local_code(local: &str) -> Folder {
    let folder = scripted();
    let main = format!(
        "#include <cstdio>\nint main() {{\nint score = 1;\n#ifndef ONLINE_JUDGE\n{local}\n#endif\n\
         printf(\"%d\", score);\n}}"
    );
    folder.write("main.cpp", main);
    folder
}

#[test]
fn check_names_the_flags_that_an_older_file_lacks() {
    let folder = with_local_code("score = 2;");
    folder.run(&format!("{INIT} --build 'g++ -O3 main.cpp' -- ./a.out")).expect(0, "scored 2");
    let said = folder.run("env COLUMNS=80 tester check").expect(0, "-DONLINE_JUDGE").stdout;
    assert!(said.contains("-O3") && said.lines().all(|line| line.len() <= 80), "{said}");

    let said = folder.run(&format!("env COLUMNS=80 {INIT}")).expect(0, "scored 1").stdout;
    assert!(said.lines().all(|line| line.len() <= 80), "{said}");
    let report = folder.run("tester check --json").exits(0).json();
    assert_eq!(report["works"], true);
    assert_eq!(report["omissions"], serde_json::json!([]));
}

#[test]
fn the_judges_macro_is_left_off_only_if_it_does_nothing_but_hide_figures() {
    let figure = r#"fprintf(stderr, "[DATA] tries = 7\n");"#;
    let folder = with_local_code(figure);
    folder.run(INIT).expect(0, "leaves ONLINE_JUDGE undefined");
    folder.run("tester run --seeds 0").exits(0);
    assert_eq!(folder.results("tries"), ["7"]);
    assert!(!folder.run("tester check").exits(0).stdout.contains("AtCoder"));

    let folder = with_local_code(&format!("{figure}\nscore = 2;"));
    folder.run(INIT).expect(0, "scored 1").expect(0, "printed none of its [DATA] lines");
}

#[test]
fn rust_and_python_see_what_they_would_on_the_judge() {
    let rust = "fn main() { print!(\"{}\", 1 + cfg!(atcoder) as u8) }";
    let python = "import os\nprint(len(str(10 ** 5000)) + int(os.environ.get('ATCODER', 0)))";
    let package = "[package]\nname = 'a'\nedition = '2021'";
    for (files, score) in [
        (&[("main.rs", rust)][..], "scored 2"),
        (&[("src/main.rs", rust), ("Cargo.toml", package)], "scored 2"),
        (&[("main.py", python)], "scored 5002"),
    ] {
        let folder = scripted();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder.run(INIT).expect(0, score);
        assert!(!folder.run("tester check").exits(0).stdout.contains("AtCoder"));
    }
}

#[test]
fn a_short_contests_rule_comes_from_the_table_a_statement_or_a_flag() {
    let folder = scripted();
    let has_rule = |flags: &str| {
        let said = folder.run(&format!("{INIT} --no-check --json {flags} -- cat")).exits(0).json();
        let is_written = folder.setting("problem", "all_or_nothing") == "true";
        assert_eq!(said["all_or_nothing"], is_written);
        is_written
    };
    assert!(!has_rule("") && has_rule("--all-or-nothing"));
    folder.write("problem.md", "不正な出力をした場合、提出全体の判定が WA となる。");
    assert!(has_rule(""));
    folder.write("tools/README.md", "https://img.atcoder.jp/ahc008/abc.html");
    assert!(!has_rule(""));

    folder.write("tools/README.md", "https://img.atcoder.jp/ahc044/abc.html");
    folder.run("tester check").expect(0, "set `all_or_nothing = true`");
    folder.set_problem("all_or_nothing", false);
    assert!(!folder.run("tester check").exits(0).stdout.contains("all_or_nothing"));
    assert!(has_rule(""));
}

//! `--solver` with a source file or a folder, which is built as the project's own solver is.

use crate::contest::contest;
use crate::folder::Folder;

/// It prints `value`, plus the flag `-DFLAG` and the variable `LEVER`.
fn cpp(value: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include \"value.h\"\n\
         int main() {{ printf(\"%d\\n\", {value} + FLAG + atoi(getenv(\"LEVER\"))); }}"
    )
}

fn cpp_project() -> Folder {
    let solver = "[solver]\nbuild = 'g++ -DFLAG={F} -Iinclude src/main.cpp'\nrun = './a.out'\n\
                  env = { F = 100, LEVER = 1000 }\n";
    let folder = contest("", solver);
    folder.write("src/main.cpp", cpp("VALUE"));
    folder.write("include/value.h", "#define VALUE 1");
    folder
}

#[test]
fn a_file_gets_the_projects_flags_and_variables_and_leaves_its_program_alone() {
    let folder = cpp_project();
    assert_eq!(folder.score(""), 1101.0);
    let own = [folder.read("a.out"), folder.read("scores.csv")];
    folder.write("tries/b.cpp", cpp("2"));
    assert_eq!(folder.score("--solver tries/b.cpp"), 1102.0);
    assert_eq!(folder.score("--solver ./tries/b.cpp --no-build"), 1102.0);
    assert_eq!(folder.score("--solver tries/b.cpp -e F=200"), 1202.0);
    assert_eq!(folder.info("latest")["solver"]["source"], "tries/b.cpp");
    folder.run("tester try 0 --solver tries/b.cpp").expect(0, "102");
    assert_eq!([folder.read("a.out"), folder.read("scores.csv")], own);
}

#[test]
fn a_folders_own_headers_go_before_the_projects() {
    let folder = cpp_project();
    folder.write("copy/src/main.cpp", cpp("VALUE"));
    folder.write("copy/include/value.h", "#define VALUE 5");
    assert_eq!(folder.score("--solver copy"), 1105.0);
    folder.write("two/a.cpp", cpp("1"));
    folder.write("two/b.cpp", cpp("2"));
    folder.run("tester run --solver two").expect_stderr(2, "both two/a.cpp and two/b.cpp");
}

#[test]
fn a_file_that_git_ignores_or_that_lies_outside_is_stored_and_runs_again() {
    let (folder, outside) = (cpp_project(), Folder::with_solver(""));
    folder.write(".gitignore", "tries\n");
    folder.commit();
    folder.write("tries/b.cpp", cpp("2"));
    outside.write("c.cpp", cpp("3"));
    let path = outside.path("c.cpp");
    folder.run("env TESTER_NO_WATCH=1 tester run --solver tries/b.cpp --name ignored").exits(0);
    assert_eq!(folder.score(&format!("--solver '{}' --name outside", path.display())), 1103.0);
    assert_eq!(folder.score("--solver tries/b.cpp --rev HEAD"), 1102.0);
    folder.write("tries/b.cpp", cpp("9"));
    std::fs::remove_file(path).unwrap();
    assert_eq!(folder.score("--again ignored"), 1102.0);
    assert_eq!(folder.score("--again outside -e LEVER=0"), 103.0);
    folder.run("tester run --again ignored -e F=1").expect_stderr(2, "F is fixed when it is built");
    folder.run("tester restore ignored -o back").exits(0);
    assert_eq!(folder.read("back/tries/b.cpp"), cpp("2"));
}

#[test]
fn a_script_keeps_the_projects_arguments_and_a_table_wins_over_a_path() {
    let tables = "[solver]\nrun = 'python3 -O main.py {N}'\nenv.N = 10\n\
                  [solvers.named]\nrun = 'echo 7'";
    let folder = contest("", tables);
    let script = |value: u8| format!("import sys\nassert False\nprint({value} + int(sys.argv[1]))");
    folder.write("main.py", script(1));
    folder.write("b.py", script(2));
    folder.write("named/main.py", script(3));
    assert_eq!(folder.score("--solver b.py"), 12.0);
    assert_eq!(folder.score("--solver named"), 7.0);
    assert_eq!(folder.score("--solver named/"), 13.0);
    folder.write("c.rs", "fn main() { println!(\"{}0\", std::env::args().nth(1).unwrap()) }");
    assert_eq!(folder.score("--solver c.rs"), 100.0);
    folder.run("tester run --solver d.py").expect_stderr(2, "there is no file or folder d.py");
    folder.run("tester run --solver in/0000.txt").expect_stderr(2, "neither a program nor");
}

#[test]
fn cargo_builds_a_binary_a_loose_file_and_a_copy_of_the_package() {
    let folder = contest("", "[solver]\nbuild = 'cargo build -F more'\nrun = 'target/debug/s'");
    let main = |value: u8| {
        format!(
            "fn main() {{ println!(\"{{}}\", {value} + s::BASE + cfg!(feature = \"more\") as u8) }}"
        )
    };
    for (package, value) in [(".", 10), ("copy", 20)] {
        let manifest =
            "[package]\nname = 's'\nedition = '2021'\n[features]\nmore = []\n[workspace]";
        folder.write(&format!("{package}/Cargo.toml"), manifest);
        folder.write(&format!("{package}/src/lib.rs"), "pub const BASE: u8 = 100;");
        folder.write(&format!("{package}/src/main.rs"), main(value));
    }
    folder.write("src/bin/b.rs", main(30));
    folder.write("tries/c.rs", main(40));
    assert_eq!(folder.score(""), 111.0);
    assert_eq!(folder.score("--solver copy"), 121.0);
    assert_eq!(folder.score("--solver src/bin/b.rs"), 131.0);
    assert_eq!(folder.score("--solver tries/c.rs"), 141.0);
    folder.run("target/debug/s").expect(0, "111");
}

#[test]
fn a_build_that_hides_its_source_is_refused_but_a_folder_may_have_its_own_makefile() {
    let folder = contest("", "[solver]\nbuild = 'make main'\nrun = './main'");
    for (place, value) in [(".", 1), ("copy", 2)] {
        folder.write(&format!("{place}/Makefile"), "main: main.c\n\tcc -o main main.c\n");
        let code = format!("int puts(const char*); int main() {{ puts(\"{value}\"); }}");
        folder.write(&format!("{place}/main.c"), code);
    }
    assert_eq!(folder.score("--solver copy"), 2.0);
    folder.run("tester run --solver copy/main.c").expect_stderr(2, "`make main` does not show how");

    let wrapped = contest("exec ./main", "[solver]\nbuild = 'cc -o main a.c'\nrun = './solver'");
    wrapped.write("b.c", folder.read("main.c"));
    wrapped.run("tester run --solver b.c").expect_stderr(2, "does not show how `./solver`");
}

#[test]
fn attempts_stay_apart_in_a_race_and_each_value_is_built_in() {
    let folder = cpp_project();
    folder.write("a/main.cpp", cpp("1"));
    folder.write("b/main.cpp", cpp("2"));
    folder.run("tester run --solver a --solver b --sweep F=100,200 --name race").exits(0);
    for (entrant, score) in
        [("a,F=100", 1101), ("b,F=100", 1102), ("a,F=200", 1201), ("b,F=200", 1202)]
    {
        assert_eq!(folder.score(&format!("--again race/{entrant}")), f64::from(score));
    }
    folder.run("tester run --solver a --sweep LEVR=1,2").expect_stderr(2, "LEVR");
    folder.run("tester run --solver a --sweep LEVER=1,2").exits(0);
    folder.run("tester run --again race/a,F=100 --sweep F=1,2").expect_stderr(2, "F is fixed");
}

#[test]
fn the_modules_of_a_script_outside_the_project_are_part_of_it() {
    let (folder, outside) = (contest("echo 1", ""), Folder::with_solver(""));
    outside.write("b.py", "import value\nprint(value.VALUE)");
    outside.write("value.py", "import os\nVALUE = os.environ['LEVER']");
    let line = format!("tester run --solver '{}' --name race", outside.path("b.py").display());
    folder.run(&format!("{line} --sweep LEVER=5,6")).exits(0);
    outside.write("value.py", "VALUE = 0");
    assert_eq!(folder.score("--again race/LEVER=6"), 6.0);
}

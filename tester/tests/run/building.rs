//! Choosing and building a solver.

use crate::contest::contest;

#[test]
fn a_named_solver_has_its_own_build_and_variables() {
    let tables = "[solver]\nrun = 'echo 1'\n[solvers.rival]\nbuild = 'cp solver built'\n\
                  run = './built {N}'\nenv.N = 20";
    let folder = contest("echo $(($1 + N))", tables);
    assert_eq!(folder.score("--solver rival"), 40.0);
    assert_eq!(folder.score("--solver rival -e N=3"), 6.0);
    folder.set_solver("echo 9");
    assert_eq!(folder.score("--solver rival --no-build"), 40.0);
    assert_eq!(folder.score("--solver rival"), 9.0);
    folder
        .run("tester run --solver other")
        .expect_stderr(2, "no [solvers.other]; --solver takes rival");
    assert!(!folder.path("scores.csv").exists());
}

#[test]
fn a_tuned_name_in_a_command_needs_a_default() {
    let folder = contest("", "[solver]\nrun = 'echo {N}'\n[tune.params]\nN = { int = [1, 5] }");
    folder.run("tester run").expect_stderr(2, "{N}, which has no default");
}

#[test]
fn one_file_is_compiled_again_only_when_something_that_it_reads_changes() {
    let folder =
        contest("", "[solver]\nbuild = 'bin/cc -Ifirst -I lib -o main main.c'\nrun = './main'");
    folder.write_program("bin/cc", "#!/bin/sh\necho >> calls\nexec cc \"$@\"\n");
    let main = "#include \"a b.h\"\n#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif\n\
                int puts(const char*); int main() { puts(VALUE); }";
    folder.write("main.c", main);
    let value = |digit: u8| format!("#undef VALUE\n#define VALUE \"{digit}\"");
    let score_and_calls = || (folder.score(""), folder.read("calls").len());
    folder.write("lib/a b.h", value(1));
    assert_eq!(score_and_calls(), (1.0, 1));
    assert_eq!(score_and_calls(), (1.0, 1));
    folder.write("lib/a b.h", value(2));
    assert_eq!(score_and_calls(), (2.0, 2));
    folder.write("first/a b.h", value(3));
    assert_eq!(score_and_calls(), (3.0, 3), "a new header hides the old one");
    folder.write("more.h", value(4));
    assert_eq!(score_and_calls(), (4.0, 4));
    folder.write_program("main", "#!/bin/sh\necho 5");
    assert_eq!(score_and_calls(), (4.0, 5), "the output was replaced");
    assert_eq!(score_and_calls(), (4.0, 5));
}

#[test]
fn the_program_that_cargo_built_runs_wherever_cargo_put_it() {
    let tables = "[solver]\nbuild = 'cargo build --target-dir elsewhere'\nrun = 'target/debug/s'";
    let folder = contest("", tables);
    folder.write("Cargo.toml", "[package]\nname = 's'\nedition = '2021'\n[workspace]");
    folder.write("src/main.rs", "fn main() { println!(\"200\") }");
    folder.write_program("target/debug/s", "#!/bin/sh\necho 100");
    assert_eq!(folder.score(""), 200.0);
    assert_eq!(folder.score("--no-build"), 200.0);
}

#[test]
fn a_build_of_several_files_is_frozen_whole() {
    let folder = contest("", "[solver]\nbuild = 'sh build.sh'\nrun = 'sh .tester/build/x/main'");
    let build = |value: u8| {
        format!(
            "mkdir -p .tester/build/x; cd .tester/build/x; echo {value} > part\n\
             echo 'cat \"${{0%main}}part\"; rm -rf \"{}\"' > main",
            folder.path(".tester/build").display()
        )
    };
    folder.write("build.sh", build(5));
    assert_eq!(folder.score("--name five"), 5.0);
    folder.write("build.sh", build(6));
    assert_eq!(folder.score(""), 6.0);
    assert_eq!(folder.score("--again five"), 5.0);
}

#[test]
fn the_cap_on_kept_standard_error_is_a_setting() {
    let script = "head -c 100000 /dev/zero >&2; echo 1";
    for (setting, is_whole) in [("", false), ("stderr_limit = 100\n", true)] {
        let folder = contest(script, &format!("{setting}[solver]\nrun = './solver'"));
        folder.score("");
        assert_eq!(folder.read("out/stderr/0000.txt").len() == 100_000, is_whole);
    }
}

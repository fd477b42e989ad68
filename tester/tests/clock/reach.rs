//! Solvers that the library cannot serve, and those that scale themselves.

use crate::folder::Folder;
use crate::{column, contest};

/// Compiles `./main`, which runs `code`, idles for long enough to be seen, and prints `score`.
fn compile(folder: &Folder, flags: &str, code: &str) {
    let headers =
        ["stdio", "stdlib", "unistd"].map(|name| format!("#include <{name}.h>\n")).concat();
    let main = format!(
        "int main(void) {{ long score = 1; {code}; usleep(300000); printf(\"%ld\\n\", score); }}\n"
    );
    folder.write("main.c", headers + &main);
    folder.run(&format!("cc {flags} -o main main.c")).exits(0);
}

#[test]
fn a_static_program_is_refused_behind_a_wrapper_too() {
    let folder = contest(1, "./main; true");
    compile(&folder, "-static", "");
    for command in ["run --time-scale 2 -- ./main", "run --time-scale 2", "try 0 --time-scale 2"] {
        let ran = folder.run(&format!("tester {command}"));
        ran.expect_stderr(2, "`main` is linked statically").expect_stderr(2, "TESTER_TIME_SCALE");
    }
    folder.run("tester run --clock cpu").expect_stderr(2, "--clock wall");
    assert_eq!(folder.read("scores.csv"), "");
    folder.run("tester run").exits(0);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_program_that_reads_rdtsc_is_refused() {
    let folder = contest(1, "");
    let by_hand = "unsigned a, d; __asm__ volatile(\"rdtsc\" : \"=a\"(a), \"=d\"(d)); \
                   score = (a | (unsigned long) d << 32) % 7 + 1";
    for (flags, code) in [("-O2", "score += __builtin_ia32_rdtsc() % 7"), ("-O0", by_hand)] {
        compile(&folder, flags, code);
        folder.run("tester try 0 --time-scale 2 -- ./main").expect_stderr(2, "(rdtsc)");
    }
}

#[test]
fn a_program_that_lost_the_library_is_refused() {
    let folder = contest(1, "env -i sleep 0.5; echo 1");
    folder.run("tester run --time-scale 2").expect_stderr(2, "`sleep` ran without the library");
}

#[test]
fn a_static_program_may_scale_itself() {
    let folder = contest(1, "./main; true");
    compile(&folder, "-static", "score = 10 * atof(getenv(\"TESTER_TIME_SCALE\"))");
    assert_eq!(column(&folder, "--time-scale 2.5 -- ./main", "score"), ["25"]);
    assert_eq!(column(&folder, "--time-scale 2.5", "score"), ["25"]);
    folder.run("tester try 0 --time-scale 2.5 --clock cpu").expect_stderr(2, "statically");
}

#[test]
fn a_solver_that_reads_the_variable_in_a_module_is_not_scaled_twice() {
    let folder = contest(2, "");
    folder.write("budget.py", "import os\nSCALE = float(os.environ['TESTER_TIME_SCALE'])\n");
    let main = "import budget, os\nprint(int(budget.SCALE) + 100 * ('LD_PRELOAD' in os.environ))\n";
    folder.write("main.py", main);
    assert_eq!(column(&folder, "--time-scale 3 -- python3 main.py", "score"), ["3", "3"]);
}

#[test]
fn every_solver_gets_the_variable_and_it_is_no_part_of_the_solver() {
    let folder = contest(1, "echo \"$TESTER_TIME_SCALE\"");
    folder.run("env TESTER_TIME_SCALE=9 tester run").exits(0);
    assert_eq!(folder.column("scores.csv", "score"), ["1"]);
    assert_eq!(column(&folder, "--time-scale 4", "solver"), folder.column("scores.csv", "solver"));
    assert_eq!(folder.column("last.csv", "score"), ["4"]);
    folder.run("tester run --env TESTER_TIME_SCALE=2").expect_stderr(2, "--time-scale");
}

#[test]
#[ignore = "needs Go"]
fn go_is_refused() {
    let folder = contest(1, "");
    folder.write("main.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(1) }\n");
    folder.run("go build -o main main.go").exits(0);
    folder.run("tester run --time-scale 2 -- ./main").expect_stderr(2, "written in Go");
}

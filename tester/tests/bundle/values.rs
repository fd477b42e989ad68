//! Tuned values, in a compiled solver's file.

use super::{contest, printing};

#[test]
fn tuned_values_go_in_and_local_switches_and_secrets_do_not() {
    let solver = "build = 'g++ -DLOCAL -DUNUSED -DBEAM={WIDTH} -D WIDE main.cpp'\nrun = './a.out'\n\
        env = { WIDTH = 700, NUM_PASSES = 20, MODE = 'a\"b\\c', API_TOKEN = 'hunter' }";
    let lines = "#include <stdlib.h>\n#include <string.h>\n#ifdef LOCAL\n#endif\n\
        const char *token = getenv(\"API_TOKEN\");\n\
        int early = atoi(getenv(\"NUM_PASSES\")) + strlen(getenv(\"MODE\"));";
    let folder = contest(solver, &[("main.cpp", &printing(lines, "BEAM + WIDE + early"))]);
    let ran = folder.bundle("-o one.cpp").expect_stderr(0, "seed 1: score 726");
    ran.expect_stderr(0, "the build defines LOCAL").expect_stderr(0, "gives the solver API_TOKEN,");
    let text = folder.read("one.cpp");
    assert!(!["hunter", "UNUSED", "define LOCAL"].iter().any(|word| text.contains(word)), "{text}");
    assert!(!folder.bundle("--no-check --without WIDE").exits(0).stdout.contains("define WIDE"));
    assert!(!folder.path("scores.csv").exists());
}

#[test]
fn a_value_is_followed_into_a_script() {
    let solver = "build = 'sh build.sh {BEAM}'\nrun = './a.out'\nenv.BEAM = 7";
    let files = [("main.cpp", "int beam = BEAM;"), ("build.sh", "g++ -DBEAM=$1 main.cpp")];
    let folder = contest(solver, &files);
    folder.bundle("--no-check").expect(0, "#define BEAM 7\n");
    folder.write("build.sh", "g++ -DBEAM=$OTHER main.cpp");
    folder.bundle("--no-check").expect_stderr(2, "shell works out the value of BEAM");
}

#[test]
fn a_tuned_argument_is_not_lost_in_silence() {
    let solver = "build = 'g++ main.cpp'\nrun = './a.out {BEAM}'\nenv.BEAM = 7";
    let folder = contest(solver, &[("main.cpp", "")]);
    folder.bundle("--no-check").expect_stderr(2, "BEAM reaches the solver as an argument");
    folder.bundle("--no-check --without BEAM").exits(0);
}

#[test]
fn rusts_variables_of_the_build_and_of_the_run_go_in() {
    let main = r#"#![forbid(unsafe_code)]
        fn main() {
            let number = |text: &str| text.parse::<u32>().unwrap();
            let width = number(option_env!("WIDTH").unwrap_or("1"));
            print!("{}", width + std::env::var("HEAT").map_or(2, |text| number(&text)));
        }"#;
    let solver =
        "build = 'env WIDTH={W} rustc main.rs'\nrun = './main'\nenv = { W = 300, HEAT = 40 }";
    let folder = contest(solver, &[("main.rs", main)]);
    folder.bundle("-o one.rs").expect_stderr(0, "HEAT=40").expect_stderr(0, "score 340");
}

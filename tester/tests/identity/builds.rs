//! A build is skipped only when all that it read is as it was, and is repeated if it did too little.

use crate::folder::Folder;
use crate::project::contest;

const PRINT: &str = "int printf(const char*, ...);";
const BOTH_WAYS: [&str; 2] = ["tester run", "env TESTER_NO_WATCH=1 tester run"];

/// Builds by `steps`, in which `bin/cc` counts its calls.
fn counting(steps: &str) -> Folder {
    let folder = contest(&format!("build = {steps}\nrun = './a.out'"));
    folder.write_program("bin/cc", "#!/bin/sh\necho >> .tester/calls\nexec cc \"$@\"\n");
    folder
}

fn first_and_calls(folder: &Folder, line: &str) -> (i64, usize) {
    (folder.gains(line)[0], folder.read(".tester/calls").len())
}

#[test]
fn a_linker_flag_that_names_no_file_leaves_the_cache_on() {
    for line in BOTH_WAYS {
        let folder = counting("'bin/cc -Wl,-z,stack-size=0x20000000 -o a.out main.c'");
        folder.write("main.c", format!("{PRINT} int main() {{ printf(\"1\"); }}"));
        assert_eq!([(); 2].map(|()| first_and_calls(&folder, line)), [(1, 1); 2], "{line}");
    }
}

#[test]
fn embedded_data_reaches_the_program() {
    for line in BOTH_WAYS {
        let folder = counting("'bin/cc -o a.out main.c'");
        let embed =
            r#"asm(".data\ntext: .incbin \"data.bin\"\n.byte 0\n.text"); extern char text[];"#;
        folder.write("main.c", format!("{PRINT} {embed} int main() {{ printf(\"%s\", text); }}"));
        for value in [1, 2] {
            folder.write("data.bin", value.to_string());
            assert_eq!(folder.gains(line)[0], value, "{line}");
        }
    }
}

#[test]
fn a_precompiled_header_reaches_the_program() {
    let both = "[['bin/cc', '-x', 'c-header', 'lib.h'], ['bin/cc', '-o', 'a.out', 'main.c']]";
    let by_hand = "'bin/cc -o a.out main.c'";
    for (line, steps) in [(BOTH_WAYS[0], both), (BOTH_WAYS[1], both), (BOTH_WAYS[0], by_hand)] {
        let folder = counting(steps);
        let main = format!("#include \"lib.h\"\n{PRINT} int main() {{ printf(VALUE); }}");
        folder.write("main.c", main);
        folder.write("lib.h", "#define VALUE \"1\"");
        folder.run("cc -x c-header lib.h").exits(0);
        assert_eq!(folder.gains(line)[0], 1);
        folder.write("lib.h", "#define VALUE \"2\"");
        assert_eq!(folder.gains(line)[0], 2, "{line} {steps}");
    }
}

#[test]
fn a_library_that_is_linked_is_accounted_for() {
    let folder = counting("'bin/cc -o a.out main.c part.o'");
    folder.write("main.c", format!("{PRINT} int part(); int main() {{ printf(\"%d\", part()); }}"));
    for value in [1, 2] {
        folder.write(".tester/part.c", format!("int part() {{ return {value}; }}"));
        folder.run("cc -c .tester/part.c").exits(0);
        let expected = [(value, value as usize); 2];
        assert_eq!([(); 2].map(|()| first_and_calls(&folder, "tester run")), expected);
    }
}

/// A study of `BEAM`, on which the score is 100 more than `BEAM`.
fn study(solver: &str) -> Folder {
    let tune = "env.BEAM = 1\n[tune]\nseeds = '0-9'\n[tune.params]\nBEAM.choice = [1, 20, 50]";
    let folder = contest(&format!("{solver}\n{tune}"));
    folder.write("main.c", format!("{PRINT} int main() {{ printf(\"%d\", 100 + BEAM); }}"));
    let rules =
        "a.out: main.o\n\tcc -o a.out main.o\nmain.o: main.c\n\tcc -DBEAM=$(BEAM) -c main.c\n";
    folder.write("Makefile", rules);
    folder.write("lazy.sh", "[ -f main.o ] || cc -DBEAM=$1 -c main.c; cc -o a.out main.o");
    folder
}

#[test]
fn each_value_of_a_constant_gets_its_own_program() {
    for solver in [
        "build = 'make BEAM={BEAM}'\nrun = './a.out'",
        "build = 'make BEAM={BEAM}'\nrun = 'sh run.sh'",
        "build = 'sh lazy.sh {BEAM}'\nrun = './a.out'",
        "build = 'env BEAM={BEAM} rustc -o a.out main.rs'\nrun = './a.out'",
        "build = ['sh', '-c', 'echo BEAM={BEAM} > beam.py']\nrun = 'python3 main.py'",
    ] {
        let folder = study(solver);
        folder.write("run.sh", "exec ./a.out");
        let rust = r#"fn main() { print!("{}", 100 + env!("BEAM").parse::<u8>().unwrap()) }"#;
        folder.write("main.rs", rust);
        folder.write("main.py", "import beam\nprint(100 + beam.BEAM)");
        let found = folder.run("tester tune --confirm 10 --json").exits(0).json();
        assert_eq!(found["winner"]["setting"]["BEAM"], "50", "{solver}");
        assert_eq!(found["confirmation"]["candidate"]["mean_score"], 150.0, "{solver}");
        assert_eq!(found["confirmation"]["baseline"]["mean_score"], 101.0, "{solver}");
        assert_eq!(folder.gains("tester run")[0], 101, "{solver}");
        assert_eq!(folder.gains("tester run --env BEAM=7")[0], 107, "{solver}");
    }
}

#[test]
fn a_build_that_cannot_be_made_to_use_a_value_stops_the_study() {
    let folder = study("build = 'sh lazy.sh {BEAM}'\nrun = './a.out'");
    folder.run("cc -DBEAM=1 -c main.c").exits(0);
    folder
        .run("tester tune")
        .expect_stderr(2, "the build makes the same program for BEAM=1 and for BEAM=");
}

#[test]
fn a_study_is_of_one_version_of_each_file() {
    let tune = "[tune]\nseeds = '0-9'\n[tune.params]\nX.choice = [1, 2]";
    let folder = contest(&format!("run = 'sh main.sh'\n{tune}"));
    folder.write("main.sh", "echo $(($(cat weights.txt) + ${X:-0}))");
    folder.write("weights.txt", "100");
    let tester = folder.start("tester tune --study a --confirm 10 --json");
    crate::folder::wait_until(|| {
        !folder.run("sh -c 'cat .tester/studies/a/runs/*/results.jsonl'").stdout.is_empty()
    });
    folder.write("weights.txt", "500");
    let found = crate::folder::Ran::from(tester.wait_with_output().unwrap()).exits(0).json();
    assert_eq!(found["confirmation"]["candidate"]["mean_score"], 102.0);
    folder.run("tester tune --study a").expect_stderr(2, "the solver has changed (weights.txt)");
    let study = || folder.run("tester tune --confirm 10 --json").exits(0).json()["name"].clone();
    let first = study();
    folder.write("weights.txt", "100");
    assert_ne!(study(), first);
    folder.write("weights.txt", "500");
    assert_eq!(study(), first);
}

#[test]
fn make_builds_again_when_its_rules_or_their_variables_change() {
    let folder = contest("build = 'make'\nrun = './a.out'");
    let makefile = |factor: u32| {
        let rules = "a.out: main.o part.o\n\tcc $^\n";
        folder.write("Makefile", format!("BEAM ?= 1\nCFLAGS += -DX={factor}*$(BEAM)\n{rules}"))
    };
    let main = format!("{PRINT} int part(); int main() {{ printf(\"%d\", part()); }}");
    let edit = |mark: &str| folder.write("main.c", format!("#include \"y.h\"\n{main} // {mark}"));
    folder.write("part.c", "#include \"y.h\"\nint part() { return X + Y; }");
    folder.write("y.h", "#define Y 0");
    edit("first");
    for factor in [100, 200] {
        makefile(factor);
        assert_eq!(folder.gains("tester run")[0], factor as i64);
    }
    assert_eq!(folder.gains("env BEAM=2 tester run")[0], 400);
    assert_eq!(folder.gains("tester run")[0], 200);
    // make compiles one of the two files that include it.
    folder.write("y.h", "#define Y 7");
    edit("second");
    assert_eq!(folder.gains("tester run")[0], 207);
    let made = || folder.path("part.o").metadata().unwrap().modified().unwrap();
    let before = made();
    edit("third");
    folder.run("tester run").exits(0);
    assert_eq!(made(), before);
}

#[test]
fn a_skipped_build_never_stands_for_other_values() {
    let folder = contest("build = 'cc -DX={X} main.c'\nrun = './a.out'\nenv.X = 1");
    folder.write("main.c", format!("{PRINT} int main() {{ printf(\"%d\", X); }}"));
    folder.run("tester run -e X=50").exits(0);
    assert_eq!(folder.gains("tester run --no-build -e X=50")[0], 50);
    folder.run("tester run --no-build").expect_stderr(2, "with other values");
}

#[test]
fn a_commit_gets_what_its_links_reach_and_nothing_that_later_solvers_and_builds_made() {
    let (folder, library) = (contest("run = 'sh main.sh'"), Folder::with_solver(""));
    library.write("extra", "5");
    let name = library.path("").file_name().unwrap().to_owned();
    std::os::unix::fs::symlink(std::path::Path::new("..").join(name), folder.path("lib")).unwrap();
    let write = |value: u32| {
        let script = format!(
            "test -e build/CMakeCache.txt -a {value} = 100 && exit 1
            test -e table || echo {value} > table; echo $(($(cat table) + $(cat lib/extra)))"
        );
        folder.write("main.sh", script);
    };
    write(100);
    folder.write(".gitignore", "table\nbuild");
    folder.commit();
    write(2000);
    folder.write("build/CMakeCache.txt", "made here");
    assert_eq!(folder.gains("tester run")[0], 2005);
    assert_eq!(folder.gains("tester run --rev HEAD")[0], 105);
}

//! C++ solvers.

use super::{Folder, folder_of};

/// What `one.cpp` prints, built in a folder of its own with these flags.
fn output(folder: &Folder, flags: &str) -> String {
    let alone = folder_of(&[("one.cpp", &folder.read("one.cpp"))]);
    alone.run(&format!("g++ -Werror {flags} one.cpp")).exits(0);
    alone.run("./a.out").stdout
}

#[test]
fn headers_are_found_as_the_build_finds_them_and_inlined_once() {
    let main = "\u{feff}#include <cstdio>\r\n#include \"part.hpp\" // from https://example.org/a\r\n\
        # include <deep/base.hpp>\r\n#include \"../lib dir/deep/../deep/base.hpp\"\r\n\
        /*\r\n#include \"part.hpp\"\r\n*/ int other();\r\n\
        int main() { printf(\"%d\", part() + other() +\r\n#include \"one.inc\"\r\n+\r\n#include \"one.inc\"\r\n); }";
    let config =
        "[solver]\nbuild = \"g++ -I 'lib dir' -o a src/main.cpp src/other.cpp\"\nrun = './a'";
    let part =
        "#ifndef P\r#define P\r#include \"deep/base.hpp\"\rint part() { return base(); }\n#endif";
    let base =
        "// MIT License\n#pragma once\n#include \"base.hpp\"\nint base() { return 20; } // end";
    let folder = folder_of(&[
        ("tester.toml", config),
        ("src/main.cpp", main),
        ("src/other.cpp", "#include \"part.hpp\"\nint other() { return part(); }"),
        ("src/one.inc", "1"),
        ("src/part.hpp", part),
        ("lib dir/deep/base.hpp", base),
    ]);
    folder.bundle("--no-check -o one.cpp").expect_stderr(0, "from src/main.cpp, src/other.cpp");
    assert_eq!(output(&folder, ""), "42");
    for text in ["int base()", "int part()", "MIT License", "https://example.org/a"] {
        assert_eq!(folder.read("one.cpp").matches(text).count(), 1, "{text}");
    }
}

#[test]
fn a_header_first_met_under_a_condition_is_there_either_way() {
    let main = "#include <cstdio>\n#ifdef LOCAL\n#include \"debug.hpp\"\n#elif 0\n#include \"absent.hpp\"\n\
        #else\n#define EXTRA 0\n#endif\n#include \"base.hpp\"\n#include \"base.hpp\"\n\
        int main() { printf(\"%d\", base() + EXTRA); }";
    let folder = folder_of(&[
        ("main.cpp", main),
        ("debug.hpp", "#include \"base.hpp\"\n#define EXTRA base()\n"),
        ("base.hpp", "#pragma once\nint base() { return 3; }\n"),
    ]);
    let ran = folder.bundle("-o one.cpp").expect_stderr(0, "It compiles alone");
    assert!(!ran.stderr.contains("warning") && !ran.stderr.contains("seed"), "{ran:?}");
    assert_eq!([output(&folder, ""), output(&folder, "-DLOCAL")], ["3", "6"]);
    assert_eq!(folder.read("one.cpp").matches("int base()").count(), 2);
}

#[test]
fn ac_library_is_left_to_the_judge_and_a_namesake_folder_is_not() {
    let main = "#include <atcoder/all>\n#include \"acl/atcoder/dsu.hpp\"\n#include <atcoder/mine.hpp>\n\
        int main() { return dsu() + mine(); }";
    let folder = folder_of(&[
        ("main.cpp", main),
        ("acl/atcoder/all", "#include <atcoder/dsu>"),
        ("acl/atcoder/dsu", "#include <atcoder/dsu.hpp>"),
        ("acl/atcoder/dsu.hpp", "#pragma once\nint dsu() { return 0; }"),
        ("own/atcoder/mine.hpp", "int mine() { return 0; }"),
    ]);
    let text = folder.bundle("-I acl -I own").expect_stderr(0, "It compiles alone").stdout;
    let start = "#include <atcoder/all>\n#include <atcoder/dsu>\nint mine()";
    assert!(text.starts_with(start), "{text}");
}

#[test]
fn a_file_that_does_not_build_alone_replaces_nothing() {
    let folder = folder_of(&[
        ("main.cpp", "#define NAME \"lib.hpp\"\n#include NAME\nint main() {}"),
        ("lib.hpp", ""),
        ("one.cpp", "earlier"),
        ("lost.cpp", "\n#include \"absent.hpp\""),
        ("loop.cpp", "#include \"loop.cpp\""),
    ]);
    let ran = folder.bundle("-I . -o one.cpp");
    ran.expect_stderr(2, "does not compile alone").expect_stderr(2, "lib.hpp");
    assert_eq!(folder.read("one.cpp"), "earlier");
    folder.bundle("--no-check -o one.cpp").expect_stderr(0, "Wrote");
    folder.bundle("--no-check -o ./main.cpp").expect_stderr(2, "is part of the solver");
    folder.bundle("--no-check lost.cpp").expect_stderr(0, "lost.cpp: line 2: `absent.hpp`");
    folder.bundle("loop.cpp").expect_stderr(2, "loop.cpp includes itself");
}

#[test]
fn it_runs_as_at_the_judge_and_warns_of_what_only_the_build_gives() {
    let config = "[problem]\nobjective = 'max'\njudge = './judge'\n[run]\nseeds = '4'\ntime_limit = 60\n\
        [solver]\nbuild = 'g++ -DLOCAL -DUNUSED main.cpp'\nrun = './a.out'\nenv.HEAT = 2";
    let main =
        "#include <cstdio>\nint main() {\n#if ONLINE_JUDGE && !LOCAL\nputs(\"7\");\n#endif\n}";
    let folder = folder_of(&[("tester.toml", config), ("main.cpp", main), ("in/0004.txt", "4")]);
    folder.write_program("judge", "#!/bin/sh\necho \"Score = $(cat \"$2\")\"");
    let ran = folder.bundle("-o one.cpp").expect_stderr(0, "accepted on seed 4: score 7");
    assert!(!ran.stderr.contains("UNUSED"));
    ran.expect_stderr(0, "the build defines LOCAL").expect_stderr(0, "gives the solver HEAT");

    folder.write("main.cpp", "#include <cstdio>\nint main() { return !fopen(\"judge\", \"r\"); }");
    folder.bundle("-o one.cpp").expect_stderr(0, "warning: the file is not accepted on seed 4: RE");
    assert!(!folder.path("scores.csv").exists());
}

#[test]
fn a_build_is_followed_into_make_and_into_a_script() {
    let solvers =
        "[solver]\nbuild = 'make'\nrun = './a'\n[solvers.b]\nbuild = 'sh b.sh'\nrun = './a'";
    let folder = folder_of(&[
        ("tester.toml", solvers),
        ("Makefile", "FLAGS = -Ione\na: a.o\n\tg++ a.o -o a\na.o: src/a.cpp\n\tg++ $(FLAGS) -c $<"),
        ("b.sh", "#!/bin/sh\n# g++ old.cpp\ncd src && g++ \\\n -I ../two a.cpp"),
        ("src/a.cpp", "#include <lib.hpp>"),
        ("one/lib.hpp", "int one;"),
        ("two/lib.hpp", "int two;"),
    ]);
    assert_eq!(folder.bundle("--no-check").stdout.trim(), "int one;");
    assert_eq!(folder.bundle("--no-check --solver b").stdout.trim(), "int two;");
}

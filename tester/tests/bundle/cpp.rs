//! C++ solvers.

use super::{Folder, contest, folder_of, printing};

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
fn only_the_headers_that_are_used_are_inlined() {
    let lines = "#ifdef LOCAL\n#include \"notes.hpp\"\n#elif 0\n#include \"absent.hpp\"\n\
        #else\n#include \"base.hpp\"\n#endif\n#include \"base.hpp\"\n#include \"base.hpp\"";
    let folder = folder_of(&[
        ("main.cpp", &printing(lines, "base()")),
        ("notes.hpp", "int private_idea();"),
        ("base.hpp", "#pragma once\nint base() { return 3; }\n"),
    ]);
    let ran = folder.bundle("-o one.cpp").expect_stderr(0, "It compiles alone");
    assert!(!ran.stderr.contains("warning") && !ran.stderr.contains("seed"), "{ran:?}");
    assert_eq!(output(&folder, ""), "3");
    assert!(!folder.read("one.cpp").contains("private_idea"));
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
fn a_file_that_does_not_build_alone_is_not_written() {
    let folder = folder_of(&[
        ("main.cpp", "#define NAME \"lib.hpp\"\n#include NAME\nint main() {}"),
        ("lib.hpp", ""),
        ("one.cpp", "earlier"),
        ("lost.cpp", "\n#include \"absent.hpp\""),
        ("loop.cpp", "#include \"loop.cpp\""),
    ]);
    let ran = folder.bundle("-I . -o one.cpp");
    ran.expect_stderr(2, "does not compile alone").expect_stderr(2, "lib.hpp");
    assert!(!folder.path("one.cpp").exists());
    assert_eq!(folder.read(".tester/withdrawn/1/one.cpp"), "earlier");
    folder.bundle("--no-check -o one.cpp").expect_stderr(0, "Wrote");
    folder.bundle("--no-check -o ./main.cpp").expect_stderr(2, "is part of the solver");
    folder.bundle("--no-check lost.cpp").expect_stderr(0, "lost.cpp: line 2: `absent.hpp`");
    folder.bundle("loop.cpp").expect_stderr(2, "loop.cpp includes itself");
}

#[test]
fn each_source_file_means_what_it_did_alone() {
    let util = "#ifndef K\n#define K 400\n#endif\n#if __has_include(\"more.hpp\")\n\
        #include \"more.hpp\"\n#else\nint more = 0;\n#endif\nint k() { return K + more; }";
    let folder = contest(
        "build = 'g++ main.cpp util.cpp'\nrun = './a.out'",
        &[
            ("main.cpp", &printing("#define K 1\nint k();", "k()")),
            ("util.cpp", util),
            ("more.hpp", "int more = 100;"),
        ],
    );
    folder.bundle("--no-check -o one.cpp").exits(0);
    assert_eq!(output(&folder, ""), "500");
}

#[test]
fn the_judges_limits_and_libraries_hold() {
    let table = "constexpr long sum() { long s = 0; for (int i = 0; i < 600000; i++) s++; return s; }\n\
        static_assert(sum());\nint main() {}";
    let folder = folder_of(&[
        ("table.cpp", table),
        ("own.cpp", "#include <fmt/core.h>\nint main() {}"),
        ("system/fmt/core.h", ""),
    ]);
    folder.bundle("table.cpp").expect_stderr(2, "-fconstexpr-ops-limit");
    folder.write_program("bin/g++", "#!/bin/sh\nexec c++ -isystem \"$SYSTEM\" \"$@\"");
    let line = "env PATH=\"$PWD/bin:$PATH\" SYSTEM=\"$PWD/system\" tester bundle own.cpp";
    folder.run(line).expect_stderr(2, "the judge has no <fmt/core.h>");
}

#[test]
fn other_encodings_are_kept_or_refused() {
    let folder = folder_of(&[]);
    folder.write("main.cpp", b"int a;\nint b; // \x94\x5c\nint c;");
    folder.bundle("--no-check -o one.cpp").expect_stderr(2, "main.cpp: line 2: this is not UTF-8");
    let wide = "\u{feff}// 能\n".encode_utf16().flat_map(u16::to_le_bytes);
    folder.write("main.cpp", Vec::from_iter(wide));
    folder.bundle("--no-check").expect(0, "// 能\n");
}

#[test]
fn a_large_file_loses_its_comments_but_not_its_credits() {
    let notes = "// a note\n".repeat(60_000);
    let lines = format!(
        "// MIT License\n// Permission is granted\n\n{notes}#define A 1 /* one\n*/ + \\\n/* x */\n\
         int/**/b = sizeof \"// c\"; // https://example.org/b"
    );
    let folder = folder_of(&[("main.cpp", &printing(&lines, "A b"))]);
    folder.bundle("--no-check -o one.cpp").expect_stderr(0, "comments are dropped");
    assert_eq!(output(&folder, ""), "6");
    let text = folder.read("one.cpp");
    assert!(text.contains("Permission") && text.contains("example.org") && !text.contains("note"));
}

#[test]
fn no_source_or_setting_is_overwritten_in_any_letter_case() {
    let solvers = "build = 'g++ src/main.cpp'\nrun = './a.out'\n\
        [solvers.old]\nbuild = 'g++ old.cpp'\nrun = './a.out'";
    let files =
        [("src/main.cpp", "#include \"a.inl\""), ("src/a.inl", ""), ("old.cpp", ""), ("b.h", "")];
    let folder = contest(solvers, &files);
    folder.run("ln -s src/main.cpp link.cpp").exits(0);
    for path in ["SRC/Main.CPP", "src/A.inl", "link.cpp", "Tester.toml", "OLD.cpp", "B.h", "judge"]
    {
        folder.bundle(&format!("--no-check -o {path}")).expect_stderr(2, "give -o another name");
    }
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

//! Python solvers.

use super::{contest, folder_of};

#[test]
fn modules_variables_and_arguments_go_into_the_file() {
    let main = "\"\"\"Docs.\"\"\"\nfrom __future__ import annotations\nimport sys\n\
        from lib import deep\nimport plain.part as part\n\
        print(deep.HEAT + part.ONE + int(sys.argv[2]))";
    let deep = "import os\nfrom .base import TEXT\nHEAT = int(os.getenv('HEAT', 0)) + len(TEXT)";
    let folder = contest(
        "run = 'python3 src/main.py --beam {BEAM}'\nenv = { BEAM = 500, HEAT = 30 }",
        &[
            ("src/main.py", main),
            ("src/lib/__init__.py", ""),
            ("src/lib/deep.py", deep),
            ("src/lib/base.py", "TEXT = '''\\n''' + \"\"\"é\"\"\""),
            ("src/plain/part.py", "ONE = len('\\\\')"),
            ("src/unused.py", "private_idea = 0"),
        ],
    );
    let ran = folder.bundle("-o alone/one.py").expect_stderr(0, "score 533");
    assert!(!ran.stderr.contains("warning: a run"), "{ran:?}");
    folder.run("python3 alone/one.py").expect(0, "533");
    assert!(!folder.read("alone/one.py").contains("private_idea"));
}

#[test]
fn a_package_that_the_judge_lacks_is_named() {
    let folder = folder_of(&[("main.py", "import tqdm"), ("site-packages/tqdm.py", "")]);
    let python = "#!/bin/sh\nPYTHONPATH=\"$(dirname \"$0\")/../site-packages\" exec python3 \"$@\"";
    folder.write_program("bin/python3.13", python);
    let ran = folder.run("env PATH=\"$PWD/bin:$PATH\" tester bundle");
    ran.expect_stderr(2, "has no package `tqdm`");
}

#[test]
fn a_large_script_loses_its_comments() {
    let main =
        format!("# https://example.org\n\n{}print('# 1') # one\n", "# a note\n".repeat(60_000));
    let text = folder_of(&[("main.py", &main)]).bundle("--no-check").exits(0).stdout;
    assert_eq!(text, "# https://example.org\n\nprint('# 1')\n");
}

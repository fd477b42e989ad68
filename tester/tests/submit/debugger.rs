//! `tester try --debugger`, with the real gdb. Its commands come on the tester's standard input, as
//! they would from a terminal.

use super::contest;
use super::folder::{Folder, GIVE_UP, send, wait_until};

const SOLVER: &str = r#"#include <cstdio>
#include <cstdlib>
int reply(int given, int extra) {
    return 2 * given + extra;
}
int main(int, char** words) {
    int given;
    if (scanf("%d", &given) != 1) return 1;
    printf("%d\n", reply(given, atoi(words[1])));
}"#;

fn built(is_interactive: bool) -> Folder {
    let folder = contest(is_interactive, "");
    folder.write("main.cpp", SOLVER);
    folder.run("g++ -g main.cpp").exits(0);
    folder
}

#[test]
fn gdb_stops_the_solver_past_its_time_limit_and_each_run_gets_a_fresh_judge() {
    for is_interactive in [false, true] {
        let folder = built(is_interactive);
        let commands = "break reply\nrun\nshell sleep 0.3\ncontinue\nrun\nrun\nset var extra = 100\ncontinue\n";
        folder.write("commands", commands);
        let ran = folder.run(
            "tester try 1 --time-limit 0.1 --debugger 'gdb -q -nx' -- ./a.out {seed} < commands",
        );
        let ran = ran.expect(0, "reply (given=11, extra=1)").expect_stderr(0, "[judge: score 23]");
        assert_eq!(ran.stderr.matches("[judge: ").count(), 3, "{ran:#?}");
        ran.expect(0, "score       122\n");
        assert_eq!(folder.read(".tester/try/0001.txt"), "122\n");
    }
}

#[test]
fn gdb_shows_where_a_solver_crashed() {
    let ran = built(true)
        .run("tester try 0 --debugger 'gdb -nx -batch -ex run -ex bt --args' -- ./a.out");
    ran.expect(1, "SIGSEGV").expect(1, "main.cpp:9").expect(1, "Seed 0: WA");
}

#[test]
fn any_command_keeps_the_terminal_while_the_solver_plays() {
    let twice = "read given; echo $((2 * given))";
    for folder in [contest(false, twice), contest(true, twice), Folder::with_solver(GIVE_UP)] {
        folder.write_program("wrap", "#!/bin/sh\nread word; echo \"heard $word\"; \"$@\"");
        folder.write("typed", "hello\n");
        folder
            .run("tester try 0 --debugger ./wrap < typed")
            .expect(0, "heard hello")
            .expect(0, "Seed 0: AC");
        folder
            .run("tester try 0 --debugger absent")
            .expect_stderr(2, "the debugger `absent` was not found");
        folder.run("tester try 0 --debugger false").expect_stderr(2, "without starting the solver");
    }
}

#[test]
fn ctrl_c_is_the_debuggers_and_sigterm_ends_both() {
    let folder = contest(false, "echo 5");
    let script = "#!/bin/sh\necho $$ > pids; until [ -e go ]; do sleep 0.02; done; exec \"$@\"";
    folder.write_program("wrap", script);
    for (signal, code) in [(libc::SIGTERM, 130), (libc::SIGINT, 0)] {
        folder.write("pids", "");
        let mut tester = folder.start("tester try 0 --debugger ./wrap");
        wait_until(|| !folder.read("pids").is_empty());
        send(signal, &tester);
        if code == 0 {
            folder.write("go", "");
        }
        assert_eq!(tester.wait().unwrap().code(), Some(code));
        assert!(!folder.has_survivors());
    }
}

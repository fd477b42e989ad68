//! What a solver is given, and how its use of that is seen with and without `/proc`.

use crate::folder::Folder;
use crate::{BOTH_PATHS, ECHO_JUDGE};

const READ_ALL: &str = "dd bs=65536 count=1 > /dev/null 2>&1";

#[test]
fn only_an_idle_solver_is_asked_whether_it_flushes() {
    for path in BOTH_PATHS {
        for (sequel, is_idle) in [("exec sleep 1000", true), ("while :; do :; done", false)] {
            let folder = Folder::with_solver(&format!("{READ_ALL}; {sequel}"));
            let ran = folder.run(&format!("{path} tester run --seeds 0 --time-limit 1"));
            let ran = ran.expect(1, "still running at the time limit");
            assert_eq!(ran.stdout.contains("does it flush"), is_idle, "{path}: {ran:#?}");
        }
    }
}

#[test]
fn memory_is_limited_while_the_solver_runs() {
    for path in BOTH_PATHS {
        let hog = "hoard=$(head -c 30000000 /dev/zero | tr '\\0' x); sleep 50; touch outlived";
        let folder = Folder::with_solver(&format!("({hog}) & ({hog}) & wait"));
        folder.run(&format!("{path} tester run --seeds 0 --memory-limit 55")).expect(1, "MLE");
        assert!(!folder.path("outlived").exists());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_stack_is_as_large_as_the_memory_limit() {
    let folder = Folder::with_problem(ECHO_JUDGE, "ulimit -s");
    folder.run("sh -c 'ulimit -S -s 8192; tester run --memory-limit 300'").exits(0);
    assert_eq!(folder.column("scores.csv", "score"), ["307200"; 2]);
}

#[test]
fn on_the_path_of_macos_a_solver_is_started_once_before_its_first_case() {
    let folder = Folder::with_problem(ECHO_JUDGE, "read n; echo \"[$n]\" >> starts; echo 1");
    folder.run("cp /bin/sh compiled").exits(0);
    folder.run("env TESTER_NO_PROC=1 tester run -j 1 -- ./compiled solver").exits(0);
    assert_eq!(folder.read("starts"), "[]\n[10]\n[11]\n");
}

#[test]
fn the_built_in_problem_takes_data_lines_too() {
    let folder =
        Folder::with_solver("echo '[DATA] Steps = 7' >&2; echo '[DATA] n = 1' >&2; echo -1");
    folder.run("tester run --seeds 0").exits(0);
    assert_eq!(folder.column("scores.csv", "steps"), ["7"]);
    assert_eq!(folder.column("scores.csv", "n"), ["20"]);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_solver_starts_after_quick_turns_has_every_core() {
    let folder = Folder::with_solver("");
    folder.write("main.cpp",
        r#"#include <cstdio>
        #include <pthread.h>
        #include <sched.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int cores() { cpu_set_t set; sched_getaffinity(0, sizeof set, &set); return CPU_COUNT(&set); }
        int all = cores();
        void *await_cores(void *) { while (cores() < all) usleep(1000); return nullptr; }
        int main() {
            int n, i, j, seen;
            char row[64];
            scanf("%d %d %d", &n, &i, &j);
            while (n--) scanf("%s", row);
            while (scanf("%d %d %d", &i, &j, &seen) == 3 && cores() == all) {
                while (seen--) scanf("%d %d", &i, &j);
                puts("0");
                fflush(stdout);
            }
            pthread_t thread;
            pthread_create(&thread, nullptr, await_cores, nullptr);
            if (fork() == 0) _exit(await_cores(nullptr) != nullptr);
            wait(nullptr);
            pthread_join(thread, nullptr);
            puts("-1");
        }"#,
    );
    folder.run("c++ -O1 -pthread -o solver main.cpp").exits(0);
    folder.run("tester run --seeds 0-19 -j 1 --time-limit 10").exits(0);
}

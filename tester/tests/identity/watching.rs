//! Watching changes nothing, and finds files wherever they lie.

use crate::folder::Folder;
use crate::project::contest;

fn compiled(flags: &str, source: &str) -> Folder {
    let folder = contest(&format!("build = 'cc {flags} -o a.out main.c'\nrun = './a.out'"));
    let headers = ["fcntl", "signal", "stdio", "stdlib", "string", "sys/time", "unistd"];
    folder.write("main.c", headers.map(|name| format!("#include <{name}.h>\n")).concat() + source);
    folder
}

#[test]
fn files_outside_the_project_come_back_by_either_kind_of_path() {
    let (folder, outside) = (contest("run = 'sh main.sh'"), Folder::with_solver(""));
    let name = outside.path("").file_name().unwrap().to_owned();
    let script = format!("echo $(($(cat {:?}) + $(cat ../{name:?}/near)))", outside.path("far"));
    folder.write("main.sh", script);
    for value in ["10", "20"] {
        ["far", "near"].iter().for_each(|name| outside.write(name, value));
        folder.run(&format!("tester run --name {value}")).exits(0);
    }
    drop(outside);
    folder.run("tester prune --keep 0").exits(0);
    assert_eq!(folder.gains("tester run --again 10")[0], 20);
}

#[test]
fn a_file_too_large_to_store_must_be_as_it_was() {
    let folder = contest("run = 'sh main.sh'");
    folder.write("main.sh", "head -c 1 weights.bin");
    let write = |digit| {
        folder.write("weights.bin", digit);
        let file = std::fs::File::options().write(true).open(folder.path("weights.bin"));
        file.unwrap().set_len(65 << 20).unwrap();
    };
    write("3");
    folder.run("tester run --name first").exits(0);
    assert_eq!(folder.gains("tester run --again first")[0], 3);
    write("4");
    folder.run("tester run --again first").expect_stderr(2, "weights.bin was too large");
}

#[test]
fn a_rerun_on_new_seeds_takes_only_files_that_are_older_than_the_run() {
    let folder = contest("run = 'sh main.sh'");
    folder.write("main.sh", "read seed; cat tables/$seed || echo 0");
    folder.write(".gitignore", "tables");
    (0..6).for_each(|seed| folder.write(&format!("tables/{seed}"), "50"));
    folder.run("tester run --name first").exits(0);
    folder.write("tables/5", "60");
    assert_eq!(folder.gains("tester run --again first --seeds 4"), [46]);
    folder.run("tester run --again first --seeds 5").expect_stderr(2, "tables/5 was not stored");
}

#[test]
fn a_static_program_is_seen_and_finds_what_lies_beside_it() {
    let source = r#"int main() { char path[999] = {}; readlink("/proc/self/exe", path, 900);
        strcpy(strrchr(path, '/'), "/weights"); printf("%c", fgetc(fopen(path, "r"))); }"#;
    let folder = compiled("-static", source);
    folder.write(".gitignore", "weights");
    folder.write("weights", "3");
    assert_eq!(folder.gains("tester run")[0], 3);
    folder.write("weights", "4");
    assert_eq!(folder.gains("tester run --again latest")[0], 3);
}

#[test]
fn the_leak_sanitizer_still_finds_a_leak() {
    let leaking = r#"int main() { strdup("lost")[0] = 0; malloc(9); puts("1"); }"#;
    compiled("-fsanitize=address", leaking).run("tester run --seeds 0").expect(1, "leak");
    let folder = compiled("-fsanitize=address", r#"int main() { puts("1"); }"#);
    assert_eq!(folder.gains("tester run")[0], 1);
}

#[test]
fn a_solver_with_a_timer_has_no_call_interrupted() {
    let source = r#"void ring(int signal) {}
        int main() {
            struct sigaction action = { .sa_handler = ring }; sigaction(SIGALRM, &action, 0);
            struct itimerval often = { { 0, 100 }, { 0, 100 } }; setitimer(ITIMER_REAL, &often, 0);
            int opened = 0;
            for (int i = 0; i < 50000; i++) opened += !close(open("main.c", O_RDONLY));
            printf("%d", opened);
        }"#;
    assert_eq!(compiled("", source).gains("tester run --seeds 0"), [50_000]);
}

#[test]
fn a_server_that_a_build_leaves_can_still_open_files() {
    let folder = contest("build = 'sh build.sh'\nrun = 'echo 1'");
    let server = "echo > started; until [ -e go ]; do sleep 0.02; done; cat go > served";
    let start = format!("setsid sh -c '{server}' > /dev/null 2>&1 &");
    folder.write("build.sh", start + "\nuntil [ -e started ]; do sleep 0.02; done");
    folder.run("tester run").exits(0);
    folder.write("next", "yes");
    folder.run("mv next go").exits(0);
    crate::folder::wait_until(|| folder.read("served") == "yes");
}

#[test]
fn a_solver_that_builds_itself_does_so_off_the_clock() {
    let folder = contest("run = 'sh main.sh'");
    let build = "mkdir -p cache; for n in CACHEDIR.TAG 1 2 3 4 5 6; do echo > cache/$n$$; done; sleep 4; echo > cache/built";
    folder.write("cache/CACHEDIR.TAG", "");
    folder.write("main.sh", format!("[ -e cache/built ] || {{ {build}; }}; echo 9"));
    assert_eq!(folder.gains("tester run --time-limit 2 -j 2"), [9, 8, 7, 6]);
}

#[test]
fn errors_name_the_users_files_and_no_copy() {
    let folder = contest("run = './main'");
    for (script, cause) in [
        ("#!/bin/sh\r\necho 1\r\n", "./main, line 1: with CRLF"),
        ("\u{feff}#!/bin/sh\necho 1\n", "./main, line 1: a byte order mark"),
        ("#!/no/such\n", "./main, line 1: its interpreter `/no/such` was not found"),
    ] {
        folder.write_program("main", script);
        folder.run("tester run").expect_stderr(2, cause);
    }
    let folder =
        compiled("", r#"int main(int count, char** words) { fputs(words[0], stderr); return 1; }"#);
    let original = folder.path("").canonicalize().unwrap().join("a.out");
    for line in ["tester run", "tester run --again latest"] {
        folder.run(line).expect(1, &format!("| {}\n", original.display()));
    }
}

#[test]
fn the_latest_run_is_the_last_made_though_the_clock_was_set_back() {
    let folder = contest("run = 'echo 1'");
    folder.run("tester run --name ahead").exits(0);
    let run = folder.latest_run();
    let info =
        folder.read(&format!("{run}/run.json")).replace("\"started\": \"20", "\"started\": \"21");
    folder.write(&format!("{run}/run.json"), info);
    std::fs::rename(folder.path(&run), folder.path(&run.replace("runs/20", "runs/21"))).unwrap();
    for name in ["second", "third"] {
        folder.run(&format!("tester run --name {name}")).exits(0);
    }
    let name = |run: &str| folder.run(&format!("tester show {run} --json")).json()["name"].clone();
    assert_eq!(["latest", "latest~1", "latest~2"].map(name), ["third", "second", "ahead"]);
}

#[test]
fn all_that_a_listed_folder_holds_is_part_of_the_solver() {
    let folder = contest("run = 'sh main.sh'");
    folder.write("main.sh", "for file in models/*; do last=$file; done; cat $last");
    folder.write("models/a", "100");
    folder.run("tester run").exits(0);
    folder.commit();
    folder.run("tester run --shard 1/2 --csv out/a.csv").exits(0);
    folder.write("models/b", "150");
    folder.run("tester run --shard 2/2 --csv out/b.csv").exits(0);
    folder.run("tester merge out/a.csv out/b.csv -o out/c.csv").expect_stderr(2, "models/b");
    folder.commit();
    folder.run("tester run --against HEAD").expect(0, "every score is the same");

    std::fs::remove_dir_all(folder.path("out")).unwrap();
    let tester = folder.hold("tester run");
    std::fs::remove_file(folder.path("models/b")).unwrap();
    folder.release(tester).expect_stderr(2, "models/b, which the solver reads, is gone");
}

#[test]
fn an_earlier_solver_gets_its_own_modules_by_any_path_and_spoils_no_compiled_one() {
    let (folder, library) = (contest("run = 'python3 main.py'"), Folder::with_solver(""));
    let main =
        format!("import sys; sys.path.append({:?})\nimport far\nprint(far.V)", library.path(""));
    folder.write("main.py", main);
    library.write("far.py", "V = 100");
    let run = |line: &str| format!("env -u PYTHONDONTWRITEBYTECODE {line}");
    folder.run(&run("tester run --name first")).exits(0);
    library.write("far.py", "V = 2000");
    for _ in 0..2 {
        assert_eq!(folder.gains(&run("tester run --again first"))[0], 100);
        folder.run(&run("python3 main.py")).expect(0, "2000");
    }
}

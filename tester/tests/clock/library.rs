//! What the preloaded library does to each language's clocks and waits.

use crate::{HURRIED, column, contest};

#[test]
fn cpp_waits_and_clocks_agree_at_a_scale_and_on_the_cpu_clock() {
    let folder = contest(1, "exec ./waits \"$@\"");
    folder.write("waits.cpp", include_str!("solvers/waits.cpp"));
    folder.run("c++ -std=c++17 -pthread -o waits waits.cpp -lrt").exits(0);
    assert_eq!(column(&folder, &format!("{HURRIED} -- ./solver 30000 all"), "score"), ["15"]);
    // The time is told on the solver's clock: fifteen waits of 30 s.
    assert!(folder.column("last.csv", "time_ms")[0].parse::<f64>().unwrap() >= 400_000.0);
    assert_eq!(column(&folder, "--clock cpu -- ./solver 40", "score"), ["11"]);
    assert_eq!(
        column(&folder, &format!("{HURRIED} --clock cpu -- ./waits 30000"), "score"),
        ["11"]
    );
}

#[test]
fn rusts_clock_never_goes_back_on_any_thread() {
    let folder = contest(1, "");
    folder.write("main.rs", include_str!("solvers/threads.rs.in"));
    folder.run("rustc --edition=2021 main.rs").exits(0);
    for clock in ["wall", "cpu"] {
        let flags = format!("{HURRIED} --clock {clock} -- ./main 100000");
        assert_eq!(column(&folder, &flags, "score"), ["1"]);
    }
}

#[test]
fn pythons_clocks_are_scaled_and_the_library_is_no_input() {
    let folder = contest(1, "");
    let script = "import threading, time\n\
        clocks = [time.time, time.monotonic, time.perf_counter]\n\
        before = [clock() for clock in clocks]\n\
        time.sleep(30)\n\
        threading.Event().wait(30)\n\
        print(sum(clock() - start > 59 for clock, start in zip(clocks, before)))\n";
    folder.write("main.py", script);
    assert_eq!(column(&folder, &format!("{HURRIED} -- python3 main.py"), "score"), ["3"]);
    assert!(!folder.read("last.csv").contains("/proc/"));
}

#[test]
fn the_cpu_clock_stands_during_a_sleep_and_a_hang_is_still_ended() {
    let folder = contest(1, "sleep \"$1\"; echo 1");
    let times = column(&folder, "--clock cpu --time-limit 0.3 -- ./solver 0.5", "time_ms");
    assert_eq!(times, folder.column("last.csv", "cpu_ms"));
    folder
        .run("tester try 0 --clock cpu --time-limit 0.3 -- ./solver 999")
        .expect(1, "still waiting");
    folder.set_solver("while :; do :; done; echo 1");
    folder.run("tester try 0 --clock cpu --time-limit 0.05").expect(1, "time limit of 0.05 s");
}

#[test]
fn the_limit_follows_the_scale() {
    let folder = contest(1, "sleep 9999; echo 1");
    folder.run("tester try 0 --time-scale 0.001 --time-limit 100").expect(1, "limit of 100 s");
}

#[test]
fn an_interactive_judge_keeps_the_real_clock() {
    let folder = contest(1, "sleep 50; echo \"$LD_PRELOAD\"");
    let judge = "#!/bin/sh\n[ -z \"$LD_PRELOAD\" ] && \"$@\" </dev/null | grep -q /proc/ && echo Score = 7 >&2";
    folder.write_program("judge", judge);
    let settings = folder.read("tester.toml");
    let batch = "['sed', 's/^/Score = /', '{out}']";
    folder.write("tester.toml", settings.replace(batch, "['./judge']\ninteractive = true"));
    assert_eq!(column(&folder, HURRIED, "score"), ["7"]);
}

#[test]
fn a_sanitizer_and_the_users_own_library_still_work() {
    let folder = contest(1, "");
    folder.write("own.c", "int answer(void) { return 42; }\n");
    folder.write(
        "main.c",
        "#include <stdio.h>\n#include <unistd.h>\n__attribute__((weak)) int answer(void);\n\
         int main(void) { sleep(50); printf(\"%d\\n\", answer ? answer() : 1); }\n",
    );
    folder.run("cc -shared -fPIC -o own.so own.c").exits(0);
    folder.run("cc -fsanitize=address -fPIC -o main main.c").exits(0);
    let variables = "--env LD_PRELOAD=./own.so --env ASAN_OPTIONS=detect_leaks=0";
    assert_eq!(column(&folder, &format!("{HURRIED} {variables} -- ./main"), "score"), ["42"]);
}

#[test]
#[ignore = "needs Java, PyPy and .NET"]
fn other_runtimes_sleep_and_tell_the_time_by_the_solvers_clock() {
    let folder = contest(1, "");
    // Each prints how many times its sleep of 2 s went by on its clock.
    let java = "class Main { public static void main(String[] words) throws Exception {\n\
        long start = System.nanoTime(); Thread.sleep(2000);\n\
        System.out.println((System.nanoTime() - start) / 1900000000); } }";
    folder.write("Main.java", java);
    folder.run("javac Main.java").exits(0);
    let python =
        "import time\nstart = time.time()\ntime.sleep(2)\nprint(int((time.time() - start) / 1.9))";
    folder.write("main.py", python);
    let csharp = "var watch = System.Diagnostics.Stopwatch.StartNew();\n\
        System.Threading.Thread.Sleep(2000);\nConsole.WriteLine(watch.ElapsedMilliseconds / 1900);";
    folder.write("main.cs", csharp);
    folder
        .run("dotnet build main.cs -o .tester/build/cs -p:PublishAot=false --disable-build-servers")
        .exits(0);
    for command in ["java Main", "pypy3 main.py", "dotnet .tester/build/cs/main.dll"] {
        // It fails, with a score of 0, if only the sleep is scaled.
        let flags = format!("--time-scale 0.05 --time-limit 2000 -- {command}");
        let rounds: f64 = column(&folder, &flags, "score")[0].parse().unwrap();
        let millis: f64 = folder.column("last.csv", "time_ms")[0].parse().unwrap();
        assert!((1.0..=millis / 1900.0).contains(&rounds), "{command}: {rounds} in {millis} ms");
    }
}

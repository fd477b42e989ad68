//! `tester calibrate`, with this machine in the judge's place.

use crate::contest;

#[test]
fn the_ratio_is_stored_unless_the_solver_could_not_run_at_it() {
    let folder = contest(1, "env -i sleep 0.5; echo 1");
    let settings = folder.read("tester.toml").replace("jobs = 2", "jobs = 1 # mine");
    folder.write("tester.toml", &settings);
    let written = folder.run("tester calibrate --json").exits(0).json();
    folder.run(&format!("c++ -O2 -o judged '{}'", written["benchmark"].as_str().unwrap())).exits(0);
    let printed = folder.run("./judged").exits(0).stdout;
    let speed: f64 = printed.trim().strip_prefix("speed = ").unwrap().parse().unwrap();
    let command = format!("tester calibrate 'speed = {}' {speed} {}", 4.0 * speed, 9.0 * speed);

    // Other tests may keep the machine busy, and then that must be the reason.
    let said = folder.run(&command).expect(1, "not stored").stdout;
    let reason = if said.contains("unknown") { "machine is quiet" } else { "TESTER_TIME_SCALE" };
    assert!(said.contains(reason), "{said}");
    assert_eq!(folder.read("tester.toml"), settings);

    folder.set_solver("echo 1");
    let ran = folder.run(&format!("{command} --json"));
    let found = ran.json();
    let figure = |name: &str| found[name].as_f64().unwrap();
    assert_eq!(figure("judge_speed"), 4.0 * speed);
    let Some(scale) = found["time_scale"].as_f64() else {
        ran.expect(1, "machine is quiet");
        assert_eq!(folder.read("tester.toml"), settings);
        return;
    };
    ran.exits(0);
    assert!((scale * figure("speed") / figure("judge_speed") - 1.0).abs() < 0.01);
    let edited = settings.replace("[run]\n", &format!("[run]\ntime_scale = {scale}\n"));
    assert_eq!(folder.read("tester.toml"), edited);
}

#[test]
fn a_figure_that_is_no_speed_is_refused() {
    for figure in ["0", "nan", "1012ms"] {
        let ran = contest(1, "").run(&format!("tester calibrate {figure}"));
        ran.expect_stderr(2, "after `speed =`");
    }
}

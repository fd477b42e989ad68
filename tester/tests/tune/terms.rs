//! What a study belongs to, and what it optimises.

use crate::contest::{confirmed, contest, edit, tune};

const LOW_OR_HIGH: &str = "params.X.choice = [1, 200]";

#[test]
fn another_objective_or_judge_is_another_study() {
    let folder = contest("echo $((100 + seed + ${X:-50}))", LOW_OR_HIGH);
    assert_eq!(confirmed(&tune(&folder, "")), "200");
    edit(&folder, "max", "min");
    let found = tune(&folder, "--study low");
    assert_eq!(confirmed(&found), "1");
    assert!(found["winner"]["measured"].as_f64().unwrap() > 0.3, "a gain reads as a gain");
    folder.run("tester tune --resume").expect_stderr(2, "nothing to resume");

    folder.run("tester tune --study low --measure sum").expect_stderr(2, "its measure changed");
    folder.write_program("judge", "#!/bin/sh\nread -r x < \"$2\"\necho \"Score = $((999 - x))\"\n");
    folder.run("tester tune --study low").expect_stderr(2, "the judge has changed");
    assert_eq!(confirmed(&tune(&folder, "")), "200");
}

#[test]
fn negative_scores_have_a_best_too() {
    let folder = contest("echo $((${X:-50} - 1000 - seed))", LOW_OR_HIGH);
    assert_eq!(confirmed(&tune(&folder, "")), "200");
}

#[test]
fn each_measure_has_its_own_winner() {
    // `small` triples the small scores, and `large` adds a tenth to the large ones.
    let script =
        "case $X$n in small1) echo 30 ;; *1) echo 10 ;; large2) echo 1100 ;; *) echo 1000 ;; esac";
    let folder = contest(script, "params.X.choice = ['small', 'large']");
    assert_eq!(confirmed(&tune(&folder, "--confirm 40")), "small");
    let found = tune(&folder, "--confirm 40 --measure sum");
    assert_eq!(confirmed(&found), "large");
    assert!((found["winner"]["measured"].as_f64().unwrap() - 100.0 / 1010.0).abs() < 1e-9);
}

#[test]
fn one_zero_or_failure_outweighs_a_steady_gain() {
    let script = "case $X$seed in zero7) echo 0 ;; crash7) exit 1 ;; safe*) echo 105 ;; \
        zero* | crash*) echo 120 ;; *) echo 100 ;; esac";
    let found = tune(&contest(script, "params.X.choice = ['zero', 'crash', 'safe']"), "");
    assert_eq!(confirmed(&found), "safe");
}

#[test]
fn a_named_solver_is_tuned_and_gets_its_own_table() {
    let rival = "[solvers.rival]\nrun = ['./solver', '{X}']\nenv.X = 50";
    let folder = contest("echo $((300 - ${1:-0}))", &format!("{LOW_OR_HIGH}\n{rival}"));
    folder.run("tester tune --solver rival").expect(0, "[solvers.rival.env]\nX = \"1\"");
    folder.run("tester tune").expect(0, "None beat the defaults");
}

#[test]
fn a_constant_is_compiled_in_and_a_broken_build_fails_its_trial() {
    let folder = contest("", "params.X.choice = [1, 13, 200]");
    let build = "[ $1 != 13 ] && printf '#!/bin/sh\\necho %s\\n' $1 > built && chmod +x built";
    folder.write_program("make", format!("#!/bin/sh\n{build}\n"));
    edit(&folder, "run = ['./solver']", "build = ['./make', '{X}']\nrun = './built'\nenv.X = 50");
    let found = tune(&folder, "");
    assert_eq!(confirmed(&found), "200");
    for trial in found["trials"].as_array().unwrap() {
        assert_eq!(trial["failed"], trial["setting"]["X"] == "13", "{trial}");
    }
    // After a build with other values, the builder itself would refuse first.
    folder.run("tester run --seeds 0").exits(0);
    folder
        .run("tester tune --no-build")
        .expect_stderr(2, "--no-build: each value of X needs a build");
}

#[test]
fn a_damaged_study_is_named() {
    let folder = contest("echo $((${X:-50}))", LOW_OR_HIGH);
    tune(&folder, "--study a");
    let path = ".tester/studies/a/study.json";
    let whole = folder.read(path);
    for (damaged, cause) in [
        (whole[..whole.len() / 2].to_string(), "EOF while parsing"),
        (whole.replacen("\"format\": 3", "\"format\": 4", 1), "it has format 4"),
        (whole.replacen("\"winner\": ", "\"winner\": 9", 1), "it names a trial"),
    ] {
        folder.write(path, damaged);
        folder.run("tester tune --study a").expect_stderr(2, &format!("study.json: {cause}"));
    }
}

#[test]
fn a_study_keeps_its_time_scale() {
    let script = "echo $((100 + seed + ${X:-0} * ${TESTER_TIME_SCALE:-1}))";
    let folder = contest(script, LOW_OR_HIGH);
    let scaled = tune(&folder, "--time-scale 2");
    assert_eq!(scaled["time_scale"], 2.0);
    assert!(scaled["winner"]["measured"].as_f64().unwrap() > 3.0, "{scaled:#}");
    let name = scaled["name"].as_str().unwrap();
    let calls = folder.read("calls");
    for flags in ["--resume".to_string(), format!("--study {name}")] {
        assert_eq!(tune(&folder, &flags)["name"], name);
    }
    assert_eq!(folder.read("calls"), calls);
    folder
        .run(&format!("tester tune --study {name} --time-scale 1"))
        .expect_stderr(2, "its time scale changed");
}

#[test]
fn a_file_is_tuned_with_the_projects_variables() {
    let folder = contest("echo 1", LOW_OR_HIGH);
    folder.write("b.py", "import os\nprint(100 + int(os.environ.get('X', 50)))");
    let ran = folder.run("tester tune --solver b.py").expect(0, "[solver.env]\nX = \"200\"");
    ran.expect(0, "`tester bundle --solver b.py`");
}

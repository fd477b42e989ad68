//! Each kind of wrong guess, for a solver in each language.

use crate::project::Language;

macro_rules! in_each_language {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            in_each_language!(@ $check: cpp Cpp, rust Rust, cargo_run CargoRun, python Python, wrapper Wrapper);
        }
    )*};
    (@ $check:ident: $($name:ident $language:ident),*) => {$(
        #[test]
        fn $name() {
            super::$check(super::Language::$language);
        }
    )*};
}

in_each_language!(
    what_ran_runs_again,
    a_resumed_run_has_one_solver,
    an_edit_during_a_run_mixes_nothing,
    a_variable_of_the_shell_comes_back,
    no_stale_program_runs,
    shards_that_read_other_files_are_one_solver,
    an_old_commit_has_todays_ignored_files,
    unwatched_all_of_the_project_counts,
);

fn what_ran_runs_again(language: Language) {
    let folder = language.project();
    folder.write(".env", "REVEL=hunter2");
    folder.commit();
    assert_eq!(folder.gains("tester run --name first"), [1100; 4]);
    language.set_value(&folder, 2000);
    folder.write("weights.txt", "200");
    folder.write("odd.txt", "7");
    assert_eq!(folder.gains("tester run"), [2200, 2207, 2200, 2207]);
    std::fs::remove_file(folder.path("weights.txt")).unwrap();
    assert_eq!(folder.gains("tester run --again first --seeds 2-7"), [1100; 6]);
    assert_eq!(folder.gains("tester run --again latest"), [1100; 4]);
    assert_eq!(folder.read("log.txt").lines().count(), 8, "a rerun leaves the user's files alone");
    folder.run("tester restore first -o out/back").exits(0);
    assert_eq!(folder.read("out/back/weights.txt"), "100");
    assert!(!folder.has_stored("hunter2"));
}

fn a_resumed_run_has_one_solver(language: Language) {
    let folder = language.project();
    folder.interrupt("tester run --name cut");
    folder.write("weights.txt", "200");
    folder.run("tester run --resume").expect_stderr(2, "the solver has changed (weights.txt)");
    folder.write("weights.txt", "100");
    folder.write("odd.txt", "7");
    folder.run("tester run --resume").expect_stderr(2, "the solver has changed (odd.txt)");
    std::fs::remove_file(folder.path("odd.txt")).unwrap();
    language.set_value(&folder, 2000);
    folder.run("tester run --resume").expect_stderr(2, "the solver has changed");
    assert_eq!(folder.gains("tester run --resume --again cut"), [1100; 4]);
}

fn an_edit_during_a_run_mixes_nothing(language: Language) {
    let folder = language.project();
    let tester = folder.hold("tester run");
    folder.write("weights.txt", "200");
    folder.write("odd.txt", "7");
    folder.write("notes.md", "no part of it");
    folder.release(tester).exits(0);
    assert_eq!(folder.latest_gains(), [1100; 4]);

    folder.run("rm -r out odd.txt .tester/hold.ing").exits(0);
    let tester = folder.hold("tester run");
    language.set_value(&folder, 2000);
    assert_eq!(folder.gains("tester run --seeds 0 --out other"), [2200]);
    let ran = folder.release(tester);
    let (code, cause, cases) = match language {
        Language::Cpp | Language::Rust | Language::Python => (0, "", 4),
        Language::Wrapper => (2, "a.out, which the solver reads, has changed", 2),
        _ => (2, language.module(), 2),
    };
    ran.expect_stderr(code, cause);
    let scores = folder.run("tester show latest~1 --csv").stdout;
    assert_eq!(scores.lines().filter(|row| row.contains(",120")).count(), cases, "{scores}");
    assert_eq!(scores.lines().count(), cases + 1);
}

fn a_variable_of_the_shell_comes_back(language: Language) {
    let folder = language.project();
    assert_eq!(folder.gains("tester run --name off"), [1100; 4]);
    folder.run("rm -r out").exits(0);
    folder.interrupt("env LEVER=5 UNUSED=hunter2 tester run --name on");
    assert_eq!(folder.gains("tester run --resume"), [1105; 4]);
    assert!(!folder.run("tester compare off on").stdout.contains("same solver"));
    assert_eq!(folder.gains("tester run --again on"), [1105; 4]);
    assert_eq!(folder.gains("env LEVER=9 tester run --again off"), [1100; 4]);
    assert_eq!(folder.gains("tester run --again on --env LEVER=2"), [1102; 4]);
    assert!(!folder.has_stored("hunter2"));
}

fn no_stale_program_runs(language: Language) {
    let folder = language.project();
    assert_eq!(folder.gains("tester run"), [1100; 4]);
    // Within the second, and of the same size.
    language.set_value(&folder, 3000);
    assert_eq!(folder.gains("tester run"), [3100; 4]);
    if language != Language::CargoRun {
        // As when an older copy is put back.
        language.set_value(&folder, 2000);
        folder.run(&format!("touch -t 202001010000 {}", language.module())).exits(0);
        assert_eq!(folder.gains("tester run"), [2100; 4]);
    }
    let copy = crate::project::contest("run = 'true'");
    folder.run(&format!("cp -a . '{}'", copy.path("").display())).exits(0);
    language.set_value(&copy, 4000);
    assert_eq!(copy.gains("tester run"), [4100; 4]);
    assert_eq!(copy.gains("tester run --no-build"), [4100; 4]);
}

fn shards_that_read_other_files_are_one_solver(language: Language) {
    let folder = language.project();
    folder.write("odd.txt", "7");
    folder.run("tester run --shard 1/2 --csv even.csv").exits(0);
    folder.run("tester run --shard 2/2 --csv odd.csv").exits(0);
    folder.write("weights.txt", "200");
    folder.run("tester run --shard 2/2 --csv other.csv").exits(0);
    folder.run("rm -r .tester").exits(0);
    folder.run("tester merge even.csv odd.csv -o all.csv").exits(0);
    assert_eq!(folder.column("all.csv", "score"), ["1100", "1108", "1102", "1110"]);
    folder
        .run("tester merge even.csv other.csv -o all.csv")
        .expect_stderr(2, "differ in weights.txt");
}

fn an_old_commit_has_todays_ignored_files(language: Language) {
    let folder = language.project();
    folder.commit();
    language.set_value(&folder, 2000);
    assert_eq!(folder.gains("tester run"), [2100; 4]);
    assert_eq!(folder.gains("tester run --rev HEAD"), [1100; 4]);
    folder.write("weights.txt", "200");
    assert_eq!(folder.gains("tester run --again latest"), [1100; 4]);
}

fn unwatched_all_of_the_project_counts(language: Language) {
    let folder = language.project();
    let tester = "env TESTER_NO_WATCH=1 tester run";
    if language == Language::CargoRun {
        folder.run("cargo generate-lockfile --offline").exits(0);
    }
    folder.interrupt(&format!("env LEVER=5 {tester} --name cut"));
    folder.write("weights.txt", "200");
    folder.run(&format!("{tester} --resume")).expect_stderr(2, "the solver has changed");
    language.set_value(&folder, 2000);
    assert_eq!(folder.gains(&format!("{tester} --resume --again cut")), [1105; 4]);

    folder.run("rm -r out .tester/hold.ing").exits(0);
    let running = folder.hold(tester);
    folder.write("weights.txt", "300");
    folder.release(running).expect_stderr(2, "weights.txt has changed");
    assert_eq!(folder.latest_gains(), [2200; 2]);
}

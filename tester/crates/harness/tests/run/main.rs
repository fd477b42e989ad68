//! The rules of a run, through the library.

mod fake;

use treant_core::model::Measure;
use treant_harness::run::{RunEnd, RunOptions};

use self::fake::{FakeEngine, FakeProject};

const OLD: u64 = 100;
const NEW: u64 = 150;

fn on(seeds: &str) -> RunOptions {
    RunOptions { seeds: Some(seeds.parse().unwrap()), ..RunOptions::default() }
}

fn against_latest() -> RunOptions {
    RunOptions { against: Some("latest".into()), ..RunOptions::default() }
}

fn project_with_run(seeds: &str, engine: FakeEngine) -> FakeProject {
    let project = FakeProject::new();
    project.run(OLD, on(seeds), engine).end.unwrap();
    project
}

#[test]
fn events_tell_of_each_case_once_between_the_start_and_the_summary() {
    let project = FakeProject::new();
    let seen = project.run(OLD, on("0-2"), FakeEngine { crashes: vec![1], ..Default::default() });
    let kinds = seen.events.iter().map(|event| event["event"].as_str().unwrap());
    let kinds = Vec::from_iter(kinds.filter(|&kind| kind != "progress"));
    assert_eq!(kinds, ["started", "case", "case", "case", "stopped", "finished"]);
    let last = seen.events.iter().rfind(|event| event["event"] == "progress").unwrap();
    assert_eq!([&last["done"], &last["failed"], &seen.summary()["failed"]], [3, 1, 1]);
    assert_eq!(seen.end.unwrap(), RunEnd::SomeFailed);
    assert_eq!(project.scores_csv().lines().count(), 4);
}

#[test]
fn the_seeds_default_to_the_baselines() {
    let project = project_with_run("200-229", FakeEngine::default());
    let seen = project.run(NEW, against_latest(), FakeEngine::default());
    assert_eq!(seen.seeds_of(NEW), Vec::from_iter(200..230));
    assert!(seen.seeds_of(OLD).is_empty());
    assert_eq!(seen.summary()["comparison"]["verdict"], "better");
}

#[test]
fn the_baseline_plays_only_the_seeds_that_it_lacks() {
    let project = project_with_run("0-19", FakeEngine::default());
    let options = RunOptions { seeds: on("0-29").seeds, ..against_latest() };
    let seen = project.run(NEW, options, FakeEngine::default());
    assert_eq!(seen.seeds_of(OLD), Vec::from_iter(20..30));
    assert_eq!(seen.summary()["comparison"]["pairs"], 30);
}

#[test]
fn an_early_stop_ends_with_the_verdict_of_its_last_progress_and_keeps_the_file() {
    for (level, verdict) in [(NEW, "better"), (OLD / 2, "worse")] {
        let project = project_with_run("0-199", FakeEngine::default());
        let before = project.scores_csv();
        let options = RunOptions { stop_early: true, ..against_latest() };
        let seen = project.run(level, options, FakeEngine::default());
        assert!((11..100).contains(&seen.seeds_of(level).len()));
        assert_eq!(seen.summary()["stopped_early"], true);
        let last = seen.events.iter().rfind(|event| event["event"] == "progress").unwrap();
        for key in ["verdict", "gain", "gain_interval", "pairs"] {
            assert_eq!(last["comparison"][key], seen.summary()["comparison"][key], "{key}");
        }
        assert_eq!(last["comparison"]["verdict"], verdict);
        assert_eq!(project.scores_csv(), before);
    }
}

#[test]
fn a_new_failure_rules_out_better() {
    let project = project_with_run("0-39", FakeEngine::default());
    let seen =
        project.run(NEW, against_latest(), FakeEngine { crashes: vec![7], ..Default::default() });
    let comparison = &seen.summary()["comparison"];
    assert_eq!(comparison["new_failures"][0]["seed"], 7);
    assert_ne!(comparison["verdict"], "better");
}

#[test]
fn a_run_whose_engine_broke_resumes_with_the_cases_that_are_left() {
    let project = FakeProject::new();
    let broken =
        project.run(OLD, on("0-9"), FakeEngine { breaks_after: Some(4), ..Default::default() });
    assert_eq!(broken.events.last().unwrap()["event"], "stopped");
    assert!(format!("{:#}", broken.end.unwrap_err()).contains("--resume"));
    assert_eq!(project.scores_csv(), "");

    let resume = RunOptions { resume: true, ..RunOptions::default() };
    let seen = project.run(OLD, resume, FakeEngine::default());
    assert_eq!(seen.seeds_of(OLD), Vec::from_iter(4..10));
    assert_eq!(project.scores_csv().lines().count(), 11);
}

#[test]
fn only_the_failures_are_played_again_and_the_file_stays_whole() {
    let project = project_with_run("0-9", FakeEngine { crashes: vec![2, 5], ..Default::default() });
    let before = project.scores_csv();
    let failed = RunOptions { failed: true, ..RunOptions::default() };
    let seen = project.run(OLD, failed, FakeEngine::default());
    assert_eq!(seen.seeds_of(OLD), [2, 5]);
    assert_eq!(project.scores_csv(), before);
}

#[test]
fn on_a_changed_machine_a_baseline_is_played_again_unless_it_repeats_itself() {
    let slow = || FakeEngine { is_slow: true, ..Default::default() };
    let changed = |bonus| FakeEngine { extra_jobs: 3, bonus, ..slow() };

    let steady = project_with_run("0-19", slow()).run(NEW, against_latest(), changed(0));
    assert_eq!(steady.seeds_of(OLD).len(), 3);
    assert_eq!(steady.summary()["comparison"]["verdict"], "better");

    // The machine gives every solver 50 more, which would hide a loss of 10.
    let drifting = project_with_run("0-19", slow()).run(OLD - 10, against_latest(), changed(50));
    assert!(drifting.seeds_of(OLD).len() > 20);
    assert_eq!(drifting.summary()["comparison"]["verdict"], "worse");
}

#[test]
fn the_last_progress_has_the_figures_of_the_summary() {
    let kinds = [
        ("alone", on("0-19")),
        ("against a run", against_latest()),
        ("interleaved", RunOptions { interleave: true, ..against_latest() }),
        ("on more seeds", RunOptions { seeds: on("0-29").seeds, ..against_latest() }),
    ];
    for measure in Measure::ALL {
        for ((kind, options), breaks_after) in
            kinds.iter().flat_map(|it| [(it, None), (it, Some(7))])
        {
            let project = project_with_run("0-19", FakeEngine::default());
            let options =
                RunOptions { measure: Some(measure), wants_headline: true, ..options.clone() };
            // Each solver is ahead on some seeds.
            let engine = FakeEngine { is_uneven: true, ..Default::default() };
            let mut seen =
                project.run(OLD - 2, options, FakeEngine { breaks_after, ..engine.clone() });
            if breaks_after.is_some() {
                let resume =
                    RunOptions { resume: true, wants_headline: true, ..Default::default() };
                seen = project.run(OLD - 2, resume, engine);
            }
            let last = seen.events.iter().rfind(|event| event["event"] == "progress").unwrap();
            let summary = seen.summary();
            let pairs = [
                (&last["figure"], &summary["figure"]),
                (&last["comparison"]["gain"], &summary["comparison"]["gain"]),
            ];
            for (live, end) in pairs {
                let gap = live.as_f64().unwrap_or(0.0) - end.as_f64().unwrap_or(0.0);
                assert!(
                    gap.abs() < 1e-9,
                    "{measure}, {kind}, {breaks_after:?}: {live}, then {end}"
                );
            }
        }
    }
}

//! What a command reads does not grow with what else the folder holds.

use std::fs;

use treant_core::model::{Objective, Run};
use treant_harness::store::Store;

use crate::{add_results, add_run, answer, case, info, pack_bytes, project, store, with_store};

/// How many bytes this thread reads during `work`.
fn bytes_read(work: impl FnOnce()) -> u64 {
    let so_far = || -> u64 {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let before = so_far();
    work();
    so_far() - before
}

#[test]
fn a_small_run_reads_no_more_after_a_large_one() {
    let [after_small, after_large] = [1024, 10_000].map(|size| {
        let (_folder, store) = with_store();
        let large = add_results(&store.history, (1..size).map(|seed| case(seed, 90)));
        large.journal().unwrap().unwrap().append(&case(0, 90), &answer(7)).unwrap();
        store.bests_on(Objective::Max, &[], &[], false).unwrap();
        bytes_read(|| {
            let run = add_run(&store.history, info(), &[(50, 7)]).load().unwrap();
            assert_eq!(pack_bytes(&store.history) / 10_000, 1);
            let bests = store.bests_on(Objective::Max, &[&run], &[], true).unwrap();
            assert_eq!(bests.best(&run.results[0]), Some(90u64.into()));
            assert_eq!(bests.rank_share(&run.results[0]), 0.5);
            assert!(store.risky_seeds(&bests).unwrap().is_empty());
            let mut copy = Run { stored: None, ..run };
            store.link_to_history(&mut copy).unwrap();
            assert!(copy.stored.is_some());
        })
    });
    assert!(after_large < after_small * 11 / 10, "{after_large} and {after_small}");
}

#[test]
fn an_answer_is_sought_in_the_newest_hundred_runs() {
    let (_folder, Store { history, .. }) = with_store();
    add_run(&history, info(), &[(1, 10), (1, 11)]);
    for _ in 0..98 {
        add_run(&history, info(), &[]);
    }
    add_run(&history, info(), &[(1, 10)]);
    assert_eq!(pack_bytes(&history) / 10_000, 2);
    add_run(&history, info(), &[(1, 10), (1, 11)]);
    assert_eq!(pack_bytes(&history) / 10_000, 3);
}

#[test]
fn pahcers_results_are_read_once_and_again_when_they_change() {
    const PADDING: usize = 20_000;
    let (folder, store) = with_store();
    let write = |name: &str, score: u64| {
        let text = format!(r#"{{"cases": [{{"seed": 0, "score": {score}}}]}}"#);
        folder.write(&format!("pahcer/json/{name}.json"), text + &" ".repeat(PADDING));
    };
    let seen = || {
        let bests = store.bests_on(Objective::Max, &[], &[0], true).unwrap();
        // The last of N entrants earns 1/N.
        let entrants = bests.rank_share(&case(0, 1)).recip().round() as usize;
        (bests.best(&case(0, 1)).unwrap().value(), entrants)
    };
    for score in 1..=30 {
        write(&format!("result_{score}"), score);
    }
    assert_eq!(seen(), (30.0, 30));
    assert!(bytes_read(|| assert_eq!(seen(), (30.0, 30))) < PADDING as u64);

    write("result_30", 5);
    assert!(bytes_read(|| assert_eq!(seen(), (29.0, 30))) < 2 * PADDING as u64);
    fs::remove_file(folder.path("pahcer/json/result_29.json")).unwrap();
    assert_eq!(seen(), (28.0, 29));
    folder.write("pahcer/best_scores.json", r#"{"0000": 40}"#);
    assert_eq!(seen(), (40.0, 29));
    folder.write("pahcer/json/result_1.json", "{\"cases\": [");
    for _ in 0..2 {
        folder.run("tester run --seeds 0").expect_stderr(0, "result_1.json: line 1");
    }
}

#[test]
fn folders_of_cases_are_not_read_as_source() {
    let folder = project();
    for number in 0..500 {
        folder.write(&format!("gen0/{number:04}.txt"), [b'.'; 1000]);
        folder.write(&format!("mixed/{number:04}.txt"), [b'.'; 1000]);
    }
    folder.write("mixed/make2.py", "pass");
    let history = store(&folder).history;
    let read = bytes_read(|| {
        let capture = history.sources().capture(&folder.path(""), &Default::default()).unwrap();
        let paths = Vec::from_iter(capture.source.files.iter().map(|file| &file.path));
        assert_eq!(paths, ["judge", "mixed/make2.py", "solver", "tester.toml"]);
    });
    assert!(read < 100_000, "{read}");
}

//! `run`, `prune` and `tune` are killed at random moments, and nothing that was stored is lost.
//!
//! `TREANT_KILLS=500 cargo test --test store kills -- --nocapture` makes it a long test.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rand::Rng;
use treant_core::model::CaseResult;
use treant_harness::store::history::{History, StoredRun};

use crate::folder::{Folder, Ran, wait_until};
use crate::{project, store};

/// Half of its answers are those of every other version.
const SOLVER: &str = r#"read seed
first=$((1000 * seed + seed % 2 * ${VERSION:-0}))
echo $((100 + ${X:-0}))
seq "$first" $((first + 300))"#;
const KEEP: usize = 2;

fn expected_answer(seed: u64, version: u64) -> Vec<u8> {
    let first = 1000 * seed + seed % 2 * version;
    let lines = [100].into_iter().chain(first..=first + 300);
    lines.flat_map(|line| format!("{line}\n").into_bytes()).collect()
}

/// The results seen so far in each run's folder.
type Seen = HashMap<PathBuf, Vec<CaseResult>>;

fn watched(root: PathBuf) -> History {
    let mut history = History::at(root);
    history.events = treant_harness::events::Events::to(|damage| panic!("{damage:?}"));
    history
}

fn check(folder: &Folder, seen: &mut Seen) {
    let history = watched(folder.path(".tester"));
    let runs = history.runs().unwrap();
    let studies = fs::read_dir(folder.path(".tester/studies")).into_iter().flatten();
    let trials = studies.flat_map(|study| watched(study.unwrap().path()).runs().unwrap());
    let all = runs.iter().cloned().chain(trials);
    let now = Seen::from_iter(all.map(|run| (run.folder.clone(), run.results().unwrap())));
    for (run, earlier) in &*seen {
        assert!(earlier.iter().all(|result| now[run].contains(result)), "{run:?} lost a result");
    }
    for (age, run) in runs.iter().rev().enumerate() {
        let is_spared = age < KEEP || run.info.request.name.is_some();
        assert!(!(is_spared && run.is_pruned()), "{} was to be spared", run.id);
        check_files(&history, run, now[&run.folder].len());
    }
    let indexed = store(folder).overviews(Default::default(), &[], false).unwrap().stored;
    let counts = runs.iter().map(|run| now[&run.folder].len());
    assert!(indexed.iter().map(|(_, totals)| totals.cases).eq(counts));
    *seen = now;
}

/// A pruned run may lack files, but never has wrong ones.
fn check_files(history: &History, run: &StoredRun, results: usize) {
    let version = &run.info.record.solver.env["VERSION"];
    let files = run.case_files(&[0, 1, 2, 3, 4, 5]).unwrap();
    for (seed, files) in &files {
        let expected = expected_answer(*seed, version.parse().unwrap());
        assert!(files.answer == expected, "{} {seed}", run.id);
    }
    if !run.is_pruned() {
        assert_eq!(files.len(), results);
        let source = run.source(history).unwrap();
        let contents = Vec::from_iter(source.files.iter().map(|file| source.read(file).unwrap()));
        assert!(contents.contains(&format!("version {version}").into_bytes()));
    }
}

#[test]
fn random_kills_lose_nothing() {
    let wanted: usize = std::env::var("TREANT_KILLS").map_or(12, |kills| kills.parse().unwrap());
    let folder = project();
    folder.set_solver(SOLVER);
    let space = "[tune]\nseeds = '0-2'\n[tune.params]\nX = { int = [0, 50] }\n";
    folder.write("tester.toml", folder.read("tester.toml") + space);
    let mut random = rand::thread_rng();
    let mut seen = Seen::new();
    let mut kills = [0; 3];
    // How long each command takes, so that the kills fall all through it.
    let mut spans = [Duration::from_secs(60); 3];
    let mut version = 0;
    let mut study = 0;
    while kills.iter().sum::<usize>() < wanted {
        let kind = random.gen_range(0..3);
        let line = match kind {
            0 if !seen.is_empty() && version > 0 && random.gen_ratio(1, 3) => {
                "run --resume".to_string()
            }
            0 => {
                version += 1;
                folder.write("notes.md", format!("version {version}"));
                let name =
                    if version % 25 == 0 { format!("--name v{version}") } else { String::new() };
                format!("run --env VERSION={version} {name}")
            }
            1 => format!("prune --keep {KEEP}"),
            _ => format!("tune --study s{study} --trials 3 --confirm 3"),
        };
        let delay = spans[kind].mul_f64(random.gen_range(0.0..1.3));
        let started = Instant::now();
        let mut child = folder.start(&format!("tester {line}"));
        while child.try_wait().unwrap().is_none() && started.elapsed() < delay {
            std::thread::sleep(Duration::from_micros(200));
        }
        let elapsed = started.elapsed();
        child.kill().unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        if ran.code.is_none() {
            kills[kind] += 1;
            spans[kind] = spans[kind].mul_f64(1.1);
        } else {
            let is_fine = ran.code == Some(0) || ran.stderr.contains("nothing to resume");
            assert!(is_fine, "{line}: {ran:?}");
            spans[kind] = elapsed;
            study += usize::from(kind == 2);
        }
        wait_until(|| store(&folder).history.runs().unwrap().iter().all(|run| !run.is_running()));
        check(&folder, &mut seen);
    }
    println!(
        "kills of run, prune and tune: {kills:?}; {version} runs and {study} finished studies"
    );

    folder.run(&format!("tester tune --study s{study} --trials 3 --confirm 3")).exits(0);
    let is_whole = |run: &StoredRun| run.results().unwrap().len() == 6;
    while !store(&folder).history.runs().unwrap().iter().all(is_whole) {
        folder.run("tester run --resume").expect_stderr(0, "cases are done");
    }
    folder.run(&format!("tester prune --keep {KEEP}")).exits(0);
    check(&folder, &mut seen);
}

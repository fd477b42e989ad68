//! Many testers in several worktrees, killed at random. With `CROWD_SECONDS` it is the benchmark of
//! `docs/measurements/reliability.md`.

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rand::Rng;
use serde_json::Value;
use treant_harness::engine::usual_jobs;
use treant_harness::store::history::History;

use crate::Machine;

/// How long each case of the benchmark keeps its core busy, in seconds.
const CASE: f64 = 0.5;

struct Crowd {
    machine: Machine,
    worktrees: u64,
    /// For each tester.
    cases: u64,
    /// Each tester's process while it runs, for the killer.
    running: Vec<Mutex<Option<std::process::Child>>>,
}

impl Crowd {
    fn place(&self, tester: u64) -> String {
        format!("tree{}", tester % self.worktrees)
    }

    /// Runs and resumes one tester's seeds until it lives to their end. Returns how often it died.
    fn see_through(&self, tester: u64) -> usize {
        let first = tester * self.cases;
        let seeds = format!("{first}-{}", first + self.cases - 1);
        let slot = &self.running[tester as usize];
        let mut reported = BTreeSet::new();
        let (mut deaths, mut resume) = (0, "");
        loop {
            let line = format!("tester run --seeds {seeds} --name t{tester} --events {resume}");
            let mut child = self.machine.start(&self.place(tester), &line);
            let mut stdout = child.stdout.take().unwrap();
            *slot.lock().unwrap() = Some(child);
            let mut events = String::new();
            stdout.read_to_string(&mut events).unwrap();
            let child = slot.lock().unwrap().take().unwrap();
            let ran = crate::end(child);
            for event in events.lines().filter_map(|it| serde_json::from_str::<Value>(it).ok()) {
                let seed = event["result"]["seed"].as_u64();
                assert!(seed.is_none_or(|seed| reported.insert(seed)), "{seed:?} was lost");
            }
            match ran.code {
                Some(0) => return deaths,
                None => (deaths, resume) = (deaths + 1, "--resume"),
                // It died before it had stored anything.
                _ if (ran.stderr.clone() + &events).contains("nothing to resume") => resume = "",
                _ => panic!("{ran:#?}\n{events}"),
            }
        }
    }

    /// Returns the wall and CPU seconds of all the cases, and the load that each run recorded.
    fn check_history(&self) -> (f64, f64, Vec<f64>) {
        let history = History::at(self.machine.0.path("tree0/.tester"));
        assert_eq!(history.runs().unwrap().len(), self.running.len());
        let (mut wall, mut cpu) = (0.0, 0.0);
        let mut loads = Vec::new();
        for tester in 0..self.running.len() as u64 {
            let run = history.get(&format!("t{tester}")).unwrap();
            let seeds = Vec::from_iter(tester * self.cases..(tester + 1) * self.cases);
            let score = |seed: u64| 1000 * (tester % self.worktrees + 1) + seed;
            let results = run.follow().poll().unwrap();
            assert_eq!(results.len(), seeds.len());
            for result in results {
                assert_eq!(result.score.value(), score(result.seed) as f64);
                wall += result.time_ms.unwrap() / 1e3;
                cpu += result.cpu_ms.unwrap() / 1e3;
            }
            let answers = run.case_files(&seeds).unwrap().into_iter().map(|(_, it)| it.answer);
            assert!(answers.eq(seeds.iter().map(|&it| format!("{}\n", score(it)).into_bytes())));
            run.restore(&history, &self.machine.0.path(&format!("restored{tester}"))).unwrap();
            loads.extend(run.info.record.load.and_then(|load| load.others));
        }
        (wall, cpu, loads)
    }
}

/// The ticks for which the processors have been busy, and those that have passed.
fn ticks() -> Option<(f64, f64)> {
    let text = std::fs::read_to_string("/proc/stat").ok()?;
    let fields =
        Vec::from_iter(text.split_whitespace().skip(1).take(8).flat_map(str::parse::<f64>));
    let all: f64 = fields.iter().sum();
    Some((all - fields[3] - fields[4], all))
}

#[test]
fn a_crowd_with_random_kills_loses_nothing() {
    let seconds = std::env::var("CROWD_SECONDS").ok().map(|text| text.parse::<f64>().unwrap());
    let cores = if seconds.is_some() { usual_jobs() } else { 2 };
    let (testers, worktrees) = if seconds.is_some() { (20, 5) } else { (4, 2) };
    let cases = seconds.map_or(5, |it| (it * cores as f64 / CASE / testers as f64).ceil() as u64);
    let (kills, pause) = seconds.map_or((6, 0.15), |seconds| (seconds as usize, 1.0));
    let spin = format!("timeout {CASE} sh -c 'while :; do :; done'");
    let work = if seconds.is_some() { &spin } else { "sleep 0.1" };

    let machine = Machine::new();
    machine.project("tree0", testers * cases, "");
    let settings =
        machine.0.read("tree0/tester.toml").replace("jobs = 2", &format!("jobs = {cores}"));
    machine.0.write("tree0/tester.toml", settings);
    machine.commit("tree0");
    for tree in 0..worktrees {
        if tree > 0 {
            machine.run("tree0", &format!("git worktree add -q ../tree{tree}")).exits(0);
        }
        let script = format!("{work}; echo $((seed + {}))", 1000 * (tree + 1));
        machine.set_solver(&format!("tree{tree}"), &script);
    }
    let running = Vec::from_iter((0..testers).map(|_| Mutex::default()));
    let crowd = &Crowd { machine, worktrees, cases, running };

    let (started, before) = (Instant::now(), ticks());
    let deaths: usize = std::thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..testers).map(|it| scope.spawn(move || crowd.see_through(it))));
        let mut random = rand::thread_rng();
        let mut next_kill = Instant::now();
        let mut kills = 0..kills;
        while !threads.iter().all(|thread| thread.is_finished()) {
            std::thread::sleep(Duration::from_millis(10));
            let victim = &crowd.running[random.gen_range(0..crowd.running.len())];
            if next_kill <= Instant::now()
                && let Some(child) = &mut *victim.lock().unwrap()
                && kills.next().is_some()
            {
                child.kill().unwrap();
                next_kill =
                    Instant::now() + Duration::from_secs_f64(random.gen_range(0.0..2.0 * pause));
            }
        }
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    let (elapsed, after) = (started.elapsed().as_secs_f64(), ticks());

    for tree in 1..worktrees {
        crowd.machine.run("tree0", &format!("git worktree remove --force ../tree{tree}")).exits(0);
    }
    let (wall, cpu, mut loads) = crowd.check_history();
    let total = testers * cases;
    println!("{testers} testers, {worktrees} worktrees, {cores} cores, {elapsed:.1} s");
    println!("{total} cases and {deaths} kills; nothing was lost");
    if let Some((before, after)) = before.zip(after) {
        let busy = (after.0 - before.0) / (after.1 - before.1);
        println!("the machine's processors were busy for {:.1}% of the time", 100.0 * busy);
    }
    println!("stored cases held the cores for {:.1}% of it", 100.0 * wall / elapsed / cores as f64);
    println!("a case had {:.1}% of its core", 100.0 * cpu / wall);
    loads.sort_by(f64::total_cmp);
    if let Some(median) = loads.get(loads.len() / 2) {
        println!("the median run recorded {median:.2} cores of other programs");
    }
}

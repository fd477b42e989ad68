//! Whole batches: their overhead, their growth and their use of cores.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::measure::{Cost, cost, race};
use crate::{Bench, row, stand_ins};

const TARGETS: &str = ".tester/cache/ahc054-targets-1.txt";

fn run(bench: &Bench, flags: &str, role: &str) -> Result<Command> {
    let mut command = bench.ours("tester", &format!("run --csv ours.csv {flags} --"));
    command.args(stand_ins::words(role)?);
    Ok(command)
}

fn seconds(millis: f64) -> String {
    format!("{:.2} s", millis / 1e3)
}

fn pahcer_row(work: &str, theirs: Cost, ours: Cost) {
    let times = |cost: Cost| format!("{}, {} of CPU", seconds(cost.wall_ms), seconds(cost.cpu_ms));
    let (wall, cpu) = (ours.wall_ms / theirs.wall_ms, ours.cpu_ms / theirs.cpu_ms);
    let ratio = format!("{wall:.2}× as long, {cpu:.2}× the CPU");
    row(work, &format!("pahcer: {}", times(theirs)), &times(ours), &ratio);
}

/// Has pahcer run these steps on `count` seeds, and checks that it scores them all.
fn set_pahcer_up(bench: &Bench, count: usize, steps: &[String]) -> Result<Map<String, Value>> {
    let steps: String = steps.iter().map(|step| format!("[[test.test_steps]]\n{step}\n")).collect();
    let config = format!(
        r#"general.version = "0.4.0"
        problem = {{ problem_name = "ahc054", objective = "Max", score_regex = 'Score = (?P<score>\d+)' }}
        [test]
        start_seed = 0
        end_seed = {count}
        threads = 2
        out_dir = "pahcer"
        compile_steps = []
        {steps}"#
    );
    let _ = fs::remove_dir_all(bench.path("pahcer"));
    fs::write(bench.path("pahcer_config.toml"), config)?;
    cost(bench.command(&bench.args.pahcer, "run"))?;
    let scores: Map<_, _> =
        serde_json::from_slice(&fs::read(bench.path("pahcer/best_scores.json"))?)?;
    ensure!(scores.len() == count, "pahcer scored only {} cases", scores.len());
    Ok(scores)
}

/// The step of pahcer's that reads the case and writes the answer.
fn solving_step(words: &[String]) -> String {
    format!(
        r#"program = {:?}
        args = {:?}
        stdin = "in/{{SEED04}}.txt"
        stdout = "pahcer/out/{{SEED04}}.txt"
        stderr = "pahcer/err/{{SEED04}}.txt"
        measure_time = true"#,
        words[0],
        &words[1..]
    )
}

fn judging_step(words: &[String]) -> String {
    let files = ["in/{SEED04}.txt".into(), "pahcer/out/{SEED04}.txt".into()];
    let args = [&words[1..], &files].concat();
    format!("program = {:?}\nargs = {args:?}\nmeasure_time = false", words[0])
}

fn peer(bench: &Bench, name: &str) -> Vec<String> {
    vec![bench.args.peers.join(name).to_string_lossy().into()]
}

/// Both harnesses with the same judge, as for any other contest.
pub fn other_contests(bench: &Bench) -> Result<()> {
    cost(bench.ours("gen", "--seeds 0-999"))?;
    race_contests(bench, "fresh folder")?;
    cost(run(bench, "--seeds 0-29999 -j 2 --in more-in --out more-out", "give-up")?)?;
    for _ in 0..100 {
        cost(run(bench, "--seeds 0-49 -j 2", "give-up")?)?;
    }
    race_contests(bench, "folder with 30,000 more cases and answers, and 100 more runs")
}

fn race_contests(bench: &Bench, folder: &str) -> Result<()> {
    for (work, judge, role) in [
        ("interactive cases, through the contest's `tester`", peer(bench, "tester"), "give-up"),
        ("batch cases, through the contest's `vis`", peer(bench, "vis"), "answer"),
        ("batch cases, through a judge that does no work", stand_ins::words("score")?, "answer"),
    ] {
        let is_interactive = role == "give-up";
        let solver = stand_ins::words(role)?;
        let steps = if is_interactive {
            vec![solving_step(&[&judge[..], &solver].concat())]
        } else {
            vec![solving_step(&solver), judging_step(&judge)]
        };
        let their_scores = set_pahcer_up(bench, 1000, &steps)?;
        let config = format!(
            "[problem]\nobjective = 'max'\ninteractive = {is_interactive}\njudge = {judge:?}"
        );
        fs::write(bench.path("tester.toml"), config)?;
        let pahcer = || Ok(bench.command(&bench.args.pahcer, "run"));
        let [theirs, ours] = race(5, [&pahcer, &|| run(bench, "--seeds 0-999 -j 2", role)])?;
        fs::remove_file(bench.path("tester.toml"))?;
        for record in csv::Reader::from_path(bench.path("ours.csv"))?.records() {
            let record = record?;
            let seed = format!("{:0>4}", &record[0]);
            let score: u64 = record[1].parse()?;
            ensure!(their_scores[&seed] == score, "the scores of seed {seed} differ");
        }
        pahcer_row(&format!("1000 {work}, in a {folder}"), theirs, ours);
    }
    Ok(())
}

pub fn against_pahcer(bench: &Bench) -> Result<()> {
    let pahcer = || Ok(bench.command(&bench.args.pahcer, "run"));
    let cached = || run(bench, "--seeds 0-2999 -j 2", "give-up");
    let uncached = || fs::remove_file(bench.path(TARGETS)).map(|()| cached())?;
    cost(cached()?)?;
    let judged = [peer(bench, "tester"), stand_ins::words("give-up")?].concat();
    set_pahcer_up(bench, 3000, &[solving_step(&judged)])?;

    let [theirs, cached, uncached] = race(5, [&pahcer, &cached, &uncached])?;
    pahcer_row("3000 seeds of `-1`, targets cached", theirs, cached);
    pahcer_row("The same, none cached", theirs, uncached);
    Ok(())
}

pub fn size(bench: &Bench) -> Result<()> {
    let [small, large] = [3000, 30_000].map(|count| {
        let _ = fs::remove_dir_all(bench.path(".tester"));
        let flags = format!("--seeds 0-{} -j 2 --in in{count} --out out{count}", count - 1);
        cost(run(bench, &flags, "give-up")?)
    });
    let (small, large) = (small?, large?);
    let ours = format!("{}, peak {:.0} MiB", seconds(large.wall_ms), large.peak_mib);
    let ratio = format!("{:.1}× the time", large.wall_ms / small.wall_ms);
    let beside = format!("3000 of them: {}", seconds(small.wall_ms));
    row("30,000 new seeds of `-1`", &beside, &ours, &ratio);
    Ok(())
}

pub fn jobs(bench: &Bench) -> Result<()> {
    let with = |jobs| run(bench, &format!("--seeds 0-39 -j {jobs}"), "busy");
    let [one, two] = race(3, [&|| with(1), &|| with(2)])?;
    let ratio = format!("{:.2}× the throughput", one.wall_ms / two.wall_ms);
    let beside = format!("one job: {}", seconds(one.wall_ms));
    row("A CPU-bound solver, two jobs", &beside, &seconds(two.wall_ms), &ratio);
    Ok(())
}

/// What it costs a case to have its solver's files watched.
pub fn watching(bench: &Bench) -> Result<()> {
    const CASES: usize = 40;
    const LIMIT_MS: f64 = 2000.0;
    let script = "import collections, dataclasses, heapq, math, random, typing; print(-1)";
    fs::write(bench.path("imports.py"), script)?;
    // Not a version manager's shim, which is a solver of another kind.
    let found =
        Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output()?;
    let python = String::from_utf8(found.stdout)?.trim().to_owned();
    let opens = "for _ in $(seq 1000); do : <imports.py; done; echo -1";
    for (work, solver) in [
        ("A case of a compiled solver", stand_ins::words("give-up")?),
        ("A case of Python, with six imports", vec![python, "imports.py".into()]),
        ("A case that opens 1000 files", ["sh", "-c", opens].map(String::from).into()),
    ] {
        let flags = format!("run --csv ours.csv --seeds 0-{} -j 1 --", CASES - 1);
        let with_switch = |switch: Option<&str>| {
            let mut command = bench.ours("tester", &flags);
            command.args(&solver).envs(switch.map(|name| (name, "1")));
            Ok(command)
        };
        let costs = race(9, [&|| with_switch(Some("TESTER_NO_WATCH")), &|| with_switch(None)])?;
        let [without, with] = costs.map(|it| it.wall_ms / CASES as f64);
        let ratio = format!("{:+.2}% of 2 s", (with - without) / LIMIT_MS * 100.0);
        row(work, &format!("unwatched: {without:.1} ms"), &format!("{with:.1} ms"), &ratio);
    }
    Ok(())
}

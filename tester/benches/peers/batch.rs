//! Whole batches: their overhead, their growth and their use of cores.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{cost, race};
use crate::{Bench, row, stand_ins};

fn run(bench: &Bench, flags: &str, role: &str) -> Result<Command> {
    let mut command = bench.ours("tester", &format!("run --csv ours.csv {flags} --"));
    command.args(stand_ins::words(role)?);
    Ok(command)
}

fn seconds(millis: f64) -> String {
    format!("{:.2} s", millis / 1e3)
}

pub fn against_pahcer(bench: &Bench) -> Result<()> {
    let (judge, solver) = (bench.args.peers.join("tester"), stand_ins::words("give-up")?);
    let config = format!(
        r#"general.version = "0.4.0"
        problem = {{ problem_name = "ahc054", objective = "Max", score_regex = 'Score = (?P<score>\d+)' }}
        [test]
        start_seed = 0
        end_seed = 3000
        threads = 2
        out_dir = "pahcer"
        compile_steps = []
        [[test.test_steps]]
        program = {judge:?}
        args = {solver:?}
        stdin = "in/{{SEED04}}.txt"
        stdout = "pahcer/out/{{SEED04}}.txt"
        stderr = "pahcer/err/{{SEED04}}.txt"
        measure_time = true"#
    );
    fs::write(bench.path("pahcer_config.toml"), config)?;
    let pahcer = || Ok(bench.command(&bench.args.pahcer, "run"));
    let cached = || run(bench, "--seeds 0-2999 -j 2", "give-up");
    let uncached = || fs::remove_dir_all(bench.path(".tester/cache")).map(|()| cached())?;
    cost(cached()?)?;
    cost(pahcer()?)?;
    let scored: serde_json::Map<_, _> =
        serde_json::from_slice(&fs::read(bench.path("pahcer/best_scores.json"))?)?;
    ensure!(scored.len() == 3000, "pahcer scored only {} cases", scored.len());

    let [theirs, cached, uncached] = race(5, [&pahcer, &cached, &uncached])?;
    for (work, ours) in
        [("3000 seeds of `-1`, targets cached", cached), ("The same, none cached", uncached)]
    {
        let ratio = format!("{:.1}× less", theirs.wall_ms / ours.wall_ms);
        row(
            work,
            &format!("pahcer: {} of wall time", seconds(theirs.wall_ms)),
            &seconds(ours.wall_ms),
            &ratio,
        );
    }
    Ok(())
}

pub fn size(bench: &Bench) -> Result<()> {
    let [small, large] = [3000, 30_000].map(|count| {
        let _ = fs::remove_dir_all(bench.path(".tester"));
        cost(run(
            bench,
            &format!("--seeds 0-{} -j 2 --in in{count} --out out{count}", count - 1),
            "give-up",
        )?)
    });
    let (small, large) = (small?, large?);
    let ours = format!("{}, peak {:.0} MiB", seconds(large.wall_ms), large.peak_mib);
    let ratio = format!("{:.1}× the time", large.wall_ms / small.wall_ms);
    row(
        "30,000 new seeds of `-1`",
        &format!("3000 of them: {}", seconds(small.wall_ms)),
        &ours,
        &ratio,
    );
    Ok(())
}

pub fn jobs(bench: &Bench) -> Result<()> {
    let with = |jobs| run(bench, &format!("--seeds 0-39 -j {jobs}"), "busy");
    let [one, two] = race(3, [&|| with(1), &|| with(2)])?;
    let ratio = format!("{:.2}× the throughput", one.wall_ms / two.wall_ms);
    row(
        "A CPU-bound solver, two jobs",
        &format!("one job: {}", seconds(one.wall_ms)),
        &seconds(two.wall_ms),
        &ratio,
    );
    Ok(())
}

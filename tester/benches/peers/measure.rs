//! Timing commands.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use treant_process::usage;

/// What a command and all its descendants cost.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mib: f64,
}

pub fn cost(mut command: Command) -> Result<Cost> {
    // A program that does not wait for its child would otherwise not be charged for it.
    usage::adopt_orphans();
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let started = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let (status, used) = usage::wait(child)?;
    let wall_ms = started.elapsed().as_secs_f64() * 1e3;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(Cost {
        wall_ms,
        cpu_ms: (used.cpu + usage::wait_for_orphans()).as_secs_f64() * 1e3,
        peak_mib: used.peak_kib as f64 / 1024.0,
    })
}

/// The typical cost of each command. They take turns, and each time is taken against the first
/// command's in the same round, since the machine's speed shifts between rounds.
pub fn race<const COUNT: usize>(
    rounds: usize,
    commands: [&dyn Fn() -> Result<Command>; COUNT],
) -> Result<[Cost; COUNT]> {
    let mut costs = [(); COUNT].map(|()| Vec::new());
    for _ in 0..rounds {
        for (costs, command) in costs.iter_mut().zip(commands) {
            costs.push(cost(command()?)?);
        }
    }
    let firsts = costs[0].clone();
    let typical = |costs: &[Cost], time: fn(&Cost) -> f64| {
        let shares = costs.iter().zip(&firsts).map(|(cost, first)| time(cost) / time(first));
        median(shares) * median(firsts.iter().map(time))
    };
    Ok(costs.map(|costs| Cost {
        wall_ms: typical(&costs, |cost| cost.wall_ms),
        cpu_ms: typical(&costs, |cost| cost.cpu_ms),
        peak_mib: median(costs.iter().map(|cost| cost.peak_mib)),
    }))
}

/// The result of `work`, and its time in milliseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (std::hint::black_box(work()), started.elapsed().as_secs_f64() * 1e3)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

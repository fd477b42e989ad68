//! Whether two runs got the same share of the machine, and how much of a change that could explain.

use super::pairs::Pair;
use crate::analysis::stats::Moments;
use crate::model::{CaseResult, Clock, Load, Run};

/// Other programs matter from this share of the cores, and never below `LEAST_CORES`.
const BUSY_SHARE: f64 = 0.03;
const LEAST_CORES: f64 = 0.2;
/// Shorter cases spend their time starting and waiting, and watch no clock.
const MIN_WALL_MS: f64 = 10.0;
const MIN_CPU_MS: f64 = 4.0;
/// The least difference in speed that is told from none, as a log.
const LEAST_GAP: f64 = 0.02;
/// A solver that ends by the clock has less spread than this in the logs of its wall times.
const UNSTEADY: f64 = 0.05;
/// A case must also start, so its score can move by somewhat more than its processor time.
const LEVERAGE: f64 = 1.5;
/// How far a quiet machine's speed may wander between two runs, unseen: by heat, or by its
/// neighbours on the host.
const WANDER: f64 = 0.05;
/// How much of its speed a solver may lose to a program on the other thread of its core.
const CROWDING: f64 = 0.4;

/// Whether other programs took a part of the machine that a solver could feel.
pub fn is_busy(load: Load) -> bool {
    let least = (BUSY_SHARE * load.cores.unwrap_or(1) as f64).max(LEAST_CORES);
    load.others.is_some_and(|others| others >= least)
}

/// Whether other programs were busy beside it. Even on the CPU clock they slow a solver, through the
/// caches and cores that they share.
pub fn was_held_up(run: &Run) -> bool {
    run.conditions.load.is_some_and(is_busy)
}

/// Whether its cases last long enough for it to be a solver that watches the clock.
pub fn may_watch_the_clock(run: &Run) -> bool {
    let is_long = |result: &&CaseResult| {
        result.time_ms.is_none_or(|wall| wall >= MIN_WALL_MS)
            && result.cpu_ms.is_none_or(|cpu| cpu >= MIN_CPU_MS)
    };
    2 * run.results.iter().filter(is_long).count() > run.results.len()
}

/// Whether the two were run side by side, so that any load fell on both.
pub fn are_interleaved([one, other]: [&Run; 2]) -> bool {
    let is_paired = |candidate: &Run, baseline: &Run| {
        let stored = candidate.stored.as_ref().zip(baseline.stored.as_ref());
        stored.is_some_and(|(own, partner)| {
            own.info.request.interleave && own.info.record.partner.as_ref() == Some(&partner.id)
        })
    };
    let race = |run: &Run| Some(run.stored.as_ref()?.info.request.entry.as_ref()?.race.clone());
    let are_of_one_race = race(one).is_some() && race(one) == race(other);
    are_of_one_race || is_paired(one, other) || is_paired(other, one)
}

/// The cases that each ran at a time, if that is known and differs.
pub fn differing_jobs(runs: [&Run; 2]) -> Option<[usize; 2]> {
    // On other machines the count is a guess.
    let [one, other] = runs.map(|run| run.conditions.load.filter(|load| load.cores.is_some()));
    let jobs = [one?.jobs, other?.jobs];
    let had_room = runs.iter().all(|run| run.results.len() >= jobs[0].max(jobs[1]));
    (jobs[0] != jobs[1] && had_room).then_some(jobs)
}

/// What `--cpus` gave each, if that differs. Other processors may be slower ones.
pub fn differing_cpus(runs: [&Run; 2]) -> Option<[&[usize]; 2]> {
    let cpus = runs.map(|run| run.stored.as_ref().map(|it| &it.info.request.remote.cpus[..]));
    let cpus = cpus.map(Option::unwrap_or_default);
    (cpus[0] != cpus[1]).then_some(cpus)
}

/// The log of how much more processor time the candidate had than the baseline, as far as a larger
/// share of the processor gave it. `None` unless that is clear, and could have changed a score.
pub fn advantage(runs: [&Run; 2], pairs: &[Pair]) -> Option<f64> {
    // Of the differences, and of each side's own times.
    let [mut share, mut time] = [Moments::default(); 2];
    let [mut walls, mut cpus] = [[Moments::default(); 2]; 2];
    for pair in pairs {
        let [Some(old), Some(new)] = pair.sides().map(LogTimes::of) else { continue };
        if old.wall.min(new.wall) < MIN_WALL_MS.ln()
            || old.cpu.max(new.cpu) < (2.0 * MIN_CPU_MS).ln()
        {
            continue;
        }
        share.push(new.share() - old.share());
        time.push(new.cpu - old.cpu);
        for (side, times) in [old, new].iter().enumerate() {
            walls[side].push(times.wall);
            cpus[side].push(times.cpu);
        }
    }
    let (share, time) = share.mean().zip(time.mean()).filter(|_| 2 * share.count > pairs.len())?;

    // Held up, a solver that watches the clock does less. One that does fixed work ends later.
    let behind = usize::from(share < 0.0);
    let spread = |sides: [Moments; 2]| sides[behind].variance().sqrt();
    let does_fixed_work = spread(walls) > (1.5 * spread(cpus)).max(UNSTEADY);
    // One that thinks for longer spends a smaller part of its time waiting for the judge.
    let is_its_own = time.abs() > 2.0 * share.abs() && were_alike_and_quiet(runs);

    let gap = share.abs().min(time.abs());
    // Beside a far larger gift of time, which the verdict names, it explains nothing.
    let [old_scale, new_scale] = runs.map(|run| run.conditions.timing.time_scale);
    let least = LEAST_GAP.max((new_scale / old_scale).ln().abs() / 2.0);
    (share * time > 0.0 && gap >= least && !does_fixed_work && !is_its_own)
        .then_some(gap.copysign(share))
}

/// The logs of a case's times.
#[derive(Clone, Copy)]
struct LogTimes {
    cpu: f64,
    wall: f64,
}

impl LogTimes {
    fn of(result: &CaseResult) -> Option<Self> {
        let (cpu, wall) = (result.cpu_ms?.ln(), result.time_ms?.ln());
        (cpu.is_finite() && wall.is_finite()).then_some(Self { cpu, wall })
    }

    /// More than a whole core means more threads, and not less load.
    fn share(self) -> f64 {
        (self.cpu - self.wall).min(0.0)
    }
}

fn were_alike_and_quiet(runs: [&Run; 2]) -> bool {
    let is_quiet = |load: Load| load.others.is_some() && !is_busy(load);
    runs.iter().all(|run| run.conditions.load.is_some_and(is_quiet))
        && differing_jobs(runs).is_none()
}

/// Whether an `advantage` could give a gain in this interval, which does not hold 0. At worst a
/// score is in proportion to the work done.
pub fn explains(advantage: f64, [low, high]: [f64; 2]) -> bool {
    let most = (LEVERAGE * advantage).exp_m1();
    if advantage > 0.0 { 0.0 < low && low <= most } else { most <= high && high < 0.0 }
}

/// Whether the machine's wandering could give a gain in this interval, which does not hold 0, to a
/// solver of this `sensitivity`.
pub fn wandering_explains(sensitivity: f64, [low, high]: [f64; 2]) -> bool {
    low * high > 0.0 && low.abs().min(high.abs()) <= WANDER * sensitivity
}

/// Whether busy neighbours could give a gain in this interval, which does not hold 0, to runs on the
/// CPU clock. Their times then show nothing of how fast they went.
pub fn crowding_explains(runs: [&Run; 2], [low, high]: [f64; 2]) -> bool {
    let records = runs.map(|run| run.stored.as_ref().map(|stored| &stored.info.record));
    let sensitivity = records.iter().flatten().filter_map(|it| it.sensitivity).reduce(f64::max);
    // Only the side that is behind can owe that to its neighbours.
    let behind = runs[usize::from(high < 0.0)];
    behind.conditions.timing.clock == Clock::Cpu
        && was_held_up(behind)
        && may_watch_the_clock(behind)
        && !records[1].is_some_and(|record| record.baseline_repeats)
        && low * high > 0.0
        && low.abs().min(high.abs()) <= CROWDING * sensitivity.unwrap_or(1.0)
}

/// Whether there is any sign that the machine was not the same for the two.
pub fn may_have_drifted(runs: [&Run; 2], pairs: &[Pair]) -> bool {
    // With nothing else running, two solvers' shares differ by their own ways of waiting.
    let least = if were_alike_and_quiet(runs) { 2.5 * LEAST_GAP } else { LEAST_GAP };
    runs.into_iter().any(was_held_up)
        || differing_jobs(runs).is_some()
        || differing_cpus(runs).is_some()
        || have_moved(pairs)
        || advantage(runs, pairs).is_some_and(|gap| gap.abs() >= least)
}

/// Whether some seed ran on different hosts.
pub fn have_moved(pairs: &[Pair]) -> bool {
    let mut hosts = pairs.iter().map(|pair| pair.sides().map(|result| result.host.as_deref()));
    hosts.any(|hosts| matches!(hosts, [Some(one), Some(other)] if one != other))
}

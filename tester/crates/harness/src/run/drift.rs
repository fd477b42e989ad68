//! Finding out whether a baseline's old scores are still fair to compare with.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use treant_core::analysis::compare::speed;
use treant_core::model::{Clock, Load, Run, Variables};
use treant_process::{crowded, interrupt};

use crate::engine::{Batch, Engine, Job, local};
use crate::problem::CaseInfo;
use crate::solver::Solver;
use crate::store::history::case_files;

/// How many of its cases a baseline must repeat.
const PROBES: usize = 3;
/// A case that gets less than this share of its usual processor time has been slowed.
const SLOWED: f64 = 0.8;
/// The machine is busy if other tasks want a core in this many samples in a row.
const BUSY_SAMPLES: usize = 8;
const SAMPLE_PAUSE: Duration = Duration::from_millis(3);

/// Whether the machine is not as it was for `baseline`, as far as can be seen before a run of
/// `slots` cases at a time here.
pub fn is_foreseen(baseline: &Run, slots: usize, is_local: bool) -> bool {
    if !speed::may_watch_the_clock(baseline) {
        return false;
    }
    let here = gethostname::gethostname();
    let was_elsewhere =
        || baseline.results.iter().flat_map(|it| &it.host).any(|host| here != **host);
    let load = baseline.conditions.load;
    let had_other_jobs =
        |load: Load| load.cores.is_some() && load.jobs != slots.min(baseline.results.len());
    speed::was_held_up(baseline)
        || is_local && (was_elsewhere() || load.is_some_and(had_other_jobs) || is_busy_now())
}

fn is_busy_now() -> bool {
    // Their cases make room for ours. Any other load shows in the run's own record.
    if local::has_other_testers() {
        return false;
    }
    let has_others = |_: &usize| {
        std::thread::sleep(SAMPLE_PAUSE);
        treant_process::pressure().is_some_and(|pressure| pressure * num_cpus::get() as f64 >= 0.5)
    };
    (0..BUSY_SAMPLES).take_while(has_others).count() == BUSY_SAMPLES
}

/// How much of its score `solver` loses with its speed: about 1 if it counts loops, and near 0 if it
/// anneals. It plays a few cases of `run` again with half the processor, and the least loss counts,
/// since one may be chance. `None` if they got no less of the processor, as with fixed work.
pub fn sensitivity(
    engine: &mut dyn Engine,
    solver: &Solver,
    run: &Run,
    cases: &[CaseInfo],
) -> Result<Option<f64>> {
    let accepted =
        cases.iter().filter(|case| run.get(case.seed).is_some_and(|it| it.is_accepted()));
    let jobs = &Vec::from_iter(accepted.take(PROBES).map(|case| Job { case, solvers: vec![0] }));
    let mut slopes = Vec::new();
    let usual_scale = solver.launch.timing.time_scale;
    let mut probe = |solver: &Solver| {
        let scale = solver.launch.timing.time_scale / usual_scale;
        engine.run(Batch { solvers: &[solver], jobs }, &mut |_, played| {
            let (slow, usual) = (&played.result, run.get(played.result.seed));
            let slope = usual.filter(|_| slow.is_accepted()).and_then(|usual| {
                let speed = Some(scale * slow.cpu_ms? / usual.cpu_ms?).filter(|&it| it < SLOWED)?;
                let score = run.objective.share(slow.score.value(), usual.score.value());
                Some(score.ln() / speed.ln()).filter(|slope| slope.is_finite())
            });
            slopes.extend(slope);
            Ok(ControlFlow::Continue(()))
        })
    };
    if solver.launch.timing.clock == Clock::Cpu {
        // A crowd takes nothing from this clock.
        let mut hurried = solver.variant(&Variables::new())?;
        hurried.launch.timing.time_scale /= 2.0;
        probe(&hurried)?;
    } else {
        crowded(|| probe(solver)).transpose()?;
    }
    interrupt::check()?;
    Ok(slopes.into_iter().reduce(f64::min).map(|least| least.clamp(0.0, 1.0)))
}

/// Whether `solver` gives the answers of `baseline` again, on its slowest cases. If so, it does not
/// watch the clock, and its old scores hold on any machine.
pub fn repeats(
    engine: &mut dyn Engine,
    solver: &Solver,
    baseline: &Run,
    cases: &[CaseInfo],
) -> Result<bool> {
    let mut rows =
        Vec::from_iter(cases.iter().filter_map(|case| Some((case, baseline.get(case.seed)?))));
    rows.retain(|(_, row)| row.is_accepted());
    rows.sort_by(|(_, a), (_, b)| b.time_ms.unwrap_or(0.0).total_cmp(&a.time_ms.unwrap_or(0.0)));
    rows.truncate(PROBES);
    let seeds = Vec::from_iter(rows.iter().map(|(case, _)| case.seed));
    let answers = case_files(baseline, &seeds)?;
    let jobs = &Vec::from_iter(rows.iter().map(|&(case, _)| Job { case, solvers: vec![0] }));
    let mut repeated = 0;
    engine.run(Batch { solvers: &[solver], jobs }, &mut |_, played| {
        let seed = played.result.seed;
        let answer = answers.get(&seed).filter(|files| !files.answer.is_empty());
        let is_same = baseline.get(seed).is_some_and(|row| row.score == played.result.score)
            && answer.is_none_or(|files| files.answer == played.files.answer);
        repeated += usize::from(is_same);
        Ok(if is_same { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    interrupt::check()?;
    Ok(repeated == jobs.len() && repeated > 0)
}

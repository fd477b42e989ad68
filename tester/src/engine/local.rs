//! Running cases on this machine.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use super::{Batch, BatchReport, Engine, Listener};
use crate::model::{CaseFiles, CaseResult, Limits, Load, Score, Verdict, Warning};
use crate::problem::{Attempt, CaseInfo, Problem};
use crate::process::{LoadMeter, Stop, Supervisor, guardian, interrupt, sys};
use crate::solver::Solver;

/// How often strays are ended and the machine's load is sampled.
const PATROL: Duration = Duration::from_millis(200);
/// With this many runnable tasks for each processor, a solver waits a quarter of the time.
const OVERLOAD: f64 = 1.33;

/// Runs cases on this machine. Call it from the main thread.
pub struct Local<'a> {
    pub problem: &'a dyn Problem,
    pub limits: Limits,
    pub jobs: usize,
}

impl Engine for Local<'_> {
    fn slots(&self) -> usize {
        self.jobs
    }

    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport> {
        let tasks =
            batch.jobs.iter().flat_map(|job| job.solvers.iter().map(|&place| (place, job.case)));
        let jobs = self.jobs.min(tasks.clone().count()).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
        sys::raise_file_limit();
        guardian::start();
        let supervisor = &Supervisor::start();
        let meter = LoadMeter::start();
        let mut pressures = Vec::new();
        let host: Arc<str> = gethostname::gethostname().to_string_lossy().into();
        let (sender, receiver) = sync_channel(2 * jobs);
        let mut outcome = Ok(());
        pool.in_place_scope(|scope| {
            // `par_bridge` hands cases out in order, where `par_iter` would split them into blocks.
            scope.spawn(|_| {
                let wanted = tasks.take_while(|_| !supervisor.is_cancelled());
                wanted.par_bridge().for_each_with(sender, |sender, (place, case)| {
                    let solver = batch.solvers[place];
                    if let Some(attempt) = self.attempt(case, solver, supervisor).transpose() {
                        let done = attempt.map(|attempt| record(case, attempt, solver, &host));
                        let _ = sender.send((place, done));
                    }
                });
            });
            let (mut last_patrol, mut is_listening) = (Instant::now(), true);
            loop {
                match receiver.recv_timeout(PATROL) {
                    Ok((place, finished)) if is_listening => {
                        let flow =
                            finished.and_then(|(result, files)| listener(place, result, files));
                        if !matches!(flow, Ok(ControlFlow::Continue(()))) {
                            (outcome, is_listening) = (flow.map(drop), false);
                            supervisor.cancel();
                        }
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                    _ => {}
                }
                if last_patrol.elapsed() >= PATROL {
                    last_patrol = Instant::now();
                    supervisor.sweep();
                    pressures.extend(sys::pressure());
                }
            }
        });
        outcome?;
        let load = Load { jobs, cores: Some(num_cpus::get()), others: meter.others() };
        Ok(BatchReport {
            warnings: Vec::from_iter(load_warning(jobs, &pressures)),
            load: Some(load),
        })
    }
}

impl Local<'_> {
    /// `None` if the batch ended first.
    fn attempt(
        &self,
        case: &CaseInfo,
        solver: &Solver,
        supervisor: &Supervisor,
    ) -> Result<Option<Attempt>> {
        loop {
            let resumptions = interrupt::resumptions();
            let attempt = self.problem.attempt(case, &solver.launch, self.limits, supervisor)?;
            solver.check_unchanged()?;
            // A failure now may be the interruption's doing, if it reached the solver too.
            if attempt.ending.stop == Some(Stop::Cancelled)
                || (attempt.outcome.is_err() && interrupt::requested())
            {
                return Ok(None);
            }
            if interrupt::resumptions() == resumptions {
                return Ok(Some(attempt));
            }
        }
    }
}

/// An attempt as it is stored.
pub fn record(
    case: &CaseInfo,
    attempt: Attempt,
    solver: &Solver,
    host: &Arc<str>,
) -> (CaseResult, CaseFiles) {
    let Attempt { outcome, ending, target, features: found, .. } = attempt;
    let (score, verdict, reason) = match outcome {
        Ok(score) => (score, Verdict::Accepted, None),
        Err(failure) => (Score::default(), failure.verdict, Some(failure.reason)),
    };
    let mut features = case.features.clone();
    for (name, value) in found.iter() {
        features.set(name, value);
    }
    let millis = |time: Duration| Some(time.as_micros().div_ceil(1000) as f64);
    let result = CaseResult {
        seed: case.seed,
        score,
        verdict,
        target,
        time_ms: millis(ending.wall),
        cpu_ms: millis(ending.cpu),
        memory_kib: Some(ending.memory_kib),
        case_hash: Some(case.hash.clone()),
        features,
        reason,
        host: Some(host.clone()),
        solver: Some(solver.info.fingerprint.as_str().into()),
        ..CaseResult::default()
    };
    (result, CaseFiles { answer: ending.stdout, stderr: ending.stderr })
}

fn load_warning(jobs: usize, pressures: &[f64]) -> Option<Warning> {
    let cores = num_cpus::get();
    let pressure = pressures.iter().sum::<f64>() / pressures.len() as f64;
    if jobs > cores {
        return Some(Warning::TooManyJobs { jobs, cores });
    }
    (pressures.len() >= 3 && pressure > OVERLOAD).then_some(Warning::Overloaded(pressure))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_overload_is_warned_of() {
        assert_eq!(load_warning(1, &[1.0, 1.5, 1.0]), None);
        assert_eq!(load_warning(1, &[4.0]), None);
        assert!(load_warning(1, &[2.0; 5]).unwrap().to_string().contains("2.0 tasks"));
        assert!(load_warning(9999, &[]).unwrap().to_string().contains("9999 jobs"));
    }
}

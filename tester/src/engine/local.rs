//! Running cases on this machine.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use super::{Batch, Engine, Listener};
use crate::model::{CaseFiles, CaseResult, Limits, Score, Verdict, Warning};
use crate::problem::{Attempt, CaseInfo, Problem};
use crate::process::{Launch, Stop, Supervisor, guardian, interrupt, sys};
use crate::solver::Solver;

/// How often strays are ended and the machine's load is sampled.
const PATROL: Duration = Duration::from_millis(200);
/// With this many runnable tasks for each processor, a solver waits a quarter of the time.
const OVERLOAD: f64 = 1.33;

/// Runs cases on this machine. Call it from the main thread.
pub struct Local<'a> {
    pub problem: &'a dyn Problem,
    pub solver: &'a Solver,

    pub limits: Limits,
    pub jobs: usize,
}

impl Engine for Local<'_> {
    fn run(&mut self, (cases, env): Batch, listener: &mut Listener) -> Result<Vec<Warning>> {
        let launch = &Launch { env: env.clone(), ..self.solver.launch.clone() };
        let jobs = self.jobs.min(cases.len()).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
        sys::raise_file_limit();
        guardian::start();
        let supervisor = &Supervisor::start();
        let mut pressures = Vec::new();
        let origin = CaseResult {
            host: Some(gethostname::gethostname().to_string_lossy().into()),
            solver: Some(Arc::from(self.solver.info.fingerprint.as_str())),
            ..CaseResult::default()
        };
        let (sender, receiver) = sync_channel(2 * jobs);
        let mut outcome = Ok(());
        pool.in_place_scope(|scope| {
            // `par_bridge` hands cases out in order, where `par_iter` would split them into blocks.
            scope.spawn(|_| {
                let wanted = cases.iter().take_while(|_| !supervisor.is_cancelled());
                wanted.par_bridge().for_each_with(sender, |sender, case| {
                    if let Some(attempt) = self.attempt(case, launch, supervisor).transpose() {
                        let _ = sender.send(attempt.map(|attempt| record(case, attempt, &origin)));
                    }
                });
            });
            let (mut last_patrol, mut is_listening) = (Instant::now(), true);
            loop {
                match receiver.recv_timeout(PATROL) {
                    Ok(finished) if is_listening => {
                        let flow = finished.and_then(|(result, files)| listener(result, files));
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
        outcome.map(|()| load_warning(jobs, &pressures).into_iter().collect())
    }
}

impl Local<'_> {
    /// `None` if the batch ended first.
    fn attempt(
        &self,
        case: &CaseInfo,
        launch: &Launch,
        supervisor: &Supervisor,
    ) -> Result<Option<Attempt>> {
        loop {
            let resumptions = interrupt::resumptions();
            let attempt = self.problem.attempt(case, launch, self.limits, supervisor)?;
            self.solver.check_unchanged()?;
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

fn record(case: &CaseInfo, attempt: Attempt, origin: &CaseResult) -> (CaseResult, CaseFiles) {
    let Attempt { outcome, ending, target, features: found } = attempt;
    let (score, verdict, reason) = match outcome {
        Ok(score) => (score, Verdict::Accepted, None),
        Err(failure) => (Score::default(), failure.verdict, Some(failure.reason)),
    };
    let mut features = case.features.clone();
    found.iter().for_each(|(name, value)| features.set(name, value));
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
        ..origin.clone()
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

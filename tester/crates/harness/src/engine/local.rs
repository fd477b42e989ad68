//! Running cases on this machine.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use treant_core::model::{Clock, Limits, Load, Placement, Verdict, Warning};
use treant_process::{LoadMeter, Supervisor, interrupt, pressure, watch};

use super::{Batch, BatchReport, Engine, Listener, Played, Work, play};
use crate::problem::{CaseInfo, Problem};
use crate::solver::Solver;

/// How often strays are ended and the machine's load is sampled.
const SWEEP_INTERVAL: Duration = Duration::from_millis(200);
/// With this many runnable tasks for each processor, a solver waits a quarter of the time.
const OVERLOAD: f64 = 1.33;
/// A build tool that finds nothing to do still writes this many files in its cache.
const LOCK_FILES: usize = 4;
/// The time that a solver which builds itself gets at first, and at most.
const FIRST_BUILD: Duration = Duration::from_secs(30);
const LONGEST_BUILD: Duration = Duration::from_secs(480);

/// Runs cases on this machine. Call it from the main thread.
pub struct Local<'a> {
    pub problem: &'a dyn Problem,
    pub limits: Limits,
    pub jobs: usize,
}

impl<'a> Local<'a> {
    pub fn open(_placement: &Placement, work: Work<'a>) -> Result<Self> {
        let jobs = work.jobs.or(work.config.run.jobs);
        let jobs = jobs.map_or_else(usual_jobs, |jobs| jobs.get().into());
        Ok(Self { problem: work.problem, limits: work.limits, jobs })
    }

    /// For another machine's tester. Slurm shares out the cores itself, and ssh does not.
    pub fn on_host(
        problem: &'a dyn Problem,
        limits: Limits,
        jobs: usize,
        _is_shared: bool,
    ) -> Self {
        Self { problem, limits, jobs }
    }
}

/// This machine's physical cores, since two threads on one core would slow each other.
pub fn usual_jobs() -> usize {
    num_cpus::get_physical().min(num_cpus::get())
}

/// Whether other testers of this user have cases running.
pub fn has_other_testers() -> bool {
    false
}

impl Engine for Local<'_> {
    fn slots(&self) -> usize {
        self.jobs
    }

    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport> {
        let mut tasks = Vec::new();
        for job in batch.jobs {
            tasks.extend(job.solvers.iter().map(|&place| (place, job.case)));
        }
        let was_watching = watch::is_available();
        let mut done = HashSet::new();
        let mut is_over = false;
        let report = self.run_tasks(batch.solvers, &tasks, &mut |place, played| {
            done.insert((place, played.result.seed));
            listener(place, played).inspect(|flow| is_over = flow.is_break())
        })?;
        if is_over || interrupt::requested() || was_watching == watch::is_available() {
            return Ok(report);
        }
        // Some program cannot be watched unnoticed, and its threads cannot stop watching.
        tasks.retain(|(place, case)| !done.contains(&(*place, case.seed)));
        self.run_tasks(batch.solvers, &tasks, listener)
    }
}

impl Local<'_> {
    fn run_tasks(
        &self,
        solvers: &[&Solver],
        tasks: &[(usize, &CaseInfo)],
        listener: &mut Listener,
    ) -> Result<BatchReport> {
        let jobs = self.jobs.min(tasks.len()).max(1);
        // Whether each solver has been given time to build itself.
        let has_built = Vec::from_iter(solvers.iter().map(|_| Mutex::new(false)));
        let supervisor = &Supervisor::for_batch();
        let meter = LoadMeter::start();
        let mut pressures = Vec::new();
        let taken = AtomicUsize::new(0);
        let work = &|sender: SyncSender<_>| {
            watch::begin();
            while let Some(&(place, case)) = tasks.get(taken.fetch_add(1, Ordering::Relaxed))
                && !supervisor.is_cancelled()
            {
                let played = self.attempt(case, solvers[place], &has_built[place], supervisor);
                if played.transpose().is_some_and(|played| sender.send((place, played)).is_err()) {
                    return;
                }
            }
        };
        std::thread::scope(|scope| {
            let (sender, receiver) = sync_channel(2 * jobs);
            let listen = || -> Result<()> {
                for sender in std::iter::repeat_n(sender, jobs) {
                    std::thread::Builder::new().spawn_scoped(scope, move || work(sender))?;
                }
                let mut last_sweep = Instant::now();
                loop {
                    match receiver.recv_timeout(SWEEP_INTERVAL) {
                        Ok((place, played)) => {
                            if listener(place, played?)?.is_break() {
                                return Ok(());
                            }
                        }
                        Err(RecvTimeoutError::Disconnected) => return Ok(()),
                        Err(RecvTimeoutError::Timeout) => {}
                    }
                    if last_sweep.elapsed() >= SWEEP_INTERVAL {
                        last_sweep = Instant::now();
                        supervisor.sweep();
                        pressures.extend(pressure());
                    }
                }
            };
            let outcome = listen();
            supervisor.cancel();
            outcome
        })?;
        let load = Load { jobs, cores: Some(num_cpus::get()), others: meter.others() };
        if solvers.iter().all(|solver| solver.launch.timing.clock == Clock::Cpu) {
            pressures.clear();
        }
        let warnings = Vec::from_iter(load_warning(jobs, &pressures));
        Ok(BatchReport { warnings, load: Some(load) })
    }

    /// `None` if the batch ended first.
    fn attempt(
        &self,
        case: &CaseInfo,
        solver: &Solver,
        has_built: &Mutex<bool>,
        supervisor: &Supervisor,
    ) -> Result<Option<Played>> {
        let was_watching = watch::is_available();
        let mut may_be_building = true;
        loop {
            let resumptions = interrupt::resumptions();
            let built = solver.view.files_built();
            let played = play(self.problem, case, solver, &solver.launch, self.limits, supervisor)?;
            if supervisor.is_cancelled() && played.as_ref().is_none_or(Played::may_be_cut_short) {
                return Ok(None);
            } else if was_watching && !watch::is_available() {
                supervisor.cancel();
                return Ok(None);
            }
            let Some(played) = played else { continue };
            // It may also have waited for another case's build, which is silent for long stretches.
            let was_building =
                || solver.view.files_built() > built + LOCK_FILES || has_built.try_lock().is_err();
            let has_failed = !played.result.is_accepted();
            if has_failed && std::mem::take(&mut may_be_building) && was_building() {
                self.let_build(case, solver, has_built, supervisor)?;
            } else if interrupt::resumptions() == resumptions {
                return Ok(Some(played));
            }
        }
    }

    /// Lets a solver that builds itself, as `cargo run` does, finish that off the clock.
    fn let_build(
        &self,
        case: &CaseInfo,
        solver: &Solver,
        has_built: &Mutex<bool>,
        supervisor: &Supervisor,
    ) -> Result<()> {
        let mut is_done = has_built.lock().unwrap_or_else(PoisonError::into_inner);
        let [first, longest] =
            [FIRST_BUILD, LONGEST_BUILD].map(|it| solver.launch.timing.solver_time(it));
        let mut limits = Limits { time: self.limits.time.max(first), memory_mib: u64::MAX };
        while !*is_done {
            let built = solver.view.files_built();
            let played = play(self.problem, case, solver, &solver.launch, limits, supervisor)?;
            let is_late = played.is_some_and(|it| it.result.verdict == Verdict::TimeLimit);
            *is_done = !is_late || solver.view.files_built() == built || limits.time >= longest;
            limits.time *= 4;
        }
        Ok(())
    }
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

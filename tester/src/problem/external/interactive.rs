//! An interactive problem: `tester solver < in > out`, with a [`stand_in`] as the solver.

use std::fs::File;
use std::io::{PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixListener;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::judge::Judge;
use super::stand_in::{self, Handover};
use super::{MAX_ANSWER_MIB, Trial, stderr};
use crate::model::{Features, Limits, Score, Verdict};
use crate::problem::Attempt;
use crate::process::sys::{self, Pid};
use crate::process::{Child, Ending, Failure, Input, Stop};

/// The longest that a judge may spend on the last lines of a solver that has failed.
const CATCH_UP: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(5);

pub fn play(trial: &Trial<'_>, stand_in: &Path) -> Result<Attempt> {
    let socket = trial.folder.join("socket");
    let listener = UnixListener::bind(&socket)
        .with_context(|| format!("cannot make the socket {}", socket.display()))?;
    let mut launch = trial.judge.launch(trial, None);
    launch.args.extend([stand_in.into(), stand_in::SUBCOMMAND.into(), socket.into()]);
    let limits = Limits { time: Limits::MAX_TIME, memory_mib: Judge::memory_mib(trial.limits) };
    let case = Input::File(File::open(trial.case)?);
    let mut judge = Child::spawn(trial.supervisor, &launch, case, limits)?;
    let (gone, present) = std::io::pipe()?;
    let (has_rejected, is_unwanted) = Default::default();
    let game = &Game { trial, judge: judge.pid(), gone, has_rejected, is_unwanted };

    let (solved, judged) = std::thread::scope(|scope| -> Result<_> {
        let watcher = std::thread::Builder::new().spawn_scoped(scope, move || -> Result<_> {
            let _present = present;
            judge.collect(MAX_ANSWER_MIB << 20, || game.is_unwanted.load(Relaxed));
            let ending = judge.finish()?;
            let ruling = trial.judge.ruling(&ending, limits);
            let is_cancelled = ending.stop == Some(Stop::Cancelled);
            game.has_rejected.store(ruling.is_err() && !is_cancelled, Relaxed);
            Ok((ending, ruling))
        })?;
        let solved = game.serve(listener);
        game.is_unwanted.store(true, Relaxed);
        Ok((solved?, super::joined(watcher)?))
    })?;
    conclude(trial.limits, solved, judged)
}

/// The solver's part of a game.
struct Solved {
    ending: Ending,
    features: Features,
    /// Whether the judge stopped listening of its own accord, and not because the solver failed.
    was_left: bool,
}

/// What the thread that watches the solver knows of the judge.
struct Game<'a> {
    trial: &'a Trial<'a>,
    judge: Pid,
    /// Closes once the judge has ended.
    gone: PipeReader,
    has_rejected: AtomicBool,
    is_unwanted: AtomicBool,
}

impl Game<'_> {
    /// Runs the solver when the judge asks for it, and sees the judge out. `None` if it never asks.
    fn serve(&self, listener: UnixListener) -> Result<Option<Solved>> {
        if !self.wait_for(listener.as_fd(), Instant::now() + self.trial.judge.time) {
            return Ok(None);
        }
        let Some(pipes) = Handover::receive(listener.accept()?.0)? else { return Ok(None) };
        drop(listener);
        let (ending, features) = stderr::listen(|stderr| self.run_solver(&pipes, stderr))?;
        let has_failed = ending.failure(self.trial.limits).is_some();
        let was_left = !has_failed || (ending.stop.is_none() && self.leaves_unprompted(&pipes));
        let mut input = pipes.release(!has_failed);
        // A solver need not read all its input, so the judge's writes must neither block nor fail.
        let deadline = Instant::now() + if has_failed { CATCH_UP } else { self.trial.judge.time };
        while self.wait_for(input.as_fd(), deadline) && input.read(&mut [0; 1 << 14])? > 0 {}
        self.wait_for(self.gone.as_fd(), deadline);
        Ok(Some(Solved { ending, features, was_left }))
    }

    fn run_solver(&self, pipes: &Handover, stderr: std::process::Stdio) -> Result<Ending> {
        let Trial { supervisor, solver, limits, .. } = *self.trial;
        let streams = [pipes.input.try_clone()?.into(), pipes.output.try_clone()?.into(), stderr];
        let mut solver = Child::spawn_on(supervisor, solver, streams, limits)?;
        solver.collect(0, || self.has_rejected.load(Relaxed));
        let is_deadlock = solver.is_asleep()
            && sys::unread_bytes(&pipes.input) == 0
            && !is_hung_up(&pipes.input, Duration::ZERO)
            && self.is_judge_waiting(pipes);
        let mut ending = solver.finish()?;
        if let Some(Stop::Time { starved }) = &mut ending.stop {
            *starved = is_deadlock;
        }
        Ok(ending)
    }

    /// Lets the judge finish what a failed solver wrote, and says whether that made it leave. The
    /// order of the two exits cannot tell: a solver often crashes because its judge has gone.
    fn leaves_unprompted(&self, pipes: &Handover) -> bool {
        let deadline = Instant::now() + CATCH_UP;
        loop {
            let is_waiting = self.is_judge_waiting(pipes);
            if is_hung_up(&pipes.output, GLANCE) {
                return true;
            }
            if (is_waiting && self.is_judge_waiting(pipes)) || Instant::now() > deadline {
                return false;
            }
        }
    }

    fn is_judge_waiting(&self, pipes: &Handover) -> bool {
        sys::unread_bytes(&pipes.output) == 0
            && sys::sample(self.judge).is_none_or(|judge| judge.is_asleep)
    }

    /// Says whether `source` became readable before the judge's end and the deadline.
    fn wait_for(&self, source: BorrowedFd<'_>, deadline: Instant) -> bool {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let sources = [source, self.gone.as_fd()].map(|source| (Some(source), sys::POLLIN));
            match sys::poll(sources, left) {
                [_, true] => return false,
                [true, _] => return true,
                _ => {}
            }
        }
        false
    }
}

/// Whether the other end of a pipe is closed, or closes within `patience`.
fn is_hung_up(pipe: &File, patience: Duration) -> bool {
    // Asked about an event that never comes, `poll` reports only a hang-up.
    sys::poll([(Some(pipe.as_fd()), libc::POLLPRI)], patience)[0]
}

fn conclude(
    limits: Limits,
    solved: Option<Solved>,
    (judged, ruling): (Ending, Result<Score, Failure>),
) -> Result<Attempt> {
    let is_cancelled = judged.stop == Some(Stop::Cancelled);
    let Some(Solved { mut ending, features, was_left }) = solved else {
        let reason = ruling.err().map(|failure| format!(": {}", failure.reason));
        if reason.is_none() && !is_cancelled && judged.status.success() {
            bail!(
                "the judge gave a score without starting the solver; is the problem interactive?"
            );
        }
        let reason = format!("the judge never started the solver{}", reason.unwrap_or_default());
        let outcome = Err(Failure::wrong(reason));
        return Ok(Attempt {
            outcome,
            ending: judged,
            target: None,
            features: Features::default(),
        });
    };
    let outcome = match (ending.failure(limits), ruling) {
        (None, ruling) => ruling,
        (Some(failure), Err(rejection)) if was_left && failure.verdict == Verdict::RuntimeError => {
            Err(rejection)
        }
        (Some(mut failure), Ok(_)) => {
            if failure.verdict == Verdict::TimeLimit {
                failure.reason.push_str(", though its answer was complete");
            } else if ending.status.signal() == Some(libc::SIGPIPE) {
                failure.reason.push_str(": it wrote more after its answer was complete");
            }
            Err(failure)
        }
        (Some(failure), Err(_)) => Err(failure),
    };
    if is_cancelled {
        ending.stop = judged.stop;
    }
    ending.stdout = judged.stdout;
    Ok(Attempt { outcome, ending, target: None, features })
}

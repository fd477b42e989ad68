//! Keeping a judge and its solver on one processor while they take very quick turns.
//!
//! Only one of the two can work at a time, yet the kernel spreads them over idle processors, and
//! waking one then costs several times the turn itself. A solver that thinks is never pinned for
//! long: the first slow stretch releases both. Only its main thread is pinned; a thread or process
//! that starts meanwhile inherits the one processor, and is given the others back.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::sample;
use super::sys::{Affinity, Alarm, Pid, THIS_THREAD};

/// A stretch is quick if this many turns take less than `QUICK_STRETCH`.
const STRETCH_TURNS: u32 = 32;
const QUICK_STRETCH: Duration = Duration::from_millis(3);
/// The longest that a pinned judge waits for an answer without looking at anything else.
const PATIENCE: Duration = Duration::from_millis(5);

/// The processors that games have taken, so that no two share one.
static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// Watches the pace of one game. Drop it before the solver is reaped, while its id is its own.
pub struct Pinning {
    solver: Pid,
    stretch_began: Instant,
    turns: u32,
    pinned: Option<Pin>,
    /// The one processor that the solver's offspring may have inherited, and the set that they should have.
    inherited: Option<(Affinity, Affinity)>,
    offspring_checked: Instant,
}

struct Pin {
    processor: usize,
    /// Where the judge and the solver were allowed to run before.
    judge: Affinity,
    solver: Affinity,
    alarm: Option<Alarm>,
}

impl Pinning {
    pub fn new(solver: Pid) -> Self {
        let now = Instant::now();
        Self {
            solver,
            stretch_began: now,
            turns: 0,
            pinned: None,
            inherited: None,
            offspring_checked: now,
        }
    }

    /// While the two are pinned, the alarm that lets the judge wait in a plain `read`.
    pub(super) fn alarm(&self) -> Option<&Alarm> {
        self.pinned.as_ref()?.alarm.as_ref()
    }

    pub fn count_turn(&mut self) {
        self.turns += 1;
        if self.turns == STRETCH_TURNS {
            if self.stretch_began.elapsed() >= QUICK_STRETCH {
                self.release();
            } else if self.pinned.is_none() {
                self.pinned = self.pin();
            }
            self.turns = 0;
            self.stretch_began = Instant::now();
            self.check_offspring();
        }
    }

    /// Call now and then, so that a solver that has begun to think gets every processor back.
    pub(super) fn check_pace(&mut self) {
        if self.stretch_began.elapsed() >= QUICK_STRETCH {
            self.release();
        }
        self.check_offspring();
    }

    /// Also runs once after a release, for a thread that was only half made then.
    fn check_offspring(&mut self) {
        if self.inherited.is_some() && self.offspring_checked.elapsed() >= PATIENCE {
            self.free_offspring();
            self.inherited.take_if(|_| self.pinned.is_none());
        }
    }

    fn free_offspring(&mut self) {
        let Some((only_here, all)) = self.inherited else { return };
        for thread in sample::family_threads(self.solver) {
            if thread != self.solver && Affinity::of(thread) == Some(only_here) {
                all.apply(thread);
            }
        }
        self.offspring_checked = Instant::now();
    }

    fn release(&mut self) {
        if let Some(Pin { processor, judge, solver, .. }) = self.pinned.take() {
            judge.apply(THIS_THREAD);
            solver.apply(self.solver);
            self.free_offspring();
            TAKEN.lock().unwrap_or_else(PoisonError::into_inner).remove(&processor);
        }
    }

    fn pin(&mut self) -> Option<Pin> {
        let (judge, solver) = (Affinity::of(THIS_THREAD)?, Affinity::of(self.solver)?);
        let (processor, only_here) = solver.narrowed_to_here()?;
        TAKEN.lock().unwrap_or_else(PoisonError::into_inner).insert(processor).then(|| {
            only_here.apply(THIS_THREAD);
            only_here.apply(self.solver);
            self.inherited = Some((only_here, solver));
            Pin { processor, judge, solver, alarm: Alarm::every(PATIENCE) }
        })
    }
}

impl Drop for Pinning {
    fn drop(&mut self) {
        self.release();
    }
}

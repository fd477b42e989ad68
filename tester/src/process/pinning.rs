//! Keeping a judge and its solver on one processor while they take very quick turns.
//!
//! Only one of the two can work at a time, yet the kernel spreads them over idle processors, and
//! waking one then costs several times the turn itself. A solver that thinks is never pinned for
//! long: the first slow stretch releases both.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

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
        Self { solver, stretch_began: Instant::now(), turns: 0, pinned: None }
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
            (self.turns, self.stretch_began) = (0, Instant::now());
        }
    }

    /// Call now and then, so that a solver that has begun to think gets every processor back.
    pub(super) fn check_pace(&mut self) {
        if self.stretch_began.elapsed() >= QUICK_STRETCH {
            self.release();
        }
    }

    fn release(&mut self) {
        if let Some(Pin { processor, judge, solver, .. }) = self.pinned.take() {
            judge.apply(THIS_THREAD);
            solver.apply(self.solver);
            TAKEN.lock().unwrap_or_else(PoisonError::into_inner).remove(&processor);
        }
    }

    fn pin(&self) -> Option<Pin> {
        let (judge, solver) = (Affinity::of(THIS_THREAD)?, Affinity::of(self.solver)?);
        let (processor, only_here) = solver.narrowed_to_here()?;
        TAKEN.lock().unwrap_or_else(PoisonError::into_inner).insert(processor).then(|| {
            only_here.apply(THIS_THREAD);
            only_here.apply(self.solver);
            Pin { processor, judge, solver, alarm: Alarm::every(PATIENCE) }
        })
    }
}

impl Drop for Pinning {
    fn drop(&mut self) {
        self.release();
    }
}

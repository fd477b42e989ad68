//! How far a tester's cases have got, and so how much of the machine it asks for.

use std::time::{Duration, Instant};

/// A batch of no more cases is a `try` or a check, and waits for no other.
const TINY: usize = 3;
/// If no thread has come for a case in this time, whoever takes the results is held up.
const STUCK: Duration = Duration::from_secs(1);

pub struct Demand {
    pub jobs: usize,
    /// What a case is taken to last, until one has ended.
    guess: Duration,
    /// The cases of this batch that have not begun.
    left: std::ops::Range<usize>,
    /// How many of those may go before other testers' work.
    urgent: usize,
    pub running: usize,
    /// Threads that wait for a slot.
    pub waiting: usize,
    /// Those of them that have a case to play again.
    pub repeating: usize,
    last_turn: Instant,
    /// Over all batches.
    pub done: u32,
    spent: Duration,
}

impl Demand {
    pub fn new(jobs: usize, guess: Duration) -> Self {
        Self {
            jobs,
            guess,
            left: 0..0,
            urgent: 0,
            running: 0,
            waiting: 0,
            repeating: 0,
            last_turn: Instant::now(),
            done: 0,
            spent: Duration::ZERO,
        }
    }

    /// Only a case can tell a short run from a long one, so the first does not wait in line.
    pub fn begin(&mut self, cases: usize) {
        self.left = 0..cases;
        self.urgent = if cases <= TINY { cases } else { usize::from(self.done == 0) };
        self.last_turn = Instant::now();
    }

    pub fn has_cases_left(&self) -> bool {
        !self.left.is_empty()
    }

    /// Returns the case's place in its batch.
    pub fn start_case(&mut self) -> Option<usize> {
        let case = self.left.next()?;
        self.urgent = self.urgent.saturating_sub(1);
        self.running += 1;
        Some(case)
    }

    pub fn end_case(&mut self, took: Duration) {
        self.running -= 1;
        self.done = self.done.saturating_add(1);
        self.spent += took;
        self.last_turn = Instant::now();
    }

    /// How many slots it could keep busy.
    pub fn wants(&self) -> usize {
        if self.waiting == 0 && self.last_turn.elapsed() > STUCK {
            return self.running;
        }
        self.jobs.min(self.unfinished())
    }

    /// How many of those it gets first.
    pub fn urgent(&self) -> usize {
        if self.urgent == 0 { 0 } else { self.wants().min(self.urgent + self.running) }
    }

    /// How long all its cases so far would take alone.
    pub fn seconds(&self) -> f64 {
        let each = self.spent.checked_div(self.done).unwrap_or(self.guess).as_secs_f64();
        (self.spent.as_secs_f64() + each * self.unfinished() as f64) / self.jobs as f64
    }

    fn unfinished(&self) -> usize {
        self.left.len() + self.running + self.repeating
    }
}

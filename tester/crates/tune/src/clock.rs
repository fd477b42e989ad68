//! The time that a study has taken, and the runs that its budget has room for.

use std::time::Instant;

/// The most of a budget that the defaults, and the confirmation, may take.
const DEFAULTS_SHARE: f64 = 0.15;
const CONFIRMATION_SHARE: f64 = 0.25;

/// All times are in seconds since the study began, less those when it was not running.
pub struct Clock {
    budget: Option<f64>,
    earlier: f64,
    started: Instant,
    /// When the first batch began, and the runs since.
    first_batch: Option<Instant>,
    runs: usize,
    /// The time for a run, until one has been timed.
    guess: f64,
}

impl Clock {
    /// This command `started` after the study had taken `earlier` seconds.
    pub fn new(budget: Option<f64>, earlier: f64, started: Instant, guess: f64) -> Self {
        Self { budget, earlier, started, first_batch: None, runs: 0, guess }
    }

    pub fn spent(&self) -> f64 {
        self.earlier + self.started.elapsed().as_secs_f64()
    }

    pub fn start_batch(&mut self) {
        self.first_batch.get_or_insert_with(Instant::now);
    }

    pub fn count_run(&mut self) {
        self.runs += 1;
    }

    /// The wall time for each run, with its share of builds, queues and the model.
    fn pace(&self) -> f64 {
        match self.first_batch {
            Some(start) if self.runs > 0 => start.elapsed().as_secs_f64() / self.runs as f64,
            _ => self.guess,
        }
    }

    pub fn end(&self) -> f64 {
        self.budget.unwrap_or(f64::INFINITY)
    }

    /// When the defaults must stop, so that the search has time too.
    pub fn end_of_defaults(&self) -> f64 {
        self.spent() + DEFAULTS_SHARE * (self.end() - self.spent())
    }

    /// When the search must stop to leave time for a confirmation of `runs`. Unless the user
    /// asked for that many, it gets a share of the budget at most.
    pub fn end_of_search(&self, runs: u64, is_fixed: bool) -> f64 {
        let needed = runs as f64 * self.pace();
        self.end() - if is_fixed { needed } else { needed.min(CONFIRMATION_SHARE * self.end()) }
    }

    pub fn runs_until(&self, end: f64) -> usize {
        ((end - self.spent()) / self.pace()) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_confirmation_is_kept_out_of_the_search() {
        let clock = |budget| Clock::new(budget, 200_000.0, Instant::now(), 1000.0);
        let search = |budget, runs, is_fixed| {
            let clock = clock(budget);
            clock.runs_until(clock.end_of_search(runs, is_fixed))
        };
        assert_eq!(search(Some(1_000_500.0), 100, false), 700);
        assert_eq!(search(Some(1_000_500.0), 600, false), 550);
        assert_eq!(search(Some(1_000_500.0), 600, true), 200);
        assert_eq!(search(Some(100.0), 600, true), 0);
        assert_eq!(search(None, 600, false), usize::MAX);
    }
}

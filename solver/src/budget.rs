//! How long the solver may think and play.

use std::time::{Duration, Instant};

/// The share of the time limit after which the search must be over.
const SEARCH_SHARE: f64 = 0.55;
/// The share after which the rooms stop thinking.
const HURRY_SHARE: f64 = 0.78;
/// The share after which the solver stops planting, so that the judge can finish alone.
const GAME_SHARE: f64 = 0.85;

/// An amount of work, and perhaps a clock that cuts it short.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    iterations: u64,
    clock: Option<(Instant, Duration)>,
}

impl Budget {
    /// `iterations` annealing moves for each cell of the forest, however long they take.
    /// The same budget gives the same game on every run.
    pub fn fixed(iterations: u64) -> Budget {
        Budget { iterations, clock: None }
    }

    /// As [`Budget::fixed`], but the whole game ends within `limit` from now.
    pub fn timed(iterations: u64, limit: Duration) -> Budget {
        Budget { iterations, clock: Some((Instant::now(), limit)) }
    }

    /// The annealing moves for each cell of the forest.
    pub(crate) fn iterations(&self) -> u64 {
        self.iterations
    }

    /// The share of the search's time that has gone; always 0 with no clock.
    pub(crate) fn search_time_used(&self) -> f64 {
        self.time_used() / SEARCH_SHARE
    }

    /// Whether the search must end.
    pub(crate) fn is_search_time_up(&self) -> bool {
        self.search_time_used() >= 1.0
    }

    /// Whether the rooms should stop thinking.
    pub(crate) fn is_time_to_hurry(&self) -> bool {
        self.time_used() >= HURRY_SHARE
    }

    /// Whether it is time to stop planting.
    pub(crate) fn is_game_time_up(&self) -> bool {
        self.time_used() >= GAME_SHARE
    }

    fn time_used(&self) -> f64 {
        self.clock.map_or(0.0, |(start, limit)| start.elapsed().div_duration_f64(limit))
    }
}

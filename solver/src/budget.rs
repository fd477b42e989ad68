//! How long the solver may think and play.
//!
//! Work is counted in annealing moves, and other work by the moves that it takes as long as.

use std::time::{Duration, Instant};

/// The work of a whole game that is given no number of iterations.
const DEFAULT_WORK: f64 = 1e6;
/// The share of the work that goes to the rooms, for each cell of the forest's side. A small room
/// is soon thought through, so a small forest spends more on its layout.
const ROOMS_SHARE: f64 = 1.0 / 70.0;
/// The search's share where it has to weigh risks too.
const LONG_SEARCH_SHARE: f64 = 0.72;

/// The share of the time limit that the search and the rooms divide between them.
const PACE_SHARE: f64 = 0.76;
/// The share after which the rooms stop thinking.
const HURRY_SHARE: f64 = 0.82;
/// The share after which the solver stops planting, so that the judge can finish alone.
const GAME_SHARE: f64 = 0.85;

/// An amount of work, and perhaps a clock that cuts it short.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The work of the search for a layout.
    moves: f64,
    /// The search's share of all the work, and of the time for it.
    search_share: f64,
    clock: Option<(Instant, Duration)>,
}

impl Budget {
    /// `iterations` annealing moves for each cell of a forest of side `n`, however long they take.
    /// The same budget gives the same game on every run.
    pub fn fixed(n: usize, iterations: u64) -> Budget {
        let moves = iterations as f64 * (n * n) as f64;
        Budget { moves, search_share: search_share(n), clock: None }
    }

    /// The default work, but the whole game ends within `limit` from now.
    pub fn timed(n: usize, limit: Duration) -> Budget {
        let search_share = search_share(n);
        let clock = Some((Instant::now(), limit));
        Budget { moves: search_share * DEFAULT_WORK, search_share, clock }
    }

    /// Gives the search more of the time, at the rooms' cost.
    pub(crate) fn prolong_search(&mut self) {
        self.search_share = self.search_share.max(LONG_SEARCH_SHARE);
    }

    /// The work of the search for a layout.
    pub(crate) fn moves(&self) -> f64 {
        self.moves
    }

    /// The work of the rooms, through a whole game.
    pub(crate) fn room_work(&self) -> f64 {
        self.moves / self.search_share - self.moves
    }

    /// The share of the search's time that has gone; always 0 with no clock.
    pub(crate) fn search_time_used(&self) -> f64 {
        self.time_used() / (self.search_share * PACE_SHARE)
    }

    /// Whether the search must end.
    pub(crate) fn is_search_time_up(&self) -> bool {
        self.search_time_used() >= 1.0
    }

    /// The seconds in which the rest of the game should be played, if there is a clock.
    pub(crate) fn seconds_left(&self) -> Option<f64> {
        self.clock.map(|(_, limit)| (PACE_SHARE - self.time_used()) * limit.as_secs_f64())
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

/// The search's share of the work in a forest of side `n`.
fn search_share(n: usize) -> f64 {
    1.0 - ROOMS_SHARE * n as f64
}

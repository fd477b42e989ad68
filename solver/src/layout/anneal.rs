//! Simulated annealing of several corridors, dropping the worst as the temperature falls.

use treant_tools::Cell;

use super::corridor::{Corridor, NEVER, TICK};
use super::moves::{Change, Prices};
use super::pockets::Audit;
use super::risk;
use super::room_shape::RoomShape;
use crate::budget::Budget;
use crate::carving::tip;
use crate::rng::Rng;

/// The moves between two looks at the clock.
const BATCH: u64 = 1000;
/// One move in this many regrows a tail.
const REGROW_ODDS: usize = 20;
/// The share of the moves after which only one corridor is left.
const RACE_SHARE: f64 = 0.7;
/// Growing changes which ways are short cuts, so after this share any risk is measured again.
const RISK_SHARE: f64 = 0.1;
const RISK_GAMES: usize = 48;
/// The clock has no say for this share of the time, so a run that keeps pace never depends on it.
const GRACE: f64 = 0.3;
/// Roughly how often a hidden cell makes a pocket.
const POCKET_ODDS: f64 = 0.7;

/// The best corridor that annealing `corridors` gives within `budget`.
pub fn race<'a>(
    mut corridors: Vec<Corridor<'a>>,
    budget: &Budget,
    rng: &mut Rng,
) -> Option<Corridor<'a>> {
    let site = corridors.first()?.site;
    let (tuning, starts) = (site.tuning, corridors.len() as f64);
    let moves = budget.moves() as u64;
    let mut annealer = Annealer::default();
    let mut done = 0;
    let mut is_risk_stale = corridors.iter().any(|corridor| !corridor.is_safe);
    let time_before = budget.search_time_used().min(0.99);
    while done < moves {
        let time = (budget.search_time_used() - time_before) / (1.0 - time_before);
        let progress = (done as f64 / moves as f64).max((time - GRACE) / (1.0 - GRACE));
        if progress >= 1.0 {
            break;
        }
        if progress >= RISK_SHARE && std::mem::take(&mut is_risk_stale) {
            risk::measure(&mut corridors, 0, RISK_GAMES, rng);
        }
        corridors.sort_by(|first, second| second.score().total_cmp(&first.score()));
        corridors.truncate(starts.powf(1.0 - progress / RACE_SHARE).ceil().max(1.0) as usize);
        let temperature = tuning.hot + (tuning.cold - tuning.hot) * progress;
        for corridor in &mut corridors {
            annealer.run(corridor, temperature, rng);
            done += BATCH;
        }
    }
    corridors.into_iter().max_by(|first, second| first.score().total_cmp(&second.score()))
}

/// Buffers that every move reuses.
#[derive(Default)]
struct Annealer {
    change: Change,
    closed: Vec<Cell>,
    /// The cells that the change opens or closes.
    flipped: Vec<Cell>,
    audit: Audit,
}

impl Annealer {
    /// Tries one batch of moves. `temperature` is in cells of length.
    fn run(&mut self, corridor: &mut Corridor<'_>, temperature: f64, rng: &mut Rng) {
        self.audit.everywhere(corridor);
        self.audit.post(&mut corridor.pockets);
        let (tuning, figures) = (corridor.site.tuning, corridor.figures());
        let length_price = tuning.length_weight / figures.trip();
        let mut score = figures.score(tuning);
        let room_cell = [0, 1].map(|room| {
            let mut larger = figures;
            larger.rooms[room] += 1.0;
            ((larger.score(tuning) - score) / length_price) as f32
        });
        let pocket_price = tuning.pocket_worth / figures.trips() / length_price;
        let hidden_cell = (POCKET_ODDS * pocket_price) as f32;
        let prices = Prices { room_cell, hidden_cell, temperature: temperature as f32 };
        for _ in 0..BATCH {
            let proposal = match rng.below(REGROW_ODDS) {
                0 => self.change.regrow(corridor, rng),
                _ => self.change.reroute(corridor, &prices, rng),
            };
            if proposal.is_some() {
                let threshold = score + temperature * length_price * rng.unit().ln();
                score = self.try_change(corridor, threshold).unwrap_or(score);
            }
        }
    }

    /// Makes the change, and returns the new score, if that reaches `threshold`.
    fn try_change(&mut self, corridor: &mut Corridor<'_>, threshold: f64) -> Option<f64> {
        let Change { arm, ref stretch, ref cells } = self.change;
        let path = &corridor.arms[arm];
        let is_tail = stretch.end == path.len();
        let door =
            if is_tail { *cells.last().unwrap_or(&path[stretch.start - 1]) } else { tip(path) };
        let mut figures = corridor.figures();
        figures.length = figures.length + cells.len() - stretch.len();

        self.closed.clear();
        self.closed.extend(&path[stretch.clone()]);
        self.flipped.clear();
        self.flipped.extend(cells.iter().filter(|&&cell| !corridor.open[arm].contains(cell)));
        let first_stamp = (stretch.start as u16 - 1) * TICK + 1;
        swap_cells(corridor, arm, &self.closed, cells, (first_stamp, 1));
        self.flipped.extend(self.closed.iter().filter(|&&cell| !corridor.open[arm].contains(cell)));

        let old_room = corridor.rooms[arm];
        let mut is_closed = true;
        if is_tail || self.flipped.iter().any(|&cell| old_room.is_within_two_of(cell)) {
            let open = &corridor.open;
            match RoomShape::survey(corridor.site, door, &open[arm], &open[1 - arm]) {
                Some(room) => corridor.rooms[arm] = room,
                None => is_closed = false,
            }
        }
        if is_closed {
            figures.rooms[arm] = corridor.rooms[arm].size;
            figures.pockets += self.audit.around(corridor, &self.flipped);
            let score = figures.score(corridor.site.tuning);
            if score >= threshold {
                self.audit.post(&mut corridor.pockets);
                corridor.arms[arm].splice(stretch.clone(), cells.iter().copied());
                corridor.restamp(arm, stretch.start);
                return Some(score);
            }
        }
        corridor.rooms[arm] = old_room;
        swap_cells(corridor, arm, cells, &self.closed, (stretch.start as u16 * TICK, TICK));
        None
    }
}

/// Closes `old` and opens `new`, stamping it from a first time in even steps.
#[inline]
fn swap_cells(
    corridor: &mut Corridor<'_>,
    arm: usize,
    old: &[Cell],
    new: &[Cell],
    (first, step): (u16, u16),
) {
    for &cell in old {
        corridor.carving.close(cell);
        corridor.open[arm].remove(cell);
        corridor.stamps[cell][arm] = NEVER;
    }
    for (position, &cell) in new.iter().enumerate() {
        corridor.carving.open(cell);
        corridor.open[arm].insert(cell);
        corridor.stamps[cell][arm] = first + step * position as u16;
    }
}

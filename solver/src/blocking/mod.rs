//! The plain strategy: a dead end in the open forest, and a treant in the way of every ray.

mod hiding;

use std::cmp::Reverse;

use treant_tools::{Board, Cell, Dir, Forest};

use crate::budget::Budget;
use crate::carving::tip;
use crate::dead_end::{DeadEnd, PLAIN, Search, TOLERANCES};
use crate::rng::Rng;
use crate::sight::ray;

/// The dead ends tried at each tolerance, unless enough turn up sooner.
const ATTEMPTS: usize = 3000;
const ENOUGH: usize = 60;
/// A dead end with no more lures than this needs no trial.
const NEARLY_SAFE: usize = 2;
/// The dead ends of each worse tolerance that go to trial.
const RIVALS: usize = 3;
/// The share of the search's time after which the rest is left for the trial.
const TIME_SHARE: f64 = 0.85;

/// The state of the plain strategy during a game.
#[derive(Clone)]
pub struct Blocker {
    flower: Cell,
    /// The treants of the first turn.
    walls: Board,
    /// The cells that can be walked to.
    floor: Board,
    /// The cells that must stay open.
    reserved: Board,
    visited: Board,
    has_dead_end: bool,
}

impl Blocker {
    /// The safest dead ends, those that cost the fewest cells first. There is just one if it is
    /// nearly safe and cheap; otherwise there are a few of each kind, for simulation to choose from.
    pub fn candidates(forest: &Forest, budget: &Budget, rng: &mut Rng) -> Vec<Blocker> {
        let search = Search::new(forest);
        // A dead end near the entrance can wall off the rest of the forest.
        let is_roomy =
            |(_, blocker): &(usize, Blocker)| 2 * blocker.floor.len() > forest.floor().len();
        let mut candidates = Vec::new();
        for &tolerance in TOLERANCES.iter().chain(&[PLAIN]) {
            let mut found: Vec<(usize, Blocker)> = (0..ATTEMPTS)
                .take_while(|_| tolerance == PLAIN || budget.search_time_used() < TIME_SHARE)
                .filter_map(|_| search.attempt(tolerance, rng))
                .filter_map(|dead_end| Some((dead_end.lures, Blocker::around(forest, &dead_end)?)))
                .take(ENOUGH)
                .collect();
            found.sort_by_key(|(lures, blocker)| (*lures, Reverse(blocker.open_cells())));
            let is_settled = tolerance <= NEARLY_SAFE && found.first().is_some_and(is_roomy);
            let kept = if is_settled { 1 } else { RIVALS };
            candidates.extend(found.into_iter().take(kept).map(|(_, blocker)| blocker));
            if is_settled {
                return candidates;
            }
        }
        candidates.push(Blocker::without_dead_end(forest));
        candidates
    }

    /// Hides the flower turn by turn instead.
    fn without_dead_end(forest: &Forest) -> Blocker {
        Blocker {
            flower: forest.flower,
            walls: Board::EMPTY,
            floor: forest.floor().flood(forest.entrance()),
            reserved: [forest.flower, forest.entrance()].iter().copied().collect(),
            visited: Board::EMPTY,
            has_dead_end: false,
        }
    }

    /// Walls `dead_end` in, except at its mouth, if the entrance then still reaches the flower.
    fn around(forest: &Forest, dead_end: &DeadEnd) -> Option<Blocker> {
        let mut walls = (dead_end.floor.grown() & forest.floor()) - dead_end.floor;
        let mouth = tip(&dead_end.approach);
        for way_in in mouth.neighbours() {
            let is_open = |cell: &&Cell| dead_end.floor.contains(**cell);
            if walls.contains(way_in) && way_in.neighbours().iter().filter(is_open).count() == 1 {
                walls.remove(way_in);
            }
        }
        walls |= dead_end.sealed;
        walls.remove(forest.entrance());
        let floor = (forest.floor() - walls).flood(forest.entrance());
        floor.contains(forest.flower).then_some(Blocker {
            flower: forest.flower,
            walls,
            floor,
            reserved: dead_end.floor,
            visited: Board::EMPTY,
            has_dead_end: true,
        })
    }

    fn open_cells(&self) -> usize {
        (self.floor - self.reserved).len()
    }

    /// The treants of the first turn.
    pub fn walls(&self) -> &Board {
        &self.walls
    }

    /// Appends this turn's treants to `plant`.
    pub fn turn(&mut self, adventurer: Cell, revealed: &Board, plant: &mut Vec<Cell>) {
        if self.visited.contains(adventurer) {
            return;
        }
        self.visited.insert(adventurer);
        self.reserved |= *revealed;
        if !self.has_dead_end {
            self.hide_flower(adventurer, plant);
        }
        // With the flower in the open, a tree right next to the adventurer steers them towards it.
        let skipped = usize::from(!self.has_dead_end);
        for dir in Dir::ALL {
            let cells = ray(&self.floor, adventurer, dir).skip(skipped).collect();
            self.plant_first(cells, 0, plant);
        }
    }

    /// Whether nothing is left to plant on.
    pub fn is_spent(&self) -> bool {
        (self.floor - self.reserved).is_empty()
    }

    /// Plants on the first of `cells` that cuts off at most `loss` other cells, and not the flower.
    fn plant_first(&mut self, cells: Vec<Cell>, loss: usize, plant: &mut Vec<Cell>) {
        for cell in cells {
            if self.reserved.contains(cell) || !self.floor.contains(cell) {
                continue;
            }
            let mut rest = self.floor;
            rest.remove(cell);
            let reachable = rest.flood(self.flower);
            if (self.visited - reachable).is_empty() && (rest - reachable).len() <= loss {
                self.floor = reachable;
                plant.push(cell);
                return;
            }
        }
    }
}

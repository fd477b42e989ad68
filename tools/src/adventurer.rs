//! What the adventurer knows, wants and does.

use crate::board::Board;
use crate::case::Case;
use crate::fault::Fault;
use crate::grid::{Cell, Dir};
use crate::search::{ForestLanes, Router};

/// The adventurer of one [`Game`](crate::Game).
///
/// Trees are only ever added to the tentative map, so a route stays the first of the shortest
/// until a tree turns up on it. Most turns therefore need no search.
#[derive(Clone)]
pub struct Adventurer<'a> {
    position: Cell,
    flower: Cell,
    inside: Board,
    revealed: Board,
    last_seen: Vec<Cell>,
    /// Nothing new can be seen from a cell that has been looked from before.
    looked_from: Board,
    /// The tentative map's empty cells, less those found to be out of reach for good.
    open: ForestLanes,
    queue: &'a [Cell],
    taken: usize,
    destination: Option<Cell>,
    route: Vec<Cell>,
    walked: usize,
    on_route: Board,
    route_blocked: bool,
    router: Router,
}

impl<'a> Adventurer<'a> {
    pub(crate) fn new(case: &'a Case) -> Self {
        let (entrance, inside) = (case.forest.entrance(), case.forest.inside());
        Adventurer {
            position: entrance,
            flower: case.forest.flower,
            inside,
            revealed: std::iter::once(entrance).collect(),
            last_seen: vec![entrance],
            looked_from: Board::EMPTY,
            open: ForestLanes::of(&inside),
            queue: &case.queue,
            taken: 0,
            destination: None,
            route: Vec::new(),
            walked: 0,
            on_route: Board::EMPTY,
            route_blocked: false,
            router: Router::default(),
        }
    }

    /// Where the adventurer stands.
    pub fn position(&self) -> Cell {
        self.position
    }

    /// Every cell seen so far.
    pub fn revealed(&self) -> &Board {
        &self.revealed
    }

    /// The cells revealed last turn, in the order seen; before the first turn, the entrance.
    pub fn last_seen(&self) -> &[Cell] {
        &self.last_seen
    }

    /// The cell that last turn's step was aimed at.
    pub fn destination(&self) -> Option<Cell> {
        self.destination
    }

    /// The rest of the way to the destination on the tentative map, without the present cell.
    pub fn route(&self) -> &[Cell] {
        &self.route[self.walked..]
    }

    /// How many entries have been taken off the queue, skipped ones included.
    pub fn queue_taken(&self) -> usize {
        self.taken
    }

    /// Looks round among `trees`, settles on a destination and takes one step.
    #[inline]
    pub(crate) fn take_turn(&mut self, trees: &Board) -> Result<(), Fault> {
        self.last_seen.clear();
        let is_new_ground = !self.looked_from.contains(self.position);
        if is_new_ground {
            self.look(trees);
        }
        // A flower that is seen but out of reach displaces the destination anew each turn.
        if is_new_ground || self.revealed.contains(self.flower) {
            self.choose_destination()?;
        }
        self.position = self.route[self.walked];
        self.walked += 1;
        Ok(())
    }

    fn look(&mut self, trees: &Board) {
        self.looked_from.insert(self.position);
        for &dir in &Dir::ALL {
            let mut cell = self.position.step(dir);
            while self.inside.contains(cell) {
                let is_tree = trees.contains(cell);
                if !self.revealed.contains(cell) {
                    self.revealed.insert(cell);
                    self.last_seen.push(cell);
                    if is_tree {
                        self.open.remove(cell);
                        self.route_blocked |= self.on_route.contains(cell);
                    }
                }
                if is_tree {
                    break;
                }
                cell = cell.step(dir);
            }
        }
    }

    fn choose_destination(&mut self) -> Result<(), Fault> {
        let wanted = if self.revealed.contains(self.flower) {
            Some(self.flower)
        } else {
            self.destination.filter(|&cell| !self.revealed.contains(cell))
        };
        if let Some(cell) = wanted {
            if (wanted == self.destination && !self.route_blocked) || self.head_for(cell) {
                return Ok(());
            }
        }
        while let Some(&cell) = self.queue.get(self.taken) {
            self.taken += 1;
            if !self.revealed.contains(cell) && self.head_for(cell) {
                return Ok(());
            }
        }
        Err(Fault::CutOff)
    }

    /// Makes `goal` the destination, if the tentative map has a way there.
    fn head_for(&mut self, goal: Cell) -> bool {
        self.destination = None;
        self.route.clear();
        self.walked = 0;
        if !self.open.contains(goal) {
            return false;
        }
        if let Err(enclosed) = self.router.find(&self.open, self.position, goal, &mut self.route) {
            self.open = self.open.without(enclosed);
            return false;
        }
        self.destination = Some(goal);
        self.on_route = self.route.iter().copied().collect();
        self.route_blocked = false;
        true
    }
}

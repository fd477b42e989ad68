//! The routes that the adventurer would take from one cell to every other.

use treant_tools::grid::STRIDE;
use treant_tools::{Board, Cell, CellMap, Dir};

/// A cell, and the last step of the route to it.
#[derive(Clone, Copy, Default)]
pub struct Stop {
    /// Where the route ends.
    pub cell: Cell,
    /// The rank of the stop before this one; 0 for the start.
    pub previous: u16,
}

/// Ranks run from 1, the start, outwards. Rank 0 stands for every cell that no route reaches.
const START: usize = 1;
/// A power of two above the cells of any forest, so that a remainder replaces the bounds check.
pub const RANKS: usize = 2048;

/// A breadth-first tree. It tries directions in the adventurer's order, so of the shortest routes
/// to a cell it holds the one that he walks.
#[derive(Clone)]
pub struct Routes {
    stops: [Stop; RANKS],
    end: usize,
    ranks: CellMap<u16>,
}

impl Default for Routes {
    fn default() -> Routes {
        Routes { stops: [Stop::default(); RANKS], end: START, ranks: CellMap::filled(0) }
    }
}

impl Routes {
    /// Replaces the routes with those from `start` over `passable`.
    pub fn search(&mut self, start: Cell, mut passable: Board) {
        for stop in &self.stops[START..self.end] {
            self.ranks[stop.cell] = 0;
        }
        passable.remove(start);
        self.stops[START] = Stop { cell: start, previous: 0 };
        let (mut rank, mut end) = (START, START + 1);
        while rank < end {
            let cell = self.stops[rank % RANKS].cell;
            self.ranks[cell] = rank as u16;
            let (row, bit) = (cell.index() / STRIDE, cell.index() % STRIDE);
            let rows = &mut passable.words[row - 1..row + 2];
            let fresh = [rows[0] >> bit, rows[2] >> bit, rows[1] << 1 >> bit, rows[1] >> 1 >> bit];
            rows[0] &= !(1 << bit);
            rows[1] &= !(0b101 << (bit - 1));
            rows[2] &= !(1 << bit);
            // Always writing, and keeping only fresh cells, avoids a branch that nothing predicts.
            for (&next, &is_fresh) in cell.neighbours().iter().zip(&fresh) {
                self.stops[end % RANKS] = Stop { cell: next, previous: rank as u16 };
                end += (is_fresh & 1) as usize;
            }
            rank += 1;
        }
        self.end = end;
    }

    /// The stops by rank, after a placeholder for rank 0.
    pub fn stops(&self) -> &[Stop] {
        &self.stops[..self.end]
    }

    /// The place of `cell` in [`Routes::stops`]; 0 if no route reaches it.
    #[inline]
    pub fn rank(&self, cell: Cell) -> usize {
        usize::from(self.ranks[cell]) % RANKS
    }

    /// The first step of each route, by rank. There is none for the start.
    pub fn first_steps(&self) -> Vec<Option<Dir>> {
        let mut steps = vec![None; self.end];
        let start = self.stops[START].cell;
        for (rank, stop) in self.stops().iter().enumerate().skip(START + 1) {
            steps[rank] = steps[usize::from(stop.previous)].or_else(|| direction(start, stop.cell));
        }
        steps
    }

    /// The step from `cell`, which a route reaches, to the stop before it.
    #[inline]
    pub fn way_back(&self, cell: Cell) -> Dir {
        let before = self.stops[usize::from(self.stops[self.rank(cell)].previous) % RANKS].cell;
        let is_sideways = before.index().abs_diff(cell.index()) == 1;
        Dir::ALL[2 * usize::from(is_sideways) + usize::from(before > cell)]
    }
}

/// The step that leads from one cell to the other, if they are neighbours.
pub fn direction(from: Cell, to: Cell) -> Option<Dir> {
    Dir::ALL.iter().copied().find(|&dir| from.step(dir) == to)
}

//! An 8 by 8 piece of the forest in one word, where every route can be tried in a few hundred
//! nanoseconds.

use treant_tools::grid::STRIDE;
use treant_tools::{Board, Cell};

use crate::rng::Rng;

/// The side of a window.
pub const SIDE: usize = 8;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Where a window lies. A set of its cells is a word, with a byte for each row.
#[derive(Clone, Copy)]
pub struct Window {
    /// The top left cell, which is in the forest.
    pub corner: Cell,
}

impl Window {
    /// The window's part of the set whose words `word` gives.
    #[inline]
    pub fn read(self, word: impl Fn(usize) -> u64) -> u64 {
        let (top, left) = (self.corner.index() / STRIDE, self.corner.index() % STRIDE);
        (0..SIDE).fold(0, |cells, row| cells | (word(top + row) >> left & 0xff) << (SIDE * row))
    }

    /// The window's part of `board`.
    #[inline]
    pub fn of(self, board: &Board) -> u64 {
        self.read(|row| board.words[row])
    }

    /// The set that holds only `cell`.
    #[inline]
    pub fn bit(self, cell: Cell) -> u64 {
        let offset = cell.index() - self.corner.index();
        1 << (offset / STRIDE * SIDE + offset % STRIDE)
    }

    /// The inverse of [`Window::bit`].
    #[inline]
    pub fn cell(self, bit: u64) -> Cell {
        let place = bit.trailing_zeros() as usize;
        Cell::from_index(self.corner.index() + place / SIDE * STRIDE + place % SIDE)
    }
}

/// `cells` with their neighbours.
#[inline]
pub fn grown(cells: u64) -> u64 {
    let sideways = (cells << 1 & !FIRST_COLUMN) | (cells & !FIRST_COLUMN) >> 1;
    cells | sideways | cells << SIDE | cells >> SIDE
}

/// Calls `found` with routes through `free`, from beside `from` to beside `to`, that never touch
/// themselves. It gives up after about `steps` steps, which it takes in a random order.
#[inline(always)]
pub fn routes(
    (from, to): (u64, u64),
    free: u64,
    steps: usize,
    rng: &mut Rng,
    mut found: impl FnMut(u64, &mut Rng),
) {
    let goal = grown(to);
    // Each entry is a route, its last cell, and the cells that it has not yet touched.
    let mut stack = [(0u64, 0u64, 0u64); 32];
    stack[0] = (0, from, free);
    let mut depth = 1;
    let mut turn = rng.bits();
    for _ in 0..steps {
        if depth == 0 || depth + 4 > stack.len() {
            return;
        }
        depth -= 1;
        let (route, last, free) = stack[depth];
        let around = grown(last);
        let (choices, rest) = (free & around, free & !around);
        let mut ends = choices & goal;
        while ends != 0 {
            found(route | (ends & ends.wrapping_neg()), rng);
            ends &= ends - 1;
        }
        if rest & goal == 0 {
            continue;
        }
        turn = turn.wrapping_mul(0x2c92_77b5).wrapping_add(1);
        let mut choices = (choices & !goal & grown(rest)).rotate_right(turn >> 26);
        while choices != 0 {
            let next = (choices & choices.wrapping_neg()).rotate_left(turn >> 26);
            choices &= choices - 1;
            stack[depth] = (route | next, next, rest);
            depth += 1;
        }
    }
}

//! Sets of cells as bitboards: one word for each row.

use std::fmt;
use std::iter::FromIterator;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

use crate::grid::{Cell, ROWS, STRIDE};

/// A set of cells. `a & b`, `a | b` and `a - b` are the set operations.
///
/// ```
/// use treant_tools::{Board, Cell};
/// let mut floor = Board::rectangle(1, 5);
/// floor.remove(Cell::new(0, 2));
/// assert_eq!(floor.flood(Cell::new(0, 0)).len(), 2);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    /// Cell (i, j) is bit `j + 1` of word `i + 1`.
    pub words: [u64; ROWS],
}

impl Board {
    /// No cells.
    pub const EMPTY: Board = Board { words: [0; ROWS] };

    /// Every cell of a grid of this size.
    pub fn rectangle(height: usize, width: usize) -> Board {
        let mut board = Board::EMPTY;
        board.words[1..=height].fill(((1 << width) - 1) << 1);
        board
    }

    /// Whether `cell` is in the set.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.words[cell.index() / STRIDE] >> (cell.index() % STRIDE) & 1 != 0
    }

    /// Adds `cell`.
    #[inline]
    pub fn insert(&mut self, cell: Cell) {
        self.words[cell.index() / STRIDE] |= 1 << (cell.index() % STRIDE);
    }

    /// Takes `cell` out.
    #[inline]
    pub fn remove(&mut self, cell: Cell) {
        self.words[cell.index() / STRIDE] &= !(1 << (cell.index() % STRIDE));
    }

    /// The number of cells.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.words.iter().enumerate().flat_map(|(row, &word)| {
            let mut left = word;
            std::iter::from_fn(move || {
                (left != 0).then(|| {
                    let bit = left.trailing_zeros() as usize;
                    left &= left - 1;
                    Cell::from_index(row * STRIDE + bit)
                })
            })
        })
    }

    /// The set with its neighbours to the left and right, and to the top and bottom.
    /// Only the grid's own rows are filled in.
    #[inline]
    pub fn grown(&self) -> Board {
        let mut grown = Board::EMPTY;
        for (out, rows) in grown.words[1..].iter_mut().zip(self.words.windows(3)) {
            *out = rows[0] | rows[1] | rows[1] << 1 | rows[1] >> 1 | rows[2];
        }
        grown
    }

    /// The cells of this set that can be walked to from `start`; none if it is not in the set.
    /// The set must not hold border cells.
    #[inline(always)]
    pub fn flood(&self, start: Cell) -> Board {
        let mut reached = Board::EMPTY;
        if !self.contains(start) {
            return reached;
        }
        reached.insert(start);
        let mut stale_rows = 1u64 << (start.index() / STRIDE);
        while stale_rows != 0 {
            let row = stale_rows.trailing_zeros() as usize;
            stale_rows &= stale_rows - 1;
            let runs = fill_runs(reached.words[row], self.words[row]);
            reached.words[row] = runs;
            for next in [row - 1, row + 1] {
                let gained = runs & self.words[next] & !reached.words[next];
                reached.words[next] |= gained;
                stale_rows |= u64::from(gained != 0) << next;
            }
        }
        reached
    }
}

/// The runs of set bits in `open` that hold a bit of `seeds`.
#[inline]
fn fill_runs(seeds: u64, open: u64) -> u64 {
    // A carry ripples through a run towards the high bits; the other way takes doubling shifts.
    let mut filled = seeds | (open & !open.wrapping_add(seeds));
    let mut passable = open;
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= passable & (filled >> shift);
        passable &= passable >> shift;
    }
    filled
}

impl Default for Board {
    fn default() -> Board {
        Board::EMPTY
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.cells()).finish()
    }
}

impl FromIterator<Cell> for Board {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Board {
        let mut board = Board::EMPTY;
        cells.into_iter().for_each(|cell| board.insert(cell));
        board
    }
}

macro_rules! set_operator {
    ($Op:ident $op:ident, $OpAssign:ident $op_assign:ident, $combine:expr) => {
        impl $OpAssign for Board {
            #[inline]
            fn $op_assign(&mut self, other: Board) {
                let combine: fn(u64, u64) -> u64 = $combine;
                for (word, &with) in self.words.iter_mut().zip(&other.words) {
                    *word = combine(*word, with);
                }
            }
        }

        impl $Op for Board {
            type Output = Board;

            #[inline]
            fn $op(mut self, other: Board) -> Board {
                self.$op_assign(other);
                self
            }
        }
    };
}

set_operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

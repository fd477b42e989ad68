//! Cells, directions and per-cell tables.

use std::fmt;
use std::ops::{Index, IndexMut};

/// The longest side of any grid here: the key maze's.
pub const MAX_SIDE: usize = 50;
/// Slots in a row: the bits of one word.
pub const STRIDE: usize = 64;
/// Rows that are stored: the grid's own, and a border above and below.
pub const ROWS: usize = MAX_SIDE + 2;

/// One of the four directions, in the order that the adventurer tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dir {
    /// Towards row 0.
    Up,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
    /// Away from column 0.
    Right,
}

impl Dir {
    /// Up, down, left, right.
    pub const ALL: [Dir; 4] = [Dir::Up, Dir::Down, Dir::Left, Dir::Right];

    /// What a step adds to [`Cell::index`].
    #[inline]
    pub const fn offset(self) -> i16 {
        [-(STRIDE as i16), STRIDE as i16, -1, 1][self as usize]
    }

    /// The way back.
    #[inline]
    pub const fn opposite(self) -> Dir {
        Dir::ALL[self as usize ^ 1]
    }

    /// Whether this is up or down.
    #[inline]
    pub const fn is_vertical(self) -> bool {
        (self as usize) < 2
    }

    /// The two directions at right angles to this one.
    #[inline]
    pub const fn sides(self) -> [Dir; 2] {
        if self.is_vertical() { [Dir::Left, Dir::Right] } else { [Dir::Up, Dir::Down] }
    }
}

/// A cell of a grid, or of the one-cell border round it, so a step never needs a range check.
///
/// ```
/// use treant_tools::{Cell, Dir};
/// assert_eq!(Cell::new(3, 4).step(Dir::Left), Cell::new(3, 3));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u16);

impl Cell {
    /// The cell in `row` and `col`, both below [`MAX_SIDE`].
    #[inline]
    pub const fn new(row: usize, col: usize) -> Cell {
        Cell(((row + 1) * STRIDE + col + 1) as u16)
    }

    /// The inverse of [`Cell::index`].
    #[inline]
    pub const fn from_index(index: usize) -> Cell {
        Cell(index as u16)
    }

    /// `(row + 1) * STRIDE + col + 1`.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The row. It is `usize::MAX` on the top border.
    #[inline]
    pub const fn row(self) -> usize {
        (self.index() / STRIDE).wrapping_sub(1)
    }

    /// The column. It is `usize::MAX` on the left border.
    #[inline]
    pub const fn col(self) -> usize {
        (self.index() % STRIDE).wrapping_sub(1)
    }

    /// The next cell in `dir`. Do not step outwards from the border.
    #[inline]
    pub const fn step(self, dir: Dir) -> Cell {
        Cell(self.0.wrapping_add_signed(dir.offset()))
    }

    /// The four adjacent cells, in the order of [`Dir::ALL`].
    #[inline]
    pub const fn neighbours(self) -> [Cell; 4] {
        [self.step(Dir::Up), self.step(Dir::Down), self.step(Dir::Left), self.step(Dir::Right)]
    }

    /// The Manhattan distance to `other`.
    #[inline]
    pub const fn manhattan(self, other: Cell) -> usize {
        (self.index() / STRIDE).abs_diff(other.index() / STRIDE)
            + (self.index() % STRIDE).abs_diff(other.index() % STRIDE)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.row() as isize, self.col() as isize)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A power of two, so that masking an index replaces the bounds check.
const SLOTS: usize = STRIDE * STRIDE;

/// A value for every cell, border included.
#[derive(Clone)]
pub struct CellMap<T>([T; SLOTS]);

impl<T: Copy> CellMap<T> {
    /// A table that holds `value` everywhere.
    pub fn filled(value: T) -> Self {
        CellMap([value; SLOTS])
    }

    /// Sets every entry to `value`.
    pub fn fill(&mut self, value: T) {
        self.0.fill(value);
    }
}

impl<T> Index<Cell> for CellMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, cell: Cell) -> &T {
        &self.0[cell.index() % SLOTS]
    }
}

impl<T> IndexMut<Cell> for CellMap<T> {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[cell.index() % SLOTS]
    }
}

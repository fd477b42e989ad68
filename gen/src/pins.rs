//! Choices that replace what a seed would draw.

use treant_tools::{Cell, MAX_N};

const MIN_N: usize = 20;

/// What to fix; `None` leaves it to the seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    /// The side of the forest, from 20 to 40.
    pub n: Option<usize>,
    /// The number of first trees.
    pub trees: Option<usize>,
    /// Where the flower stands.
    pub flower: Option<FlowerPlace>,
}

impl Pins {
    pub(crate) fn side(&self, drawn: usize) -> Result<usize, Impossible> {
        let n = self.n.unwrap_or(drawn);
        if (MIN_N..=MAX_N).contains(&n) { Ok(n) } else { Err(Impossible::Side(n)) }
    }
}

/// Where a flower stands. Each cell is of exactly one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "command", derive(clap::ValueEnum))]
pub enum FlowerPlace {
    /// One of the four corner cells
    Corner,
    /// The outermost ring, corners aside
    Edge,
    /// 1 to N/10 cells in from the outermost ring
    NearEdge,
    /// Further in than that
    Interior,
}

impl FlowerPlace {
    /// The kind of `cell` in a forest of side `n`.
    pub fn of(cell: Cell, n: usize) -> Self {
        let inset = |at: usize| at.min(n - 1 - at);
        match (inset(cell.row()), inset(cell.col())) {
            (0, 0) => Self::Corner,
            (0, _) | (_, 0) => Self::Edge,
            (down, across) if down.min(across) <= n / 10 => Self::NearEdge,
            _ => Self::Interior,
        }
    }
}

/// Why no case meets the pins.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Impossible {
    /// The side is outside the contest's range.
    #[error("N must be from {MIN_N} to {MAX_N}, not {0}")]
    Side(usize),
    /// More trees would split the forest.
    #[error(
        "{wanted} trees do not fit: with N = {n}, only {fitted} keep the empty cells connected"
    )]
    Trees {
        /// The number asked for.
        wanted: usize,
        /// The side of the forest.
        n: usize,
        /// The number that this seed's order had room for.
        fitted: usize,
    },
}

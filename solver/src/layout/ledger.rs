//! The running total of what a corridor's pockets are worth.

use treant_tools::CellMap;

/// The most cells in a pocket. A larger hollow is worth nothing, so the corridor grows into it.
pub const MAX_CELLS: usize = 16;

/// What the pockets are worth, in room cells.
#[derive(Clone)]
pub struct Ledger {
    pub worth: f64,
    /// Each pocket's worth, spread over its cells, so that a move need count only what it touches.
    pub shares: CellMap<f32>,
}

impl Default for Ledger {
    fn default() -> Ledger {
        Ledger { worth: 0.0, shares: CellMap::filled(0.0) }
    }
}

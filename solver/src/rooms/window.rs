//! The square of map round a cell, turned and mirrored so that the network learns each shape once.

use treant_tools::grid::STRIDE;
use treant_tools::{Board, Cell, Dir};

/// The side of the square.
pub const WINDOW: usize = 5;
/// The values of one row: a bit for each unseen cell, and above those a bit for each floor cell.
pub const PATTERNS: usize = 1 << (2 * WINDOW);

const ROW_MASK: usize = (1 << WINDOW) - 1;

/// For each orientation, row and set of cells in it: those cells' bits in the oriented square.
static PLACES: [[[u64; ROW_MASK + 1]; WINDOW]; 8] = {
    let mut places = [[[0; ROW_MASK + 1]; WINDOW]; 8];
    let mut index = 0;
    while index < 8 * WINDOW * (ROW_MASK + 1) {
        let (line, cells) = (index >> WINDOW, index & ROW_MASK);
        let (orientation, row) = (line / WINDOW, line % WINDOW);
        if cells != 0 {
            let col = cells.trailing_zeros() as usize;
            let (down, across) = if orientation & 4 == 0 { (row, col) } else { (col, row) };
            let down = if orientation & 2 == 0 { down } else { WINDOW - 1 - down };
            let across = if orientation & 1 == 0 { across } else { WINDOW - 1 - across };
            let others = places[orientation][row][cells & (cells - 1)];
            places[orientation][row][cells] = others | 1 << (2 * WINDOW * down + across);
        }
        index += 1;
    }
    places
};

/// The rows of the square round `centre`, seen so that `top` is up and `left`, which must be at
/// right angles to it, is left.
#[inline(always)]
pub fn window(unseen: &Board, floor: &Board, centre: Cell, top: Dir, left: Dir) -> [u16; WINDOW] {
    let (centre_row, bit) = (centre.index() / STRIDE, centre.index() % STRIDE);
    let mut square = 0;
    for (offset, places) in PLACES[2 * top as usize + left as usize % 2].iter().enumerate() {
        let row = (centre_row + offset).wrapping_sub(WINDOW / 2);
        let placed = |board: &Board| {
            let word = board.words.get(row).map_or(0, |&word| word);
            places[(word << (WINDOW / 2) >> bit) as usize & ROW_MASK]
        };
        square |= placed(unseen) | placed(floor) << WINDOW;
    }
    std::array::from_fn(|row| ((square >> (2 * WINDOW * row)) % PATTERNS as u64) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_knights_move_lands_in_one_place_in_every_orientation() {
        let centre = Cell::new(2, 2);
        for &top in &Dir::ALL {
            for &left in &top.sides() {
                let mut board = Board::EMPTY;
                board.insert(centre.step(top).step(top).step(left));
                assert_eq!(window(&board, &Board::EMPTY, centre, top, left), [2, 0, 0, 0, 0]);
                assert_eq!(window(&Board::EMPTY, &board, centre, top, left), [64, 0, 0, 0, 0]);
            }
        }
    }
}

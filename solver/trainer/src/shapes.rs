//! Random rooms, shaped like those at the ends of the solver's corridor.

use std::ops::RangeInclusive;

use treant_solver::rng::Rng;
use treant_solver::rooms::stakes::Stakes;
use treant_tools::{Board, Cell};

/// Rooms are drawn in a square of this side.
const SIDE: usize = 30;
/// The shortest and the longest corridor.
const LENGTHS: (f32, f32) = (70.0, 550.0);
/// A room of no more cells than this may be a pocket.
const POCKET: usize = 20;

/// A room before the game.
pub struct Shape {
    /// The only way in.
    pub door: Cell,
    /// The room's cells, without the door.
    pub area: Board,
    /// The first trees among them.
    pub trees: Board,
    /// What the rest of the game means to it.
    pub stakes: Stakes,
}

impl Shape {
    /// A room with a number of cells in `sizes`, small ones being likelier.
    pub fn random(sizes: &RangeInclusive<usize>, rng: &mut Rng) -> Shape {
        let (least, most) = ((*sizes.start() as f64).sqrt(), (*sizes.end() as f64).sqrt());
        loop {
            let side = least + (most - least) * rng.unit();
            let mut area = outline(side, rng);
            let rim: Vec<Cell> =
                (area & (Board::rectangle(SIDE, SIDE) - area).grown()).cells().collect();
            if rim.is_empty() {
                continue;
            }
            // The corridor tends to arrive along the border.
            let spots = [(); 2].map(|()| rim[rng.below(rim.len())]);
            let door = spots[usize::from(from_border(spots[1]) < from_border(spots[0]))];
            area = area.flood(door);
            let trees = first_trees(door, &area, rng);
            area.remove(door);
            if sizes.contains(&area.len()) {
                return Shape { door, area, trees, stakes: stakes(area.len(), rng) };
            }
        }
    }
}

/// The stakes of some game that has a room of so many `cells`. Large rooms have long corridors.
fn stakes(cells: usize, rng: &mut Rng) -> Stakes {
    let shortest = LENGTHS.0.max(0.8 * cells as f32);
    let [most, least] = [shortest, LENGTHS.1].map(|length| 1.0 / length.sqrt());
    let root = least + (most - least) * rng.unit() as f32;
    let elsewhere = match cells {
        ..=POCKET => 0.5 + 0.5 * rng.unit().sqrt(),
        _ => 0.25 + 0.3 * (rng.unit() + rng.unit()),
    };
    Stakes { elsewhere: elsewhere as f32, ..Stakes::of_corridor(1.0 / (root * root)) }
}

fn from_border(cell: Cell) -> usize {
    cell.row().min(cell.col()).min(SIDE - 1 - cell.row().max(cell.col()))
}

/// A blob in a corner: two straight sides on the border, and the corridor's ragged wall.
fn outline(side: f64, rng: &mut Rng) -> Board {
    let stretch = 0.7 + 0.7 * rng.unit();
    let (height, width) = (1.15 * side * stretch, 1.15 * side / stretch);
    let squareness = rng.unit().sqrt();
    let (flips_rows, flips_cols) = (rng.below(2) == 0, rng.below(2) == 0);
    let mut ragged = || -> Vec<f64> {
        let mut offset = 0.0;
        let mut drift = |_| {
            offset = 0.7 * offset + 3.0 * (rng.unit() - 0.5);
            offset
        };
        (0..SIDE).map(&mut drift).collect()
    };
    let (row_offsets, col_offsets) = (ragged(), ragged());
    let mirrored = |index: usize, flips: bool| if flips { SIDE - 1 - index } else { index };
    let mut area = Board::EMPTY;
    for (row, row_offset) in row_offsets.iter().enumerate() {
        for (col, col_offset) in col_offsets.iter().enumerate() {
            let down = (row as f64 + 0.5 + col_offset) / height;
            let across = (col as f64 + 0.5 + row_offset) / width;
            if down.max(across) + 0.7 * (1.0 - squareness) * down.min(across) < 1.0 {
                area.insert(Cell::new(mirrored(row, flips_rows), mirrored(col, flips_cols)));
            }
        }
    }
    area
}

/// Trees on up to a sixth of the cells, which leave the rest connected, as the contest's do.
fn first_trees(door: Cell, area: &Board, rng: &mut Rng) -> Board {
    let density = rng.unit() / 6.0;
    let mut floor = *area;
    for cell in area.cells().filter(|&cell| cell != door && rng.unit() < density) {
        floor.remove(cell);
        if floor.flood(door) != floor {
            floor.insert(cell);
        }
    }
    *area - floor
}

//! Seeded cases for AHC054 (Treant's Forest), byte for byte the contest's.
//!
//! ```
//! assert!(treant_gen::generate(0).to_bytes().starts_with(b"20 16 8\n"));
//! ```
#![warn(missing_docs)]

mod pins;
mod planter;
mod shuffle;

pub use pins::{FlowerPlace, Impossible, Pins};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
pub use treant_seeds::{MAX_SEEDS, SeedList, SeedListError, file_name};
use treant_tools::{Board, Case, Cell, Forest};

use self::shuffle::shuffle;

/// The flower is at least this far from the entrance.
const FLOWER_DISTANCE: usize = 5;

/// The contest's case for `seed`.
pub fn generate(seed: u64) -> Case {
    generate_pinned(seed, &Pins::default()).expect("the contest's own ranges always fit")
}

/// The case for `seed`, with `pins` in place of what it would draw. A pin that equals the draw
/// changes nothing.
pub fn generate_pinned(seed: u64, pins: &Pins) -> Result<Case, Impossible> {
    // The order of the draws and their integer types decide the bytes.
    let mut rng = ChaCha20Rng::seed_from_u64(seed);
    let n = pins.side(rng.gen_range(20..=40i32) as usize)?;
    let drawn_trees = rng.gen_range(0..=(n * n / 6) as i32).max(1) as usize;
    let wanted = pins.trees.unwrap_or(drawn_trees);

    let mut forest = Forest { n, flower: Cell::default(), trees: Board::EMPTY };
    let entrance = forest.entrance();
    let mut queue = Vec::with_capacity(n * n);
    for row in 0..n {
        queue.extend((0..n).map(|col| Cell::new(row, col)).filter(|&cell| cell != entrance));
    }
    shuffle(&mut queue, &mut rng);
    let order = queue.clone();
    shuffle(&mut queue, &mut rng);

    let suits = |cell: Cell| {
        cell.manhattan(entrance) >= FLOWER_DISTANCE
            && pins.flower.is_none_or(|place| place == FlowerPlace::of(cell, n))
    };
    let has_room = |trees: &Board| order.iter().any(|&cell| suits(cell) && !trees.contains(cell));
    forest.trees = planter::plant(n, order.iter().copied(), wanted);
    if !has_room(&forest.trees) {
        // Trees took every cell that would do, such as all four corners: spare the last of them.
        let spared = order.iter().copied().rfind(|&cell| suits(cell));
        let others = order.iter().copied().filter(|&cell| Some(cell) != spared);
        forest.trees = planter::plant(n, others, wanted);
    }
    if forest.trees.len() < wanted {
        return Err(Impossible::Trees { wanted, n, fitted: forest.trees.len() });
    }
    forest.flower = loop {
        let row = rng.gen_range(0..n as i32) as usize;
        let cell = Cell::new(row, rng.gen_range(0..n as i32) as usize);
        if suits(cell) && !forest.trees.contains(cell) {
            break cell;
        }
    };
    Ok(Case { forest, queue })
}

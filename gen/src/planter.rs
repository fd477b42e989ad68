//! Placing trees so that the empty cells stay connected, without flooding the grid.
//!
//! In the plane, empty cells fall apart exactly when trees close a ring, counting diagonal contact
//! and the outside as one big tree. So it is enough to know which trees already touch.

use treant_tools::{Board, Cell, CellMap, Dir};

/// Makes each of `order` a tree unless that would split the empty cells, until there are `wanted`.
pub fn plant(n: usize, order: impl Iterator<Item = Cell>, wanted: usize) -> Board {
    let inside = Board::rectangle(n, n);
    let mut thickets = Thickets { floor: inside, parent: CellMap::filled(OUTSIDE) };
    order.filter(|&cell| thickets.try_plant(cell)).take(wanted).for_each(drop);
    inside - thickets.floor
}

/// The root of every cell beyond the grid.
const OUTSIDE: Cell = Cell::from_index(0);

/// Union-find over groups of touching trees.
struct Thickets {
    floor: Board,
    parent: CellMap<Cell>,
}

impl Thickets {
    fn root(&mut self, mut cell: Cell) -> Cell {
        while self.parent[cell] != cell {
            self.parent[cell] = self.parent[self.parent[cell]];
            cell = self.parent[cell];
        }
        cell
    }

    fn try_plant(&mut self, cell: Cell) -> bool {
        const CLOCKWISE: [Dir; 5] = [Dir::Up, Dir::Right, Dir::Down, Dir::Left, Dir::Up];
        // The empty neighbours divide the ring round the cell into arcs. Each arc that holds a tree
        // starts just after one of them, at the corner or the next side.
        let mut arcs = [OUTSIDE; 4];
        let mut count = 0;
        for turn in CLOCKWISE.windows(2) {
            let side = cell.step(turn[0]);
            let onward = [side.step(turn[1]), cell.step(turn[1])];
            let tree = onward.into_iter().find(|&next| !self.floor.contains(next));
            if let Some(tree) = tree.filter(|_| self.floor.contains(side)) {
                let root = self.root(tree);
                if arcs[..count].contains(&root) {
                    return false;
                }
                arcs[count] = root;
                count += 1;
            }
        }
        self.floor.remove(cell);
        self.parent[cell] = cell;
        for &root in &arcs[..count] {
            self.parent[root] = cell;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn agrees_with_a_flood_for_each_tree_even_when_dense() {
        for seed in 0..200 {
            let n = 3 + seed as usize % 20;
            let inside = Board::rectangle(n, n);
            let mut order: Vec<Cell> = inside.cells().collect();
            order.shuffle(&mut rand_chacha::ChaCha20Rng::seed_from_u64(seed));
            let entrance = order.pop().unwrap();
            let mut floor = inside;
            for &cell in &order {
                floor.remove(cell);
                if floor.flood(entrance) != floor {
                    floor.insert(cell);
                }
            }
            assert_eq!(plant(n, order.into_iter(), usize::MAX), inside - floor, "seed {seed}");
        }
    }
}

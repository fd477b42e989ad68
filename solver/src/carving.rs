//! Floor carved out of solid forest, kept free of loops by counting what each cell touches.

use treant_tools::{Cell, CellMap, Dir, Forest};

use crate::rng::Rng;

// A mark is the number of open neighbours, plus these flags.
const OPEN: u8 = 8;
const TREE: u8 = 16;
const OUTSIDE: u8 = 32;

/// The cells that will stay open. Every cell next to them is to become a wall.
#[derive(Clone)]
pub struct Carving {
    marks: CellMap<u8>,
}

impl Carving {
    /// The forest with only its entrance open.
    pub fn new(forest: &Forest) -> Carving {
        let mut carving = Carving { marks: CellMap::filled(OUTSIDE) };
        forest.floor().cells().for_each(|cell| carving.marks[cell] = 0);
        forest.trees.cells().for_each(|cell| carving.marks[cell] = TREE);
        carving.open(forest.entrance());
        carving
    }

    /// Opens a closed cell.
    #[inline]
    pub fn open(&mut self, cell: Cell) {
        self.marks[cell] += OPEN;
        for next in cell.neighbours() {
            self.marks[next] += 1;
        }
    }

    /// Treats a closed cell as if it held a first tree.
    pub fn forbid(&mut self, cell: Cell) {
        self.marks[cell] |= TREE;
    }

    /// Closes an open cell.
    #[inline]
    pub fn close(&mut self, cell: Cell) {
        self.marks[cell] -= OPEN;
        for next in cell.neighbours() {
            self.marks[next] -= 1;
        }
    }

    /// Whether `cell` is closed, has no first tree, and touches exactly `count` open cells.
    #[inline]
    pub fn touches(&self, cell: Cell, count: u8) -> bool {
        self.marks[cell] == count
    }

    /// Whether `cell` is in the forest, and neither is open nor touches an open cell.
    #[inline]
    pub fn is_untouched(&self, cell: Cell) -> bool {
        self.marks[cell] & !TREE == 0
    }

    /// Opens `cell` if it would be a new dead end of what is open.
    #[inline]
    pub fn sprout(&mut self, cell: Cell) -> Option<Cell> {
        self.touches(cell, 1).then(|| {
            self.open(cell);
            cell
        })
    }

    /// Lengthens `path` by up to `steps` random steps.
    pub fn wander(&mut self, path: &mut Vec<Cell>, steps: usize, rng: &mut Rng) {
        for _ in 0..steps {
            let mut choices = tip(path).neighbours();
            rng.shuffle(&mut choices);
            match choices.iter().find_map(|&next| self.sprout(next)) {
                Some(next) => path.push(next),
                None => return,
            }
        }
    }

    /// Lengthens `path` by a shortest way, of at most `reach` steps, to a cell that is a `goal`.
    pub fn dig(
        &mut self,
        path: &mut Vec<Cell>,
        reach: usize,
        rng: &mut Rng,
        goal: impl Fn(Cell) -> bool,
    ) -> Option<()> {
        let mut order = Dir::ALL;
        rng.shuffle(&mut order);
        let mut unvisited = self.marks.clone();
        // Each entry is a cell, the entry that led to it, and its distance.
        let mut queue = Vec::with_capacity(256);
        queue.push((tip(path), 0, 0));
        let mut head = 0;
        while let Some(&(cell, _, distance)) = queue.get(head).filter(|entry| entry.2 < reach) {
            for next in order.map(|dir| cell.step(dir)) {
                // A shortest way cannot touch itself, so only the first step may touch anything.
                if unvisited[next] != u8::from(head == 0) {
                    continue;
                }
                unvisited[next] = OUTSIDE;
                queue.push((next, head, distance + 1));
                if goal(next) {
                    let start = path.len();
                    let mut entry = queue.len() - 1;
                    while entry != 0 {
                        path.push(queue[entry].0);
                        self.open(queue[entry].0);
                        entry = queue[entry].1;
                    }
                    path[start..].reverse();
                    return Some(());
                }
            }
            head += 1;
        }
        None
    }

    /// Lengthens `path` until it ends next to the open cell `target`.
    pub fn join(&mut self, path: &mut Vec<Cell>, target: Cell, rng: &mut Rng) -> Option<()> {
        self.close(target);
        let joined = self.dig(path, usize::MAX, rng, |cell| cell.manhattan(target) == 1);
        self.open(target);
        joined
    }

    /// Shortens `path` to `length` cells.
    pub fn retreat(&mut self, path: &mut Vec<Cell>, length: usize) {
        path.drain(length..).for_each(|cell| self.close(cell));
    }
}

/// The last cell of a path, which always has one.
#[inline]
pub fn tip(path: &[Cell]) -> Cell {
    path[path.len() - 1]
}

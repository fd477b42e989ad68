//! The rules as the statement gives them, with no thought for speed: the oracle for the real ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet, VecDeque};

use treant_tools::{Case, Cell};

/// Up, down, left, right.
const STEPS: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

fn shifted(cell: Cell, (down, right): (isize, isize), n: usize) -> Option<Cell> {
    let (row, col) = (cell.row().checked_add_signed(down)?, cell.col().checked_add_signed(right)?);
    (row < n && col < n).then(|| Cell::new(row, col))
}

fn around(cell: Cell, n: usize) -> impl Iterator<Item = Cell> {
    STEPS.into_iter().filter_map(move |step| shifted(cell, step, n))
}

/// The cheapest route, where `toll` prices entering a cell and `None` forbids it.
pub fn route(
    n: usize,
    start: Cell,
    goal: Cell,
    toll: impl Fn(Cell) -> Option<u32>,
) -> Option<Vec<Cell>> {
    let mut cost = BTreeMap::new();
    let mut heap = BinaryHeap::from([Reverse((0, goal))]);
    while let Some(Reverse((paid, cell))) = heap.pop() {
        if let Some(toll) = toll(cell).filter(|_| !cost.contains_key(&cell)) {
            cost.insert(cell, paid);
            heap.extend(around(cell, n).map(|next| Reverse((paid + toll, next))));
        }
    }
    cost.get(&start)?;
    let (mut here, mut cells) = (start, Vec::new());
    while here != goal {
        let open = around(here, n).filter(|next| cost.contains_key(next));
        here = open.min_by_key(|&next| cost[&next] + toll(next).unwrap())?;
        cells.push(here);
    }
    Some(cells)
}

pub struct Game {
    n: usize,
    flower: Cell,
    queue: VecDeque<Cell>,
    pub trees: BTreeSet<Cell>,
    pub revealed: BTreeSet<Cell>,
    pub position: Cell,
    pub destination: Option<Cell>,
}

impl Game {
    pub fn new(case: &Case) -> Self {
        let entrance = Cell::new(0, case.forest.n / 2);
        Game {
            n: case.forest.n,
            flower: case.forest.flower,
            queue: case.queue.iter().copied().collect(),
            trees: case.forest.trees.cells().collect(),
            revealed: BTreeSet::from([entrance]),
            position: entrance,
            destination: None,
        }
    }

    fn route_to(&self, goal: Cell) -> Option<Vec<Cell>> {
        let is_known_tree = |cell| self.revealed.contains(&cell) && self.trees.contains(&cell);
        route(self.n, self.position, goal, |cell| (!is_known_tree(cell)).then_some(1))
    }

    /// Plays a turn and returns the cells seen, or `None` if the queue runs out.
    pub fn advance(&mut self) -> Option<Vec<Cell>> {
        let mut seen = Vec::new();
        for step in STEPS {
            let mut cell = self.position;
            while let Some(next) = shifted(cell, step, self.n) {
                cell = next;
                if self.revealed.insert(cell) {
                    seen.push(cell);
                }
                if self.trees.contains(&cell) {
                    break;
                }
            }
        }
        if self.revealed.contains(&self.flower) {
            self.destination = Some(self.flower);
        }
        self.destination = self.destination.filter(|&goal| self.route_to(goal).is_some());
        if self.destination.is_none_or(|goal| goal != self.flower && self.revealed.contains(&goal))
        {
            self.destination = loop {
                let goal = self.queue.pop_front()?;
                if !self.revealed.contains(&goal) && self.route_to(goal).is_some() {
                    break Some(goal);
                }
            };
        }
        self.position = self.route_to(self.destination?)?[0];
        Some(seen)
    }
}

pub fn target(case: &Case) -> usize {
    let (n, flower, trees) = (case.forest.n, case.forest.flower, &case.forest.trees);
    let rank = case.queue.iter().position(|&cell| cell == flower).unwrap();
    let mut here = case.forest.entrance();
    let mut checked: BTreeSet<Cell> = case.queue[rank + 1..].iter().copied().collect();
    checked.insert(here);
    let mut total = 0;
    for &goal in &case.queue[..rank] {
        let toll = |cell| {
            let price = if checked.contains(&cell) { 1 } else { 10_001 };
            (cell != flower && !trees.contains(cell)).then_some(price)
        };
        if let Some(cells) = route(n, here, goal, toll).filter(|_| !checked.contains(&goal)) {
            total += cells.len();
            checked.extend(cells);
            here = goal;
        }
    }
    total + route(n, here, flower, |cell| (!trees.contains(cell)).then_some(1)).unwrap().len()
}

pub fn maze_moves(rows: &[Vec<u8>]) -> Option<u32> {
    let mark = |cell: Cell| rows.get(cell.row()).and_then(|row| row.get(cell.col())).copied();
    let cells = (0..50).flat_map(|row| (0..50).map(move |col| Cell::new(row, col)));
    let mut queue: VecDeque<_> =
        cells.filter(|&c| mark(c) == Some(b'0')).map(|c| (c, 0u8, 0)).collect();
    let mut visited = HashSet::new();
    while let Some((cell, mut keys, moves)) = queue.pop_front() {
        match mark(cell) {
            Some(b'1') => return Some(moves),
            None | Some(b'#') => continue,
            Some(door @ b'A'..=b'F') if keys >> (door - b'A') & 1 == 0 => continue,
            Some(key @ b'a'..=b'f') => keys |= 1 << (key - b'a'),
            _ => {}
        }
        if visited.insert((cell, keys)) {
            queue.extend(around(cell, 50).map(|next| (next, keys, moves + 1)));
        }
    }
    None
}

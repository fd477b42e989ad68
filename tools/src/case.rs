//! Case files: the forest that the solver is shown, and the queue that it is not.

use crate::board::Board;
use crate::grid::Cell;
use crate::text::{Lines, ParseError, push_cell, push_number};

/// The largest forest. The contest draws N from 20 to 40; smaller ones are accepted too.
pub const MAX_N: usize = 40;

/// All that the solver knows before the first turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forest {
    /// The side of the square grid, from 2 to [`MAX_N`].
    pub n: usize,
    /// Where the walk ends.
    pub flower: Cell,
    /// The first trees.
    pub trees: Board,
}

impl Forest {
    /// Where the walk starts.
    pub fn entrance(&self) -> Cell {
        Cell::new(0, self.n / 2)
    }

    /// Every cell of the grid.
    pub fn inside(&self) -> Board {
        Board::rectangle(self.n, self.n)
    }

    /// The cells with no first tree.
    pub fn floor(&self) -> Board {
        self.inside() - self.trees
    }

    /// Appends the first line and the rows, as the judge sends them.
    pub fn write(&self, out: &mut Vec<u8>) {
        push_number(out, self.n);
        out.push(b' ');
        push_cell(out, self.flower);
        out.push(b'\n');
        for row in 0..self.n {
            let has_tree = |col| self.trees.contains(Cell::new(row, col));
            out.extend((0..self.n).map(|col| if has_tree(col) { b'T' } else { b'.' }));
            out.push(b'\n');
        }
    }

    pub(crate) fn parse(lines: &mut Lines<'_>) -> Result<Forest, ParseError> {
        let [n, row, col] = lines.numbers("`N ti tj`")?;
        if !(2..=MAX_N).contains(&n) {
            return Err(lines.error(format!("N is {}, but must be from 2 to {}", n, MAX_N)));
        }
        let first_line = lines.error("");
        let flower = cell_within(lines, n, [row, col])?;
        let mut forest = Forest { n, flower, trees: Board::EMPTY };
        for row in 0..n {
            for (col, &mark) in lines.grid_row(row, n)?.iter().enumerate() {
                let cell = Cell::new(row, col);
                match mark {
                    b'.' => {}
                    b'T' | b't' if cell == forest.entrance() || cell == flower => {
                        let place = if cell == flower { "flower" } else { "entrance" };
                        return Err(lines.error(format!("a tree stands on the {}", place)));
                    }
                    b'T' | b't' => forest.trees.insert(cell),
                    _ => {
                        let mark = mark.escape_ascii();
                        return Err(lines.error(format!("`{}` is neither `.` nor `T`", mark)));
                    }
                }
            }
        }
        let cause = if flower == forest.entrance() {
            "the flower stands on the entrance"
        } else if !forest.floor().flood(flower).contains(forest.entrance()) {
            "no path leads from the entrance to the flower"
        } else {
            return Ok(forest);
        };
        Err(ParseError { cause: cause.to_string(), ..first_line })
    }
}

/// One test case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// What the solver sees.
    pub forest: Forest,
    /// The hidden destinations: every cell but the entrance, once.
    pub queue: Vec<Cell>,
}

impl Case {
    /// Reads and checks a case file. A BOM, CRLF and blank lines make no difference.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Case, ParseError> {
        let mut lines = Lines::new(text.as_ref());
        let forest = Forest::parse(&mut lines)?;
        let length = forest.n * forest.n - 1;
        let mut queue = Vec::with_capacity(length);
        let mut listed = Board::EMPTY;
        for entry in 1..=length {
            let place = match lines.short_pair() {
                Some(place) => place,
                None => lines.numbers(format_args!("queue entry {} of {}", entry, length))?,
            };
            let cell = cell_within(&lines, forest.n, place)?;
            if cell == forest.entrance() {
                return Err(lines.error("the entrance is in the queue"));
            }
            if listed.contains(cell) {
                return Err(lines.error(format!("{} is in the queue twice", cell)));
            }
            listed.insert(cell);
            queue.push(cell);
        }
        lines.finish("the end of the queue")?;
        Ok(Case { forest, queue })
    }

    /// The case file, byte for byte as the contest writes it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(8 * self.queue.len());
        self.forest.write(&mut out);
        for &cell in &self.queue {
            push_cell(&mut out, cell);
            out.push(b'\n');
        }
        out
    }

    /// How many queue entries stand before the flower.
    pub fn flower_rank(&self) -> usize {
        self.queue.iter().take_while(|&&cell| cell != self.forest.flower).count()
    }
}

#[inline]
fn cell_within(lines: &Lines<'_>, n: usize, [row, col]: [usize; 2]) -> Result<Cell, ParseError> {
    if row.max(col) < n {
        return Ok(Cell::new(row, col));
    }
    Err(lines.error(format!("({}, {}) is outside the {2} by {2} forest", row, col, n)))
}

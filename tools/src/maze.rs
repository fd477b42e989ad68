//! The key maze (Baekjoon 1194): a BFS over cells and sets of keys.

use crate::board::Board;
use crate::grid::{Cell, MAX_SIDE, ROWS};
use crate::search::Lanes;
use crate::text::{Lines, ParseError};

const KEYS: usize = 6;

type MazeLanes = Lanes<{ ROWS.div_ceil(4) }>;

/// A maze of floor `.`, walls `#`, keys `a`-`f`, their doors `A`-`F`, a start `0` and exits `1`.
///
/// ```
/// use treant_tools::maze::Maze;
/// assert_eq!(Maze::parse("1 7\nf0.F..1\n")?.fewest_moves(), Some(7));
/// # Ok::<(), treant_tools::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Maze {
    start: Cell,
    /// All but the walls.
    floor: Board,
    exits: Board,
    keys: [Board; KEYS],
    doors: [Board; KEYS],
}

impl Maze {
    /// Reads `N M`, each from 1 to 50, and N rows of M cells.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Maze, ParseError> {
        let mut lines = Lines::new(text.as_ref());
        let [height, width] = lines.numbers("`N M`")?;
        if height.min(width) == 0 || height.max(width) > MAX_SIDE {
            return Err(lines.error(format!("N and M must be from 1 to {}", MAX_SIDE)));
        }
        let mut maze = Maze { floor: Board::rectangle(height, width), ..Maze::default() };
        let mut start = None;
        for row in 0..height {
            for (col, &mark) in lines.grid_row(row, width)?.iter().enumerate() {
                let cell = Cell::new(row, col);
                match mark {
                    b'.' => {}
                    b'#' => maze.floor.remove(cell),
                    b'0' if start.is_some() => return Err(lines.error("a second start `0`")),
                    b'0' => start = Some(cell),
                    b'1' => maze.exits.insert(cell),
                    b'a'..=b'f' => maze.keys[usize::from(mark - b'a')].insert(cell),
                    b'A'..=b'F' => maze.doors[usize::from(mark - b'A')].insert(cell),
                    _ => {
                        let mark = mark.escape_ascii();
                        return Err(lines.error(format!("`{}` is not a cell of a maze", mark)));
                    }
                }
            }
        }
        maze.start = start.ok_or_else(|| lines.error("the maze has no start `0`"))?;
        if maze.exits.is_empty() {
            return Err(lines.error("the maze has no exit `1`"));
        }
        lines.finish("the last row")?;
        Ok(maze)
    }

    /// The fewest moves to an exit, if one can be reached. Each move takes O(2⁶ N).
    pub fn fewest_moves(&self) -> Option<u32> {
        let exits = MazeLanes::of(&self.exits);
        let keys = self.keys.each_ref().map(MazeLanes::of);
        // Both tables are indexed by the set of keys held.
        let mut unvisited: Vec<_> = (0..1 << KEYS).map(|held| self.passable(held)).collect();
        let mut fronts = vec![MazeLanes::EMPTY; 1 << KEYS];
        fronts[0].insert(self.start);
        for moves in 0.. {
            if fronts.iter().all(MazeLanes::is_empty) {
                break;
            }
            // Fuller key rings go first, so that a cell handed up to one does not move twice.
            for held in (0..1 << KEYS).rev() {
                if !fronts[held].and(&exits).is_empty() {
                    return Some(moves);
                }
                unvisited[held] = unvisited[held].without(&fronts[held]);
                fronts[held] = fronts[held].spread(&unvisited[held]);
                for key in (0..KEYS).filter(|key| held >> key & 1 == 0) {
                    let with_key = held | 1 << key;
                    let picked_up = fronts[held].and(&keys[key]).and(&unvisited[with_key]);
                    fronts[with_key] = fronts[with_key].or(&picked_up);
                    fronts[held] = fronts[held].without(&keys[key]);
                }
            }
        }
        None
    }

    fn passable(&self, held: usize) -> MazeLanes {
        let locked = (0..KEYS).filter(|key| held >> key & 1 == 0);
        MazeLanes::of(&locked.fold(self.floor, |floor, key| floor - self.doors[key]))
    }
}

//! Trying a strategy on queues of the solver's own making.

use treant_tools::{Board, Case, Cell, Fault, Forest, Game};

use crate::budget::Budget;
use crate::rng::Rng;

/// The games that each rival plays.
const GAMES: usize = 6;

/// How a simulated game went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The moves made.
    pub score: u32,
    /// Whether the flower was revealed while something else was the destination.
    pub seen_early: bool,
}

/// A case in `forest` with a random queue, of which `share`, from 0 to 1, is before the flower.
pub fn random_case(forest: &Forest, share: f64, rng: &mut Rng) -> Case {
    let is_ordinary = |&cell: &Cell| cell != forest.entrance() && cell != forest.flower;
    let mut queue: Vec<Cell> = forest.inside().cells().filter(is_ordinary).collect();
    rng.shuffle(&mut queue);
    let rank = (share * (queue.len() + 1) as f64) as usize;
    queue.insert(rank.min(queue.len()), forest.flower);
    Case { forest: forest.clone(), queue }
}

/// Plays a whole game of `case`. On each turn, `turn` gets the adventurer's place and the revealed
/// cells, which is all that the protocol shows, and fills in the cells to plant.
pub(crate) fn simulate(
    case: &Case,
    mut turn: impl FnMut(Cell, &Board, &mut Vec<Cell>),
) -> Result<Outcome, Fault> {
    let flower = case.forest.flower;
    let mut game = Game::new(case);
    let mut plant = Vec::new();
    let mut seen_early = false;
    while !game.is_over() {
        let adventurer = game.adventurer();
        let was_hidden = !adventurer.revealed().contains(flower);
        let was_elsewhere = adventurer.destination() != Some(flower);
        turn(adventurer.position(), adventurer.revealed(), &mut plant);
        for cell in plant.drain(..) {
            game.plant(cell)?;
        }
        game.advance()?;
        seen_early |= was_hidden && was_elsewhere && game.adventurer().revealed().contains(flower);
    }
    Ok(Outcome { score: game.moves(), seen_early })
}

/// The one with the best geometric mean `score`, of `first` and the `rivals` that there is time for.
pub(crate) fn best_of<T>(
    forest: &Forest,
    first: T,
    rivals: Vec<T>,
    score: impl Fn(&T, &Case) -> u32,
    budget: &Budget,
    rng: &mut Rng,
) -> T {
    if rivals.is_empty() {
        return first;
    }
    let case = |game| random_case(forest, (game as f64 + 0.5) / GAMES as f64, rng);
    let cases: Vec<Case> = (0..GAMES).map(case).collect();
    let log_score =
        |rival: &T| cases.iter().map(|case| f64::from(score(rival, case)).ln()).sum::<f64>();
    let mut best = (log_score(&first), first);
    for rival in rivals.into_iter().take_while(|_| !budget.is_search_time_up()) {
        let total = log_score(&rival);
        if total > best.0 {
            best = (total, rival);
        }
    }
    best.1
}

//! What a plan scores on average, estimated from one game with most of its luck taken out.
//!
//! A game's score depends mostly on the flower's place in the queue, and then on how many
//! destinations happen to lie at the far end of the corridor. Neither says anything of the plan.

use std::collections::VecDeque;

use treant_tools::{Board, Cell, CellMap, Fault, Forest, Game};

use crate::plan::Plan;
use crate::rng::Rng;
use crate::trial::random_case;

impl Plan {
    /// An estimate of the mean logarithm of the score, from one game on a queue drawn from `rng`.
    /// It has a small part of the noise of one game's score.
    pub fn estimate(&self, forest: &Forest, rng: &mut Rng) -> Result<f64, Fault> {
        log_score(self.clone(), forest, rng)
    }
}

/// Plays `plan` on a random queue whose flower is last, and returns the mean logarithm of the
/// scores that it would have had with the flower at each earlier place.
fn log_score(mut plan: Plan, forest: &Forest, rng: &mut Rng) -> Result<f64, Fault> {
    let floor = forest.floor() - plan.walls();
    let to_flower = distances(forest, &floor, forest.flower);
    let door = |room: usize| plan.rooms().get(room).map_or(forest.entrance(), |room| room.0);
    let from_doors = [0, 1].map(|room| distances(forest, &floor, door(room)));
    let along_corridor = |cell: Cell| f64::from(from_doors[0][cell] - from_doors[1][cell]) / 2.0;

    let case = random_case(forest, 1.0, rng);
    let (mut game, mut plant) = (Game::new(&case), Vec::new());
    let (mut total, mut no_flower_yet, mut luck) = (0.0, 1.0, 0.0);
    let steps = |moves: u32, luck: f64| (f64::from(moves) - luck).max(f64::from(moves) / 2.0);
    while !game.is_over() {
        let (from, taken) = (game.adventurer().position(), game.adventurer().queue_taken());
        plan.turn(from, game.adventurer().revealed(), &mut plant);
        plant.iter().try_for_each(|&cell| game.plant(cell))?;
        game.advance()?;
        let adventurer = game.adventurer();
        let Some(drawn) = adventurer.destination().filter(|_| adventurer.queue_taken() > taken)
        else {
            continue;
        };
        let seen = *adventurer.revealed();
        let choices = (forest.inside() - (*game.trees() & seen)).flood(from) - seen;
        let each = 1.0 / choices.len().max(1) as f64;
        let score = steps(game.moves(), luck) + f64::from(to_flower[from]);
        total += no_flower_yet * each * score.ln();
        no_flower_yet *= 1.0 - each;
        let trip = |to: Cell| (along_corridor(to) - along_corridor(from)).abs();
        luck += trip(drawn) - each * choices.cells().map(trip).sum::<f64>();
    }
    Ok(total + no_flower_yet * steps(game.moves(), luck).ln())
}

/// The steps from `start` over `floor`. Any other cell has the figure of the nearest that has one.
fn distances(forest: &Forest, floor: &Board, start: Cell) -> CellMap<i16> {
    let mut distances = CellMap::filled(0);
    let mut reached: Board = std::iter::once(start).collect();
    for (cells, step) in [(*floor, 1), (forest.inside(), 0)] {
        let mut queue: VecDeque<Cell> = reached.cells().collect();
        while let Some(cell) = queue.pop_front() {
            for next in cell.neighbours() {
                if cells.contains(next) && !reached.contains(next) {
                    reached.insert(next);
                    distances[next] = distances[cell] + step;
                    queue.push_back(next);
                }
            }
        }
    }
    distances
}

//! One game: the solver plants, the adventurer moves.

use crate::adventurer::Adventurer;
use crate::board::Board;
use crate::case::{Case, Forest};
use crate::fault::Fault;
use crate::grid::Cell;

/// A game in progress. A turn is any number of calls to [`Game::plant`], then [`Game::advance`].
#[derive(Clone)]
pub struct Game<'a> {
    forest: &'a Forest,
    trees: Board,
    adventurer: Adventurer<'a>,
    moves: u32,
}

impl<'a> Game<'a> {
    /// The game before its first turn.
    pub fn new(case: &'a Case) -> Self {
        let forest = &case.forest;
        Game { forest, trees: forest.trees, adventurer: Adventurer::new(case), moves: 0 }
    }

    /// The forest as it was at the start.
    pub fn forest(&self) -> &'a Forest {
        self.forest
    }

    /// First trees and treants together.
    pub fn trees(&self) -> &Board {
        &self.trees
    }

    /// The adventurer.
    pub fn adventurer(&self) -> &Adventurer<'a> {
        &self.adventurer
    }

    /// The moves made so far: the score, once the game is over.
    pub fn moves(&self) -> u32 {
        self.moves
    }

    /// Whether the adventurer stands on the flower.
    pub fn is_over(&self) -> bool {
        self.adventurer.position() == self.forest.flower
    }

    /// Plants a treant. As in the contest, walling the flower off shows only when the queue runs out.
    pub fn plant(&mut self, cell: Cell) -> Result<(), Fault> {
        if cell.row().max(cell.col()) >= self.forest.n {
            Err(Fault::OutOfRange(cell.to_string()))
        } else if self.adventurer.revealed().contains(cell) {
            Err(Fault::Revealed(cell))
        } else if self.trees.contains(cell) {
            Err(Fault::NotEmpty(cell))
        } else if cell == self.forest.flower {
            Err(Fault::Flower(cell))
        } else {
            self.trees.insert(cell);
            Ok(())
        }
    }

    /// Ends the turn: the adventurer looks, chooses and steps.
    #[inline]
    pub fn advance(&mut self) -> Result<(), Fault> {
        if self.is_over() {
            return Err(Fault::ExtraLines);
        }
        self.adventurer.take_turn(&self.trees)?;
        self.moves += 1;
        Ok(())
    }
}

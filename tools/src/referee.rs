//! Judging an answer line by line, live or from a file.

use crate::case::Case;
use crate::fault::{Fault, Foul};
use crate::game::Game;
use crate::grid::Cell;
use crate::protocol::{Answer, parse_answer};
use crate::text::Lines;

/// Applies a solver's lines to a game.
#[derive(Clone)]
pub struct Referee<'a> {
    game: Game<'a>,
    cells: Vec<Cell>,
}

impl<'a> Referee<'a> {
    /// A referee waiting for the first line.
    pub fn new(case: &'a Case) -> Self {
        Referee { game: Game::new(case), cells: Vec::new() }
    }

    /// The game so far.
    pub fn game(&self) -> &Game<'a> {
        &self.game
    }

    /// Plays what `line` asks for: nothing, one turn, or the rest of the game.
    /// `after_turn` sees the game after each turn played.
    #[inline]
    pub fn play_line(
        &mut self,
        line: &[u8],
        mut after_turn: impl FnMut(&Game<'a>),
    ) -> Result<Answer, Foul> {
        self.play(line, &mut after_turn).map_err(|fault| self.foul(fault))
    }

    /// Plays a whole saved answer, and returns its score.
    pub fn play_all(
        &mut self,
        answer: &[u8],
        mut after_turn: impl FnMut(&Game<'a>),
    ) -> Result<u32, Foul> {
        for line in Lines::new(answer) {
            if self.play_line(line, &mut after_turn)? == Answer::GiveUp {
                break;
            }
        }
        self.score()
    }

    /// The score, given that the solver has no more to say.
    pub fn score(&self) -> Result<u32, Foul> {
        if self.game.is_over() { Ok(self.game.moves()) } else { Err(self.foul(Fault::Unfinished)) }
    }

    #[inline]
    fn play(
        &mut self,
        line: &[u8],
        after_turn: &mut impl FnMut(&Game<'a>),
    ) -> Result<Answer, Fault> {
        let answer = parse_answer(line, self.game.forest().n, &mut self.cells)?;
        match answer {
            Answer::Blank => {}
            Answer::Plant if self.game.is_over() => return Err(Fault::ExtraLines),
            Answer::Plant => {
                for &cell in &self.cells {
                    self.game.plant(cell)?;
                }
                self.game.advance()?;
                after_turn(&self.game);
            }
            Answer::GiveUp => {
                while !self.game.is_over() {
                    self.game.advance()?;
                    after_turn(&self.game);
                }
            }
        }
        Ok(answer)
    }

    fn foul(&self, fault: Fault) -> Foul {
        Foul { fault, turn: self.game.moves() + 1 }
    }
}

/// The score of a saved answer, or its first fault.
pub fn replay(case: &Case, answer: &[u8]) -> Result<u32, Foul> {
    Referee::new(case).play_all(answer, |_| {})
}

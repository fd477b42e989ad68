//! A whole game, written down so that it can be drawn at any turn without knowing the rules.

use crate::board::Board;
use crate::case::Case;
use crate::fault::Foul;
use crate::game::Game;
use crate::grid::{Cell, CellMap};
use crate::protocol::{Answer, parse_answer};
use crate::referee::Referee;
use crate::text::Lines;

/// What happened in one game, and when. Turns count from 1; turn 0 is the start.
///
/// ```
/// use treant_tools::{Case, Trace};
///
/// let case = Case::parse("2 1 0\n..\n..\n0 0\n1 1\n1 0\n")?;
/// let trace = Trace::record(&case, b"-1\n");
/// assert_eq!(trace.outcome, Ok(2));
/// assert_eq!(trace.walk.last(), Some(&case.forest.flower));
/// # Ok::<(), treant_tools::ParseError>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Trace {
    /// Where the adventurer stood after each turn, from the entrance at turn 0.
    pub walk: Vec<Cell>,
    /// The turn on which each cell was revealed.
    pub revealed_on: CellMap<Option<u32>>,
    /// The turn on which each treant was planted. Those before a fault on its line are included.
    pub planted_on: CellMap<Option<u32>>,
    /// Each route that the adventurer took up, in order. One holds until the next begins.
    pub plans: Vec<Plan>,
    /// The first sight of the flower.
    pub sighting: Option<Sighting>,
    /// The treant that closed the last path to the flower. The game goes on for a while after it.
    pub cut_off_by: Option<Cell>,
    /// The score, or the fault that ended the game.
    pub outcome: Result<u32, Foul>,
}

/// A route that the adventurer believed in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The turn of its first step.
    pub turn: u32,
    /// From where the adventurer stood before that step, to the destination.
    pub route: Vec<Cell>,
    /// How many entries had been taken off the queue.
    pub queue_taken: usize,
}

/// When the flower was first seen, and what that cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// The turn.
    pub turn: u32,
    /// The entries before the flower in the queue that were still hidden and seemed in reach.
    /// With none, the flower's turn had come; with any, it was seen early.
    pub destinations_lost: usize,
}

impl Trace {
    /// Plays `answer` to its end or its first fault.
    pub fn record(case: &Case, answer: &[u8]) -> Trace {
        let trace = Trace {
            walk: vec![case.forest.entrance()],
            revealed_on: CellMap::filled(None),
            planted_on: CellMap::filled(None),
            plans: Vec::new(),
            sighting: None,
            cut_off_by: None,
            outcome: Ok(0),
        };
        let mut recorder = Recorder { case, trees: case.forest.trees, trace };
        let mut referee = Referee::new(case);
        recorder.note_cells(referee.game(), 0);
        let outcome = referee.play_all(answer, |game| recorder.note_turn(game));
        if let Err(foul) = &outcome {
            recorder.note_cells(referee.game(), foul.turn);
            recorder.trace.cut_off_by = closing_treant(case, answer, &recorder.trees);
        }
        Trace { outcome, ..recorder.trace }
    }

    /// The last turn that has something to show: the arrival, or the fault.
    pub fn last_turn(&self) -> u32 {
        self.outcome.as_ref().map_or_else(|foul| foul.turn, |&score| score)
    }

    /// Where the adventurer stood after `turn`.
    pub fn position(&self, turn: u32) -> Cell {
        self.walk[self.moves_by(turn)]
    }

    /// The route after `turn`, from the adventurer to the destination. At the start there is none.
    pub fn route(&self, turn: u32) -> &[Cell] {
        let moves = self.moves_by(turn);
        let plan = self.plans.iter().rfind(|plan| plan.turn as usize <= moves);
        plan.map_or(&[], |plan| &plan.route[moves + 1 - plan.turn as usize..])
    }

    fn moves_by(&self, turn: u32) -> usize {
        (turn as usize).min(self.walk.len() - 1)
    }
}

/// The first treant of `answer` after which no path leads to the flower, if `trees` leave none.
fn closing_treant(case: &Case, answer: &[u8], trees: &Board) -> Option<Cell> {
    let forest = &case.forest;
    let is_open = |floor: Board| floor.flood(forest.entrance()).contains(forest.flower);
    let mut floor = forest.inside() - forest.trees;
    if !is_open(floor) || is_open(forest.inside() - *trees) {
        return None;
    }
    let mut cells = Vec::new();
    for line in Lines::new(answer) {
        if parse_answer(line, forest.n, &mut cells).ok()? != Answer::Plant {
            continue;
        }
        for &cell in &cells {
            floor.remove(cell);
            if !is_open(floor) {
                return Some(cell);
            }
        }
    }
    None
}

struct Recorder<'a> {
    case: &'a Case,
    /// The trees and treants that have been written down.
    trees: Board,
    trace: Trace,
}

impl Recorder<'_> {
    fn note_turn(&mut self, game: &Game<'_>) {
        let (turn, adventurer) = (game.moves(), game.adventurer());
        self.note_cells(game, turn);
        let foreseen = self.trace.route(turn - 1).get(1..).and_then(|rest| rest.split_first());
        if foreseen != Some((&adventurer.position(), adventurer.route())) {
            let mut route = vec![self.trace.position(turn - 1), adventurer.position()];
            route.extend_from_slice(adventurer.route());
            self.trace.plans.push(Plan { turn, route, queue_taken: adventurer.queue_taken() });
        }
        self.trace.walk.push(adventurer.position());
        if adventurer.last_seen().contains(&self.case.forest.flower) {
            let destinations_lost = self.destinations_left(game);
            self.trace.sighting = Some(Sighting { turn, destinations_lost });
        }
    }

    fn note_cells(&mut self, game: &Game<'_>, turn: u32) {
        for &cell in game.adventurer().last_seen() {
            self.trace.revealed_on[cell].get_or_insert(turn);
        }
        if *game.trees() != self.trees {
            for cell in (*game.trees() - self.trees).cells() {
                self.trace.planted_on[cell] = Some(turn);
            }
            self.trees = *game.trees();
        }
    }

    /// An entry that has left the queue is revealed, out of reach, or the destination just given
    /// up, so all those before the flower can be counted alike.
    fn destinations_left(&self, game: &Game<'_>) -> usize {
        let revealed = *game.adventurer().revealed();
        let tentative = self.case.forest.inside() - (*game.trees() & revealed);
        let wanted = tentative.flood(game.adventurer().position()) - revealed;
        let before_flower = &self.case.queue[..self.case.flower_rank()];
        before_flower.iter().filter(|&&cell| wanted.contains(cell)).count()
    }
}

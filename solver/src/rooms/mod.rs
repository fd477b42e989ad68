//! Blocking the adventurer's view inside a room, turn by turn, so that each trip reveals little
//! and the room gives as many destinations as it can. `docs/reference/training.md` has the method.

// The hidden modules are public for the trainer's sake alone.
#[doc(hidden)]
pub mod effort;
#[doc(hidden)]
pub mod features;
#[doc(hidden)]
pub mod foresight;
#[doc(hidden)]
pub mod lanes;
#[doc(hidden)]
pub mod network;
mod patches;
#[doc(hidden)]
pub mod routes;
#[doc(hidden)]
pub mod rule;
mod search;
#[doc(hidden)]
pub mod situation;
#[doc(hidden)]
pub mod stakes;
mod traffic;
#[doc(hidden)]
pub mod value;
mod weights;
#[doc(hidden)]
pub mod window;

use std::cell::RefCell;

use treant_tools::{Board, Cell};

use self::effort::Effort;
use self::foresight::Foresight;
use self::network::Network;
use self::routes::{Routes, direction};
use self::situation::{Planting, Situation};
use self::stakes::Stakes;
use self::value::Appraiser;

/// How a room chooses where to plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Plant nothing.
    Open,
    /// Block each ray as near as is harmless. It takes almost no time.
    Rule,
    /// Choose by the trained network, looking some moves ahead.
    Learned,
}

thread_local! {
    /// Working space, which is too large for each pocket to have its own.
    static APPRAISER: RefCell<Box<Appraiser>> = RefCell::default();
}

/// One room, through one game.
#[derive(Clone)]
pub struct Room {
    /// It may be changed between turns: to [`Policy::Rule`], say, when time runs short.
    pub policy: Policy,
    situation: Situation,
    /// The adventurer's routes after his last look in the room.
    routes: Box<Routes>,
    foresight: Foresight,
    effort: Effort,
    has_begun: bool,
    was_inside: bool,
}

impl Room {
    /// A room of the cells in `area`, first trees included. `door` is the corridor's last cell and
    /// the only way in: everything else round the room must be a tree or the border.
    pub fn new(door: Cell, area: &Board, trees: &Board, policy: Policy) -> Room {
        Room {
            policy,
            situation: Situation::new(door, area, trees, Stakes::default()),
            routes: Box::default(),
            foresight: Foresight::default(),
            effort: Effort::USUAL,
            has_begun: false,
            was_inside: false,
        }
    }

    /// Appends this turn's treants to `plant`. Call it on every turn, before the adventurer looks.
    ///
    /// They stand on unrevealed empty cells of the area. The way back to the door is always
    /// revealed, so it stays open; other parts of the room may be cut off.
    pub fn turn(&mut self, adventurer: Cell, revealed: &Board, plant: &mut Vec<Cell>) {
        if self.is_due(adventurer) {
            self.play(adventurer, revealed, plant);
        }
    }

    /// Whether the room has anything to do on a turn that finds him at `adventurer`.
    pub(crate) fn is_due(&self, adventurer: Cell) -> bool {
        (!self.has_begun || self.was_inside || self.situation.floor.contains(adventurer))
            && !self.situation.guesses.is_empty()
    }

    /// Plays a turn that is due, and returns the work that it took.
    pub(crate) fn play(
        &mut self,
        adventurer: Cell,
        revealed: &Board,
        plant: &mut Vec<Cell>,
    ) -> f64 {
        if !self.has_begun {
            // What can be seen from the corridor can be seen from the door, so settle that now.
            self.has_begun = true;
            self.block(revealed, plant);
        }
        let is_inside = self.situation.floor.contains(adventurer);
        if is_inside {
            match direction(self.situation.adventurer, adventurer) {
                Some(dir) if self.was_inside => {
                    self.situation.step(dir, &self.routes);
                }
                _ => {
                    self.situation.enter();
                    self.situation.adventurer = adventurer;
                }
            }
            self.block(revealed, plant);
        }
        self.was_inside = is_inside;
        APPRAISER.with_borrow_mut(|appraiser| appraiser.take_work())
    }

    /// The cells that can still become a destination.
    pub(crate) fn unseen(&self) -> usize {
        self.situation.guesses.len()
    }

    /// The work of valuing the room once for each of those cells.
    pub(crate) fn need(&self) -> f64 {
        self.unseen() as f64 * value::cost(self.unseen(), self.routes.stops().len())
    }

    /// Tells the room what the rest of the game now means to it, and how hard to think.
    pub(crate) fn brief(&mut self, stakes: Stakes, effort: Effort) {
        self.situation.stakes = stakes;
        self.effort = effort;
    }

    /// Whether no later turn will plant anything.
    pub fn is_spent(&self) -> bool {
        self.policy == Policy::Open || (self.situation.unseen & self.situation.floor).is_empty()
    }

    fn block(&mut self, revealed: &Board, plant: &mut Vec<Cell>) {
        self.situation.unseen -= *revealed;
        let planting = self.choose();
        plant.extend(planting.iter().flatten());
        self.situation.look(&planting, &mut self.routes);
    }

    fn choose(&mut self) -> Planting {
        let Room { policy, situation, foresight, effort, .. } = self;
        match policy {
            Policy::Open => [None; 4],
            Policy::Rule => rule::planting(situation),
            Policy::Learned => APPRAISER.with_borrow_mut(|appraiser| {
                foresight.planting(appraiser, Network::trained(), situation, *effort)
            }),
        }
    }
}

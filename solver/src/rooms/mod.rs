//! Blocking the adventurer's view inside a room, turn by turn, so that each trip reveals little
//! and the room gives as many destinations as it can. `docs/training.md` has the method.

// The hidden modules are public for the trainer's sake alone.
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
mod traffic;
#[doc(hidden)]
pub mod value;
#[doc(hidden)]
pub mod window;

use treant_tools::{Board, Cell};

use self::network::Network;
use self::routes::{Routes, direction};
use self::situation::{Planting, Situation};
use self::value::Appraiser;

/// How a room chooses where to plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Plant nothing.
    Open,
    /// Block each ray as near as is harmless. It takes almost no time.
    Rule,
    /// Choose by the trained network, looking one move ahead.
    Learned,
}

/// One room, through one game.
#[derive(Clone)]
pub struct Room {
    /// It may be changed between turns: to [`Policy::Rule`], say, when time runs short.
    pub policy: Policy,
    situation: Situation,
    /// The adventurer's routes after his last look in the room.
    routes: Box<Routes>,
    appraiser: Box<Appraiser>,
    has_begun: bool,
    was_inside: bool,
}

impl Room {
    /// A room of the cells in `area`, first trees included. `door` is the corridor's last cell and
    /// the only way in: everything else round the room must be a tree or the border.
    pub fn new(door: Cell, area: &Board, trees: &Board, policy: Policy) -> Room {
        Room {
            policy,
            situation: Situation::new(door, area, trees),
            routes: Box::default(),
            appraiser: Box::default(),
            has_begun: false,
            was_inside: false,
        }
    }

    /// Appends this turn's treants to `plant`. Call it on every turn, before the adventurer looks.
    ///
    /// They stand on unrevealed empty cells of the area. The way back to the door is always
    /// revealed, so it stays open; other parts of the room may be cut off.
    pub fn turn(&mut self, adventurer: Cell, revealed: &Board, plant: &mut Vec<Cell>) {
        if self.situation.guesses.is_empty() {
            return;
        }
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
        let (situation, appraiser) = (&self.situation, &mut self.appraiser);
        match self.policy {
            Policy::Open => [None; 4],
            Policy::Rule => rule::planting(situation),
            Policy::Learned => foresight::planting(appraiser, Network::trained(), situation),
        }
    }
}

//! What the rest of the game means to one room. A room counts its gains in destinations.

/// A draw ends the game if it is the flower. It counts here as more than one cell, because a
/// geometric mean gives the short games more weight.
const FLOWER: f32 = 1.35;
/// The steps that a destination adds in the other room, by making him leave it and come back.
const STEPS_ELSEWHERE: f32 = 4.0;
/// The network has met no smaller chance of leaving.
const LEAST_ELSEWHERE: f32 = 0.25;

/// The figures from outside that decide how a room should be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stakes {
    /// What a step in the room is worth.
    pub step: f32,
    /// The chance that a new destination lies outside the room.
    pub elsewhere: f32,
}

impl Stakes {
    /// The stakes of either of two like rooms, `length` steps apart. Every second destination then
    /// makes a trip down the corridor.
    pub fn of_corridor(length: f32) -> Stakes {
        Stakes { step: 1.0 / (0.5 * length + STEPS_ELSEWHERE), elsewhere: 0.5 }
    }

    /// These stakes, for a room that has `own` of `all` the rooms' unseen cells.
    pub fn shared(self, own: usize, all: usize) -> Stakes {
        // The one cell more is the flower.
        let elsewhere = 1.0 - own as f32 / (all + 1) as f32;
        Stakes { elsewhere: elsewhere.max(LEAST_ELSEWHERE), ..self }
    }
}

impl Default for Stakes {
    /// Those of a forest of the middle size.
    fn default() -> Stakes {
        Stakes::of_corridor(250.0)
    }
}

/// The weight that the game keeps while one of `unseen` cells is drawn: the flower may come first.
pub fn survival(unseen: usize) -> f32 {
    unseen as f32 / (unseen as f32 + FLOWER)
}

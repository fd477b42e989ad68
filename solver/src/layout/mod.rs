//! The strongest strategy: two rooms, the longest corridor between them, and pockets off it.

mod anneal;
mod corridor;
mod moves;
mod pockets;
mod risk;
mod room_shape;
mod sketch;
mod start;
mod window;

use treant_tools::{Board, Cell, Forest};

use self::corridor::{Corridor, Site};
use crate::budget::Budget;
use crate::rng::Rng;
use crate::tuning::Tuning;

/// The forest as it stands after the first turn.
#[derive(Clone)]
pub struct Layout {
    /// The treants to plant.
    pub walls: Board,
    /// Each room's door and cells. A pocket is played as a small room, with its gap for a door.
    pub rooms: Vec<(Cell, Board)>,
}

impl Layout {
    /// Searches for a layout. A tiny or crowded forest may have none.
    pub fn search(
        forest: &Forest,
        tuning: &Tuning,
        budget: &Budget,
        rng: &mut Rng,
    ) -> Option<Layout> {
        let site = Site::new(forest, tuning);
        let starts = start::starts(&site, budget, rng);
        let corridor = anneal::race(starts, budget, rng)?;
        Some(Layout::of(&corridor))
    }

    fn of(corridor: &Corridor<'_>) -> Layout {
        let mut floor = corridor.open[0] | corridor.open[1];
        let mut rooms: Vec<_> = corridor.rooms.iter().map(|room| (room.door, room.area)).collect();
        rooms.extend(pockets::carve(corridor));
        for &(door, area) in &rooms {
            floor |= area;
            floor.insert(door);
        }
        Layout { walls: (floor.grown() - floor) & corridor.site.floor, rooms }
    }
}

//! What the network is told about each unseen cell.

use treant_tools::Dir;

use super::patches::Patches;
use super::situation::{Guess, Situation};
use super::traffic::Traffic;
use super::window::{WINDOW, window};

/// The numbers that the network is given besides the window.
pub const MEASURES: usize = 40;

/// The network's input for one unseen cell.
#[derive(Clone, Copy)]
pub struct Features {
    /// The rows of the window. The way to the door is up, and the busier side is left.
    pub rows: [u16; WINDOW],
    /// Counts, distances and chances, each squashed to lie between -1 and 1.
    pub measures: [f32; MEASURES],
}

/// The searches that the features are read from.
#[derive(Clone, Default)]
pub struct Survey {
    /// From the adventurer: the trip under way.
    pub trip: Traffic,
    /// From the door: the trips to come.
    later: Traffic,
    patches: Patches,
}

impl Survey {
    /// Appends the features of each unseen cell, in the order of the guesses.
    /// The routes of `self.trip` must be those of the last look.
    #[inline(always)]
    pub fn describe(&mut self, situation: &Situation, features: &mut Vec<Features>) {
        self.later.routes.search(situation.door, situation.passable());
        self.later.count(situation);
        self.trip.count(situation);
        self.patches.find(situation, &self.trip, &self.later);
        for guess in &situation.guesses {
            features.push(self.features(situation, guess));
        }
    }

    #[inline(always)]
    fn features(&self, situation: &Situation, guess: &Guess) -> Features {
        let cell = guess.cell;
        let back = self.later.routes.way_back(cell);
        let sides = back.sides();
        let bustle = |dir: Dir| {
            let next = cell.step(dir);
            self.later.at(next).cells + f32::from(self.later.routes.rank(next) != 0)
        };
        let busier = sides[usize::from(bustle(sides[1]) > bustle(sides[0]))];
        let around = [back, busier, busier.opposite(), back.opposite()].map(|dir| cell.step(dir));
        let later_cells = around.map(|next| self.later.at(next).cells);
        let trip_cells = around.map(|next| self.trip.at(next).cells);
        let trip_chances = around.map(|next| self.trip.at(next).chance);

        let (trip, later, patch) = (self.trip.at(cell), self.later.at(cell), self.patches.of(cell));
        let (trip_gate, later_gate) = (self.trip.ranked(trip.gate), self.later.ranked(later.gate));
        let detour = trip.distance + later.distance - self.trip.at(situation.door).distance;
        let unseen = situation.guesses.len() as f32;
        // Each value comes with the size at which it is squashed to 0.
        let raw: [(f32, f32); MEASURES] = [
            (later.cells, 2.0),
            (later_cells[0], 4.0),
            (later_cells[1], 3.0),
            (later_cells[2], 3.0),
            (later_cells[3], 3.0),
            (largest(later_cells), 2.0),
            (largest(later_cells), 16.0),
            (self.later.two_before(later).cells, 8.0),
            (later_gate.cells, 12.0),
            (later.depth.into(), 3.0),
            (later.distance.into(), 20.0),
            (back.is_vertical().into(), 0.5),
            (trip.chance, 0.2),
            (trip_chances[0], 0.3),
            (trip_chances[1], 0.3),
            (trip_chances[2], 0.3),
            (trip_chances[3], 0.3),
            (largest(trip_chances), 0.1),
            (largest(trip_chances), 1.0),
            (self.trip.two_before(trip).chance, 0.5),
            (trip_gate.chance, 0.5),
            (trip.cells, 2.0),
            (trip_cells[0], 4.0),
            (trip_cells[1], 3.0),
            (trip_cells[3], 3.0),
            (largest(trip_cells), 6.0),
            (trip_gate.cells, 12.0),
            (trip.depth.into(), 3.0),
            (trip.distance.into(), 4.0),
            (detour.into(), 6.0),
            (patch.cells, 4.0),
            (patch.mouths, 3.0),
            (patch.chance, 0.5),
            (patch.later_entries / patch.cells, 1.0),
            ((patch.chance_of_entry - patch.chance).abs(), 0.2),
            (guess.chance, 0.05),
            (guess.chance + situation.leaving / unseen, 0.7),
            (situation.leaving, 0.5),
            (unseen, 4.0),
            (unseen, 60.0),
        ];
        let mut measures = [0.0; MEASURES];
        for (measure, &(value, middle)) in measures.iter_mut().zip(&raw) {
            *measure = (value - middle) / (value + middle);
        }
        Features { rows: window(&situation.unseen, &situation.floor, cell, back, busier), measures }
    }
}

#[inline(always)]
fn largest(values: [f32; 4]) -> f32 {
    // Unlike `f32::max`, this is one instruction.
    let larger = |one: f32, other: f32| if one > other { one } else { other };
    larger(larger(values[0], values[1]), larger(values[2], values[3]))
}

//! What the network is told about each unseen cell.

use treant_tools::{CellMap, Dir};

use super::patches::Patches;
use super::situation::{Guess, Situation};
use super::stakes::Stakes;
use super::traffic::Traffic;
use super::window::{WINDOW, window};

/// The numbers that the network is given besides the window.
pub const MEASURES: usize = 48;

/// The network's input for one unseen cell.
#[derive(Clone, Copy)]
pub struct Features {
    /// The rows of the window. The way to the door is up, and the busier side is left.
    pub rows: [u16; WINDOW],
    /// Counts, distances and chances, each squashed to lie between -1 and 1.
    pub measures: [f32; MEASURES],
    /// The places of its unseen neighbours in the room's list, turned as the window is. Any other
    /// neighbour has the place after the last.
    pub neighbours: [u16; 4],
    /// The number of its patch.
    pub patch: u16,
    /// What it is worth if it is drawn: one destination, and the steps there and back.
    pub prize: f32,
}

/// The searches that the features are read from.
#[derive(Clone)]
pub struct Survey {
    /// From the adventurer: the trip under way.
    pub trip: Traffic,
    /// From the door: the trips to come.
    later: Traffic,
    patches: Patches,
    /// The place of each unseen cell among the guesses.
    places: CellMap<u16>,
}

impl Default for Survey {
    fn default() -> Survey {
        let (trip, later, patches) = Default::default();
        Survey { trip, later, patches, places: CellMap::filled(0) }
    }
}

impl Survey {
    /// Counts the traffic of `situation`. The routes of `self.trip` must be those of its last look.
    pub fn take(&mut self, situation: &Situation) {
        self.later.routes.search(situation.door, situation.passable());
        self.later.count(situation);
        self.trip.count(situation);
    }

    /// The steps expected to the next destination in the room, and those to the door.
    pub fn steps_ahead(&self, situation: &Situation) -> (f32, f32) {
        let exit = f32::from(self.trip.at(situation.door).distance);
        let (mut direct, mut from_door) = (0.0, 0.0);
        for guess in &situation.guesses {
            direct += guess.chance * f32::from(self.trip.at(guess.cell).distance);
            from_door += f32::from(self.later.at(guess.cell).distance);
        }
        let return_trip = exit + from_door / situation.guesses.len().max(1) as f32;
        (direct + situation.leaving * return_trip, exit)
    }

    /// Sets `features` to those of each unseen cell, in the order of the guesses.
    #[inline(always)]
    pub fn describe(&mut self, situation: &Situation, features: &mut Vec<Features>) {
        self.later.share(situation.guesses.len());
        self.patches.find(situation, &self.trip, &self.later);
        for (place, guess) in situation.guesses.iter().enumerate() {
            self.places[guess.cell] = place as u16;
        }
        features.clear();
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
        let corners = [(0, busier), (0, busier.opposite()), (3, busier), (3, busier.opposite())]
            .map(|(end, side)| around[end].step(side));
        let later_cells = around.map(|next| self.later.at(next).cells);
        let trip_cells = around.map(|next| self.trip.at(next).cells);
        let trip_chances = around.map(|next| self.trip.at(next).chance);

        let (trip, later, patch) = (self.trip.at(cell), self.later.at(cell), self.patches.of(cell));
        let (trip_gate, later_gate) = (self.trip.ranked(trip.gate), self.later.ranked(later.gate));
        let detour = trip.distance + later.distance - self.trip.at(situation.door).distance;
        let unseen = situation.guesses.len() as f32;
        let Stakes { step, elsewhere } = situation.stakes;
        let walk = 2.0 * step * (f32::from(later.distance) - (1.0 - elsewhere) * later.shared);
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
            (largest(corners.map(|corner| self.later.at(corner).cells)), 4.0),
            (later_gate.cells, 12.0),
            (later_gate.cells / unseen, 0.3),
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
            (largest(corners.map(|corner| self.trip.at(corner).chance)), 0.3),
            (trip_gate.chance, 0.5),
            (trip.cells, 2.0),
            (trip_cells[0], 4.0),
            (trip_cells[1], 3.0),
            (trip_cells[2], 3.0),
            (trip_cells[3], 3.0),
            (largest(trip_cells), 6.0),
            (trip_gate.cells, 12.0),
            (trip.depth.into(), 3.0),
            (trip.distance.into(), 4.0),
            (detour.into(), 6.0),
            (patch.cells, 4.0),
            (patch.cells, 24.0),
            (patch.mouths, 3.0),
            (patch.chance, 0.5),
            (patch.later_entries / patch.cells, 1.0),
            ((patch.chance_of_entry - patch.chance).abs(), 0.2),
            (guess.chance, 0.05),
            (guess.chance + situation.leaving / unseen, 0.7),
            (situation.leaving, 0.5),
            (unseen, 4.0),
            (unseen, 60.0),
            (walk, 0.3),
            (step, 0.01),
            (elsewhere, 0.5),
        ];
        let mut measures = [0.0; MEASURES];
        for (measure, &(value, middle)) in measures.iter_mut().zip(&raw) {
            *measure = (value - middle) / (value + middle);
        }
        let place = |next| {
            if situation.unseen.contains(next) {
                self.places[next]
            } else {
                situation.guesses.len() as u16
            }
        };
        Features {
            rows: window(&situation.unseen, &situation.floor, cell, back, busier),
            measures,
            neighbours: around.map(place),
            patch: self.patches.label(cell),
            prize: 1.0 + walk,
        }
    }
}

#[inline(always)]
fn largest(values: [f32; 4]) -> f32 {
    // Unlike `f32::max`, this is one instruction.
    let larger = |one: f32, other: f32| if one > other { one } else { other };
    larger(larger(values[0], values[1]), larger(values[2], values[3]))
}

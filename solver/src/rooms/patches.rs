//! Connected patches of unseen cells. A small patch with one mouth is a sure destination.

use treant_tools::{Cell, CellMap};

use super::situation::Situation;
use super::traffic::Traffic;

/// Unseen cells that touch one another.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    /// How many there are.
    pub cells: f32,
    /// The sides that they share with seen floor.
    pub mouths: f32,
    /// The chance that the destination is among them.
    pub chance: f32,
    /// The routes from the door that first meet an unseen cell here.
    pub later_entries: f32,
    /// The chance that the trip under way does.
    pub chance_of_entry: f32,
}

/// The patch of each unseen cell.
#[derive(Clone)]
pub struct Patches {
    labels: CellMap<u16>,
    patches: Vec<Patch>,
    queue: Vec<Cell>,
}

impl Default for Patches {
    fn default() -> Patches {
        Patches { labels: CellMap::filled(0), patches: Vec::new(), queue: Vec::new() }
    }
}

impl Patches {
    /// Replaces the patches with those of `situation`.
    pub fn find(&mut self, situation: &Situation, trip: &Traffic, later: &Traffic) {
        let open = situation.floor - situation.unseen;
        let mut unlabelled = situation.unseen;
        self.patches.clear();
        self.queue.resize(situation.guesses.len() + 1, Cell::default());
        for guess in &situation.guesses {
            if unlabelled.contains(guess.cell) {
                unlabelled.remove(guess.cell);
                self.queue[0] = guess.cell;
                let (mut done, mut found, mut mouths) = (0, 1, 0);
                while done < found {
                    let cell = self.queue[done];
                    done += 1;
                    self.labels[cell] = self.patches.len() as u16;
                    for &next in &cell.neighbours() {
                        self.queue[found] = next;
                        found += usize::from(unlabelled.contains(next));
                        unlabelled.remove(next);
                        mouths += u16::from(open.contains(next));
                    }
                }
                self.patches.push(Patch {
                    cells: found as f32,
                    mouths: mouths.into(),
                    ..Patch::default()
                });
            }
            let patch = &mut self.patches[usize::from(self.labels[guess.cell])];
            patch.chance += guess.chance;
            let (trip, later) = (trip.at(guess.cell), later.at(guess.cell));
            patch.later_entries += f32::from(later.depth == 1) * (later.cells + 1.0);
            patch.chance_of_entry += f32::from(trip.depth == 1) * (trip.chance + guess.chance);
        }
    }

    /// The number, from 0, of the patch that holds the unseen `cell`.
    #[inline]
    pub fn label(&self, cell: Cell) -> u16 {
        self.labels[cell]
    }

    /// The patch that holds the unseen `cell`.
    #[inline]
    pub fn of(&self, cell: Cell) -> &Patch {
        &self.patches[usize::from(self.labels[cell])]
    }
}

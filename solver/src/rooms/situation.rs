//! What the solver knows of one room: the map, and a Bayesian guess at the destination.

use treant_tools::{Board, Cell, Dir};

use super::routes::Routes;
use super::stakes::Stakes;
use crate::sight::ray;

/// Where to plant on each of the adventurer's four rays, in the order of [`Dir::ALL`].
pub type Planting = [Option<Cell>; 4];

/// An unseen cell, and the chance that it is the destination.
#[derive(Clone, Copy)]
pub struct Guess {
    /// The cell.
    pub cell: Cell,
    /// The chance.
    pub chance: f32,
}

/// A room with the adventurer in it. Cells that he knows he cannot reach count as walls.
#[derive(Clone, Default)]
pub struct Situation {
    /// The only way in.
    pub door: Cell,
    /// Where he stands.
    pub adventurer: Cell,
    /// The cells that can still become a destination, trees included.
    pub unseen: Board,
    /// The cells with no tree, seen or not.
    pub floor: Board,
    /// One for each unseen cell.
    pub guesses: Vec<Guess>,
    /// The chance that the destination is outside the room.
    pub leaving: f32,
    /// What the rest of the game means to the room.
    pub stakes: Stakes,
}

impl Situation {
    /// The adventurer on the door of an unseen room, before he looks.
    pub fn new(door: Cell, area: &Board, trees: &Board, stakes: Stakes) -> Situation {
        let (mut unseen, mut floor) = (*area, *area - *trees);
        floor.insert(door);
        // Floor that the first trees seal off is never walked on, so it is as good as trees.
        floor = floor.flood(door);
        unseen.remove(door);
        let guesses = unseen.cells().map(|cell| Guess { cell, chance: 0.0 }).collect();
        let mut situation =
            Situation { door, adventurer: door, unseen, floor, guesses, leaving: 0.0, stakes };
        situation.enter();
        situation
    }

    /// The cells that the adventurer believes he can walk on.
    pub fn passable(&self) -> Board {
        self.unseen | self.floor
    }

    /// The cells on one of his rays where a treant could stand, nearest first.
    pub fn sites(&self, dir: Dir) -> impl Iterator<Item = Cell> + '_ {
        ray(&self.floor, self.adventurer, dir).filter(move |&cell| self.unseen.contains(cell))
    }

    /// Whether any of his rays has a site.
    pub fn offers_a_choice(&self) -> bool {
        Dir::ALL.iter().any(|&dir| self.sites(dir).next().is_some())
    }

    /// He comes in from the corridor, so his destination is one of the unseen cells.
    pub fn enter(&mut self) {
        self.adventurer = self.door;
        self.leaving = 0.0;
        let chance = 1.0 / self.guesses.len() as f32;
        self.guesses.iter_mut().for_each(|guess| guess.chance = chance);
    }

    /// Plants, lets him look, and leaves his routes in `routes`.
    /// Returns the chance that this ended his destination, by showing it or by cutting it off.
    pub fn look(&mut self, planting: &Planting, routes: &mut Routes) -> f32 {
        planting.iter().flatten().for_each(|&cell| self.floor.remove(cell));
        for &dir in &Dir::ALL {
            let mut cell = self.adventurer;
            while self.floor.contains(cell) {
                cell = cell.step(dir);
                self.unseen.remove(cell);
            }
        }
        routes.search(self.adventurer, self.passable());

        let (unseen, floor) = (&mut self.unseen, &mut self.floor);
        let mut ended = 0.0;
        self.guesses.retain(|guess| {
            if routes.rank(guess.cell) == 0 {
                unseen.remove(guess.cell);
                floor.remove(guess.cell);
            }
            let stays = unseen.contains(guess.cell);
            if !stays {
                ended += guess.chance;
            }
            stays
        });
        self.draw_again(ended);
        ended
    }

    /// He steps in `dir`, which rules out each destination whose route starts another way.
    /// `routes` are those of the last look.
    pub fn step(&mut self, dir: Dir, routes: &Routes) {
        let first_steps = routes.first_steps();
        let agrees = |cell: Cell| f32::from(first_steps[routes.rank(cell)] == Some(dir));
        self.adventurer = self.adventurer.step(dir);
        self.leaving *= agrees(self.door);
        let mut total = self.leaving;
        for guess in &mut self.guesses {
            guess.chance *= agrees(guess.cell);
            total += guess.chance;
        }
        if total > 0.0 {
            self.leaving /= total;
            self.guesses.iter_mut().for_each(|guess| guess.chance /= total);
        } else {
            // He is trying a short cut through a wall of the room that he has not seen yet.
            self.draw_again(1.0);
        }
    }

    /// Each situation that his next move may lead to, with its chance. A trip out of the room and
    /// back counts as one move. `routes` are those of the last look.
    pub fn sequels(&self, routes: &Routes) -> Vec<(f32, Situation)> {
        let first_steps = routes.first_steps();
        let mut chances = [0.0; 5];
        let way = |cell: Cell| first_steps[routes.rank(cell)].map_or(4, |dir| dir as usize);
        chances[way(self.door)] = self.leaving;
        self.guesses.iter().for_each(|guess| chances[way(guess.cell)] += guess.chance);
        let sequel = |(way, &chance): (usize, &f32)| {
            let mut next = self.clone();
            match Dir::ALL.get(way) {
                Some(&dir) => next.step(dir, routes),
                None => next.enter(),
            }
            (chance, next)
        };
        chances.iter().enumerate().filter(|&(_, &chance)| chance > 0.0).map(sequel).collect()
    }

    /// Shares out `chance` as the queue does when it gives a new destination.
    fn draw_again(&mut self, chance: f32) {
        let outside = if self.guesses.is_empty() { chance } else { chance * self.stakes.elsewhere };
        self.leaving += outside;
        let share = (chance - outside) / self.guesses.len() as f32;
        self.guesses.iter_mut().for_each(|guess| guess.chance += share);
    }
}

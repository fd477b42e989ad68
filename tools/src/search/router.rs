//! Shortest routes, with ties broken as the adventurer breaks them.

use super::lanes::{ForestLanes, with_best_vectors};
use crate::grid::{Cell, Dir};

/// Layers between two checks that a search still gains ground.
const STALL_CHECK: usize = 8;

/// Room for this many is made at once, since growing by steps copies large layers.
const USUAL_LAYERS: usize = 256;

/// Finds routes, and keeps its memory between them.
#[derive(Default)]
pub(crate) struct Router {
    /// Entry `d` holds the cells at most `d` steps from the goal.
    within: Vec<ForestLanes>,
}

impl Clone for Router {
    /// The layers are scratch, so a copy starts without them.
    fn clone(&self) -> Self {
        Router::default()
    }
}

impl Router {
    /// Sets `route` to the cells after `start` on the shortest way through `open` to `goal`, taking
    /// the first direction wherever there is a choice. With no way, returns the goal's component.
    /// Takes O(N) for each step of the route. Since the last call, `open` may only have lost cells.
    pub fn find(
        &mut self,
        open: &ForestLanes,
        start: Cell,
        goal: Cell,
        route: &mut Vec<Cell>,
    ) -> Result<(), &ForestLanes> {
        let found = with_best_vectors(
            #[inline(always)]
            || {
                // A new tree lies near the start, so most layers round the same goal still hold.
                if !self.within.first().is_some_and(|first| first.contains(goal)) {
                    self.within.clear();
                }
                while let Some(last) = self.within.last() {
                    if !last.contains(start) && last.without(open).is_empty() {
                        break;
                    }
                    self.within.pop();
                }
                self.trace(start, goal, route, |near| near.spread(open), |_, _| true)
            },
        );
        if found { Ok(()) } else { Err(&self.within[self.within.len() - 1]) }
    }

    /// As [`Router::find`], where only the cells of `exits[dir]` may be left in direction `dir`.
    #[inline(always)]
    pub fn find_one_way(
        &mut self,
        exits: &[ForestLanes; 4],
        start: Cell,
        goal: Cell,
        route: &mut Vec<Cell>,
    ) -> bool {
        self.within.clear();
        let found = self.trace(
            start,
            goal,
            route,
            #[inline(always)]
            |near| {
                let up = near.behind(Dir::Up).and(&exits[0]);
                let down = near.behind(Dir::Down).and(&exits[1]);
                let left = near.behind(Dir::Left).and(&exits[2]);
                let right = near.behind(Dir::Right).and(&exits[3]);
                near.or(&up).or(&down).or(&left).or(&right)
            },
            #[inline(always)]
            |cell, dir| exits[dir as usize].contains(cell),
        );
        // These layers would mislead `find`.
        self.within.clear();
        found
    }

    /// Adds layers to those that are kept, until one holds `start`.
    #[inline(always)]
    fn trace(
        &mut self,
        start: Cell,
        goal: Cell,
        route: &mut Vec<Cell>,
        widen: impl Fn(&ForestLanes) -> ForestLanes,
        may_leave: impl Fn(Cell, Dir) -> bool,
    ) -> bool {
        route.clear();
        if self.within.is_empty() {
            self.within.reserve(USUAL_LAYERS);
            self.within.push(ForestLanes::only(goal));
        }
        loop {
            let count = self.within.len();
            let last = &self.within[count - 1];
            if last.contains(start) {
                break;
            }
            if count.is_multiple_of(STALL_CHECK) && last.without(&self.within[count - 2]).is_empty()
            {
                return false;
            }
            let next = widen(last);
            self.within.push(next);
        }
        let mut here = start;
        for nearer in self.within.iter().rev().skip(1) {
            let leads_on = |dir| nearer.contains(here.step(dir)) && may_leave(here, dir);
            let ways = [Dir::Up, Dir::Down, Dir::Left];
            here = here.step(ways.iter().copied().find(|&dir| leads_on(dir)).unwrap_or(Dir::Right));
            route.push(here);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Board;

    #[test]
    fn the_portable_path_finds_the_routes_of_the_vector_path() {
        let floor: Board =
            Board::rectangle(40, 40).cells().filter(|cell| cell.index() * 7919 % 23 > 5).collect();
        let (open, start) = (ForestLanes::of(&floor), floor.cells().nth(600).unwrap());
        let (mut router, mut fast, mut plain) = (Router::default(), Vec::new(), Vec::new());
        let mut longest = 0;
        for goal in floor.cells() {
            let found = Router::default().trace(
                start,
                goal,
                &mut plain,
                |near| near.spread(&open),
                |_, _| true,
            );
            assert_eq!(router.find(&open, start, goal, &mut fast).is_ok(), found);
            assert_eq!(fast, plain);
            longest = longest.max(fast.len());
        }
        assert!(longest > 20);
    }
}

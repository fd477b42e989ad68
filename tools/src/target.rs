//! The 0-1 BFS target: an estimate, made with the queue in hand, of what a case has to offer.

use crate::board::Board;
use crate::case::Case;
use crate::grid::{Cell, Dir};
use crate::search::{ForestLanes, Router, with_best_vectors};

/// The length of a walk through the queue, up to the flower, that enters as few new cells as it can.
///
/// The entrance and the cells after the flower in the queue start as *checked*. Each earlier entry
/// that is unchecked and in reach is walked to by the route that enters the fewest unchecked cells,
/// then is shortest, then takes the first direction; its cells become checked. The shortest way to
/// the flower comes last. It is no bound: a solver may score more.
pub fn target(case: &Case) -> u32 {
    let forest = &case.forest;
    let (before, after) = case.queue.split_at(case.flower_rank());
    let mut here = forest.entrance();
    let mut floor = forest.floor();
    floor.remove(forest.flower);
    let open = ForestLanes::of(&floor.flood(here));
    let checked: Board = after.iter().copied().chain(Some(here)).collect();
    let mut checked = ForestLanes::of(&checked).and(&open);

    let (mut router, mut route, mut total) = (Router::default(), Vec::new(), 0);
    for &goal in before {
        if checked.contains(goal) || !open.contains(goal) {
            continue;
        }
        with_best_vectors(
            #[inline(always)]
            || {
                let exits = thrifty_steps(&open, &checked, here, goal);
                router.find_one_way(&exits, here, goal, &mut route)
            },
        );
        route.iter().for_each(|&cell| checked.insert(cell));
        total += route.len();
        here = goal;
    }
    if router.find(&ForestLanes::of(&forest.floor()), here, forest.flower, &mut route).is_ok() {
        total += route.len();
    }
    total as u32
}

/// For each direction, the cells whose step that way is on some route from `start` that has entered
/// the fewest unchecked cells. This is the 0-1 BFS, one level of cost at a time, until the
/// unchecked `goal` is met.
#[inline(always)]
fn thrifty_steps(
    open: &ForestLanes,
    checked: &ForestLanes,
    start: Cell,
    goal: Cell,
) -> [ForestLanes; 4] {
    let mut exits = [ForestLanes::EMPTY; 4];
    let mut unreached = *open;
    let mut gates = ForestLanes::only(start);
    loop {
        let free = checked.and(&unreached);
        let level = flood(gates, &free.or(&gates));
        unreached = unreached.without(&level);
        gates = level.spread(&unreached);
        // A step costs what it should if it stays on the level for free, or pays to rise by one.
        let entries = level.and(&free).or(&gates);
        for (exit, &dir) in exits.iter_mut().zip(&Dir::ALL) {
            *exit = exit.or(&entries.behind(dir).and(&level));
        }
        if gates.contains(goal) {
            return exits;
        }
    }
}

#[inline(always)]
fn flood(mut reached: ForestLanes, open: &ForestLanes) -> ForestLanes {
    loop {
        let nearly = reached.spread(open).spread(open);
        reached = nearly.spread(open);
        if reached.without(&nearly).is_empty() {
            return reached;
        }
    }
}

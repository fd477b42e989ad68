//! Trying a plan on queues of the solver's own making.

use treant_tools::{Case, Cell, Forest};

use crate::budget::Budget;
use crate::plan::Plan;
use crate::rng::Rng;

/// The games that each rival plays.
const GAMES: usize = 6;

/// A case in `forest` with a random queue, of which `share`, from 0 to 1, is before the flower.
pub fn random_case(forest: &Forest, share: f64, rng: &mut Rng) -> Case {
    let is_ordinary = |&cell: &Cell| cell != forest.entrance() && cell != forest.flower;
    let mut queue: Vec<Cell> = forest.inside().cells().filter(is_ordinary).collect();
    rng.shuffle(&mut queue);
    let rank = (share * (queue.len() + 1) as f64) as usize;
    queue.insert(rank.min(queue.len()), forest.flower);
    Case { forest: forest.clone(), queue }
}

/// The plan with the best geometric mean score, of `first` and the `rivals` that there is time for.
pub(crate) fn best_of(
    forest: &Forest,
    first: Plan,
    rivals: Vec<Plan>,
    budget: &Budget,
    rng: &mut Rng,
) -> Plan {
    if rivals.is_empty() {
        return first;
    }
    let case = |game| random_case(forest, (game as f64 + 0.5) / GAMES as f64, rng);
    let cases: Vec<Case> = (0..GAMES).map(case).collect();
    let log_score = |plan: &Plan| -> f64 {
        let score = |case| plan.clone().simulate(case).map_or(0, |outcome| outcome.score);
        cases.iter().map(|case| f64::from(score(case)).ln()).sum()
    };
    let mut best = (log_score(&first), first);
    for rival in rivals.into_iter().take_while(|_| !budget.is_search_time_up()) {
        let total = log_score(&rival);
        if total > best.0 {
            best = (total, rival);
        }
    }
    best.1
}

//! The solver's side of the protocol.

use std::io::{self, BufRead, Write};

use treant_tools::Board;
use treant_tools::protocol::{GIVE_UP, read_forest, read_turn, write_planting};

use crate::pace::Pace;
use crate::params::Params;
use crate::plan::Plan;

/// Plays one game against the judge at the other end of `input` and `output`.
pub fn play(input: &mut impl BufRead, output: &mut impl Write, params: &Params) -> io::Result<()> {
    let forest = read_forest(input)?;
    let budget = params.budget(forest.n);
    let mut plan = Plan::within(&forest, params, &budget);
    let mut pace = Pace::start();
    let mut revealed = Board::EMPTY;
    let (mut seen, mut plant, mut line) = (Vec::new(), Vec::new(), Vec::new());

    while let Some(adventurer) = read_turn(input, forest.n, &mut seen)? {
        if adventurer == forest.flower {
            break;
        }
        // The first turn's walls are most of the score, so they are sent however late it is.
        if plan.has_begun() && (plan.is_spent() || budget.is_game_time_up()) {
            output.write_all(GIVE_UP)?;
            return output.flush();
        }
        if budget.is_time_to_hurry() {
            plan.hurry();
        }
        seen.iter().for_each(|&cell| revealed.insert(cell));
        pace.time(|pace| {
            plan.turn_within(adventurer, &revealed, &mut plant, |turns| {
                budget.seconds_left().map_or(f64::INFINITY, |left| pace.work_within(left, turns))
            })
        });

        line.clear();
        write_planting(&mut line, &plant);
        output.write_all(&line)?;
        output.flush()?;
    }
    Ok(())
}

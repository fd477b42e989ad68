//! A replay as the data that the player draws. A cell is `row * n + column`.

use serde::Serialize;
use treant_tools::{Cell, CellMap, Dir, Forest};

use super::{Moment, Playback, Replay};

const STEP_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "ahc054/types.ts"))]
pub struct Recording {
    n: usize,
    flower: usize,
    flower_rank: usize,
    trees: Vec<usize>,
    sides: Vec<Game>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "ahc054/types.ts"))]
struct Game {
    label: String,
    outcome: String,
    last_turn: u32,
    walk: Path,
    /// By cell: the turn, or -1 for never.
    revealed_on: Vec<i64>,
    planted_on: Vec<i64>,
    plans: Vec<Plan>,
    sighting: Option<Moment>,
    fault: Option<Moment>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "ahc054/types.ts"))]
struct Plan {
    turn: u32,
    queue_taken: usize,
    route: Path,
}

/// Three steps to a character. Even a new 1,000-step route from every cell stays under 1 MB.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "ahc054/types.ts"))]
struct Path {
    start: usize,
    length: usize,
    steps: String,
}

impl Recording {
    pub fn new(Replay { case, games }: &Replay) -> Self {
        let forest = &case.forest;
        Self {
            n: forest.n,
            flower: number(forest, forest.flower),
            flower_rank: case.flower_rank(),
            trees: forest.trees.cells().map(|cell| number(forest, cell)).collect(),
            sides: games.iter().map(|side| game(forest, side)).collect(),
        }
    }
}

fn game(forest: &Forest, side: &Playback) -> Game {
    let trace = &side.trace;
    let turns = |by_cell: &CellMap<Option<u32>>| {
        forest.inside().cells().map(|cell| by_cell[cell].map_or(-1, i64::from)).collect()
    };
    let plans = trace.plans.iter().map(|plan| Plan {
        turn: plan.turn,
        queue_taken: plan.queue_taken,
        route: path(forest, &plan.route),
    });
    Game {
        label: side.label.clone(),
        outcome: side.outcome(),
        last_turn: trace.last_turn(),
        walk: path(forest, &trace.walk),
        revealed_on: turns(&trace.revealed_on),
        planted_on: turns(&trace.planted_on),
        plans: plans.collect(),
        sighting: side.sighting(),
        fault: side.fault(),
    }
}

fn number(forest: &Forest, cell: Cell) -> usize {
    cell.row() * forest.n + cell.col()
}

fn path(forest: &Forest, cells: &[Cell]) -> Path {
    let direction =
        |pair: &[Cell]| Dir::ALL.iter().take_while(|&&dir| pair[0].step(dir) != pair[1]).count();
    let directions: Vec<usize> = cells.windows(2).map(direction).collect();
    let digit = |three: &[usize]| three.iter().rfold(0, |digit, dir| digit << 2 | dir);
    let steps = directions.chunks(3).map(|three| char::from(STEP_DIGITS[digit(three)])).collect();
    Path { start: number(forest, cells[0]), length: directions.len(), steps }
}

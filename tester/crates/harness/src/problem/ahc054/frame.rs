//! One turn of a replay as an SVG picture.

use anyhow::Result;
use askama::Template;
use treant_core::text::grouped;
use treant_tools::{Cell, Forest};

use super::replay::{Playback, Replay};

const BOARD_SIDE: usize = 640;
const MARGIN: usize = 12;
const LINE_HEIGHT: usize = 20;
/// The characters of a caption's line that fit under a board.
const LINE_LENGTH: usize = 110;

#[derive(Template)]
#[template(path = "frame.svg", escape = "html")]
struct Frame<'a> {
    title: String,
    width: usize,
    height: usize,
    cell_side: f64,
    boards: Vec<Board<'a>>,
}

struct Board<'a> {
    left: usize,
    caption: Vec<String>,
    /// Drawn under the route.
    ground: Vec<Shape>,
    route: &'a [Cell],
    /// Drawn over the route.
    figures: Vec<Shape>,
}

/// One of the template's shapes, on a cell.
struct Shape {
    shape: &'static str,
    cell: Cell,
    is_faint: bool,
}

pub fn render(title: &str, replay: &Replay, turn: u32) -> Result<String> {
    let (forest, pitch) = (&replay.case.forest, BOARD_SIDE + MARGIN);
    let sides = replay.games.iter().enumerate();
    let boards: Vec<Board> =
        sides.map(|(place, side)| board(forest, side, turn, MARGIN + place * pitch)).collect();
    let lines = boards.iter().map(|board| board.caption.len()).max().unwrap_or(0);
    let picture = Frame {
        title: printable(title),
        width: MARGIN + boards.len() * pitch,
        height: MARGIN + pitch + lines * LINE_HEIGHT,
        cell_side: BOARD_SIDE as f64 / forest.n as f64,
        boards,
    };
    Ok(picture.render()?)
}

fn board<'a>(forest: &Forest, side: &'a Playback, turn: u32, left: usize) -> Board<'a> {
    let trace = &side.trace;
    let turn = turn.min(trace.last_turn());
    let has_happened = |since: Option<u32>| since.is_some_and(|since| since <= turn);
    let mut ground = Vec::new();
    for cell in forest.inside().cells() {
        let is_revealed = has_happened(trace.revealed_on[cell]);
        let shapes = [
            ("revealed", is_revealed),
            ("tree", forest.trees.contains(cell)),
            ("treant", has_happened(trace.planted_on[cell])),
        ];
        let present = shapes.into_iter().filter(|&(_, is_present)| is_present);
        ground.extend(present.map(|(shape, _)| Shape { shape, cell, is_faint: !is_revealed }));
    }

    let (position, route) = (trace.position(turn), trace.route(turn));
    let fault = side.fault().filter(|fault| fault.turn <= turn);
    let blamed = fault.map(|fault| fault.cell.map_or(position, |[row, col]| Cell::new(row, col)));
    let figures = [
        ("flower", Some(forest.flower)),
        ("destination", route.last().copied()),
        ("adventurer", Some(position)),
        ("fault", blamed),
    ];
    let figures = figures
        .into_iter()
        .filter_map(|(shape, cell)| Some(Shape { shape, cell: cell?, is_faint: false }));

    let heading = format!("{} · turn {} · {}", side.outcome(), grouped(turn), side.label);
    let caption = std::iter::once(heading).chain(side.remarks()).map(|line| printable(&line));
    Board { left, caption: caption.collect(), ground, route, figures: figures.collect() }
}

/// One line of what XML can hold: it has no way to write most control characters.
fn printable(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    console::truncate_str(&text, LINE_LENGTH, "…").into_owned()
}

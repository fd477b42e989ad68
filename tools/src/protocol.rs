//! The lines that pass between judge and solver.
//!
//! The judge sends [`Forest::write`] once and [`write_turn`] before each turn and on arrival. The
//! solver reads them with [`read_forest`] and [`read_turn`], and answers with [`write_planting`] or
//! [`GIVE_UP`], which the judge reads with [`parse_answer`].

use std::io::{self, BufRead};

use crate::adventurer::Adventurer;
use crate::case::Forest;
use crate::fault::Fault;
use crate::grid::Cell;
use crate::text::{Lines, excerpt, push_cell, push_number, tokens, unsigned};

/// The answer that plants nothing for the rest of the game.
pub const GIVE_UP: &[u8] = b"-1\n";

/// What one line from the solver says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing: the line is skipped.
    Blank,
    /// Plant these cells, perhaps none, and play the turn.
    Plant,
    /// Play out the game with no more planting.
    GiveUp,
}

/// Reads one line from the solver of an `n` by `n` forest, and sets `cells` to what it plants.
#[inline]
pub fn parse_answer(line: &[u8], n: usize, cells: &mut Vec<Cell>) -> Result<Answer, Fault> {
    cells.clear();
    if line == b"0" {
        return Ok(Answer::Plant);
    }
    let mut tokens = tokens(line);
    let Some(first) = tokens.next() else { return Ok(Answer::Blank) };
    let count = std::str::from_utf8(first).ok().and_then(|token| token.parse::<i32>().ok());
    let count = match count {
        None => return Err(Fault::NotANumber(excerpt(first))),
        Some(-1) => return Ok(Answer::GiveUp),
        Some(count) if (0..=(n * n) as i32).contains(&count) => count,
        Some(_) => return Err(Fault::OutOfRange(excerpt(first))),
    };
    for _ in 0..count {
        cells.push(parse_cell(&mut tokens, n)?);
    }
    tokens.next().map_or(Ok(Answer::Plant), |_| Err(Fault::ExtraTokens))
}

fn parse_cell<'a>(tokens: &mut impl Iterator<Item = &'a [u8]>, n: usize) -> Result<Cell, Fault> {
    let mut coordinate = || {
        let token = tokens.next().ok_or(Fault::MissingTokens)?;
        match unsigned(token) {
            Some(value) if value < n => Ok(value),
            Some(_) => Err(Fault::OutOfRange(excerpt(token))),
            None => Err(Fault::NotANumber(excerpt(token))),
        }
    };
    Ok(Cell::new(coordinate()?, coordinate()?))
}

/// Appends the solver's line `m i1 j1 … im jm`.
pub fn write_planting(out: &mut Vec<u8>, cells: &[Cell]) {
    push_number(out, cells.len());
    for &cell in cells {
        out.push(b' ');
        push_cell(out, cell);
    }
    out.push(b'\n');
}

/// Appends the judge's two lines: where the adventurer is, and what was revealed last turn.
pub fn write_turn(out: &mut Vec<u8>, adventurer: &Adventurer<'_>) {
    push_cell(out, adventurer.position());
    out.push(b'\n');
    write_planting(out, adventurer.last_seen());
}

/// Reads the judge's opening lines.
pub fn read_forest(input: &mut impl BufRead) -> io::Result<Forest> {
    let mut text = Vec::new();
    read_line(input, &mut text)?;
    let [n, _, _] = Lines::new(&text).numbers("`N ti tj`").map_err(invalid)?;
    for _ in 0..n.min(crate::case::MAX_N) {
        read_line(input, &mut text)?;
    }
    Forest::parse(&mut Lines::new(&text)).map_err(invalid)
}

/// Reads the judge's two lines for a turn: returns the adventurer's cell and sets `seen` to the
/// newly revealed ones. Returns `None` if the judge has closed the pipe.
pub fn read_turn(
    input: &mut impl BufRead,
    n: usize,
    seen: &mut Vec<Cell>,
) -> io::Result<Option<Cell>> {
    let mut line = Vec::with_capacity(64);
    if !read_line(input, &mut line)? {
        return Ok(None);
    }
    let position = parse_cell(&mut tokens(&line), n).map_err(invalid)?;
    line.clear();
    read_line(input, &mut line)?;
    match parse_answer(&line, n, seen).map_err(invalid)? {
        Answer::Plant => Ok(Some(position)),
        _ => Err(invalid("the list of revealed cells is missing")),
    }
}

/// Appends input up to the end of the next line that is not blank, if there is one.
fn read_line(input: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<bool> {
    let start = text.len();
    while input.read_until(b'\n', text)? > 0 {
        if !text[start..].trim_ascii().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

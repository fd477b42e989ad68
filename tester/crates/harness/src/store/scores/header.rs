//! Finding the header of a CSV file of results, below any titles and notes.

use anyhow::{Result, bail};
use csv::StringRecord;

use super::cell::quoted;
use super::columns::Fixed;
use super::line_at;

/// How far into a file the header may start.
const MAX_TITLE_BYTES: usize = 1 << 16;
/// These two bound the search in a file that has no header.
const MAX_HEADER_BYTES: usize = 4 << 20;
const MAX_TRIES: usize = 64;

pub struct Header {
    /// The byte at which it starts.
    pub start: usize,
    pub cells: StringRecord,
    pub delimiter: u8,
}

pub fn reader(bytes: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(bytes)
}

/// The first row that some delimiter splits into `seed`, `score` and more.
pub fn find(text: &str) -> Result<Header> {
    let mut start = 0;
    let mut tries = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if start > MAX_TITLE_BYTES || tries == MAX_TRIES {
            break;
        }
        // A heading in quotes may go on to the next line.
        let is_wrapped = line.matches('"').count() % 2 == 1;
        if is_wrapped || line.to_lowercase().contains("seed") {
            tries += 1;
            if let Some(header) = at(text, start) {
                return Ok(header);
            }
        }
        start += line.len();
    }
    let first = quoted(text.trim_start().lines().next().unwrap_or_default());
    bail!("line {}: no header with the columns `seed` and `score`: {first}", line_at(text, 0))
}

fn at(text: &str, start: usize) -> Option<Header> {
    let bytes = &text.as_bytes()[start..text.len().min(start + MAX_HEADER_BYTES)];
    b",;\t|".iter().find_map(|&delimiter| {
        let cells = reader(bytes, delimiter).records().next()?.ok()?;
        let has = |column| cells.iter().any(|cell| Fixed::named(cell) == Some(column));
        (has(Fixed::Seed) && has(Fixed::Score)).then_some(Header { start, cells, delimiter })
    })
}

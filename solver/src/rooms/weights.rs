//! The network's weights as text: a line of whole numbers for each row.

use super::lanes::{Lanes, WIDTH};

/// The text holds each weight as a whole number of these.
const QUANTUM: f32 = 1.0 / 16384.0;

/// The text of `rows`.
pub fn text(rows: &[Lanes]) -> String {
    let line = |row: &Lanes| {
        row.0.map(|weight| ((weight / QUANTUM).round() as i32).to_string()).join(" ") + "\n"
    };
    rows.iter().map(line).collect()
}

/// Reads what [`text`] writes. An error names the line and the cause.
pub fn parse(text: &str) -> Result<Vec<Lanes>, String> {
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    lines
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(index, line)| parse_row(line).map_err(|why| format!("line {}: {}", index + 1, why)))
        .collect()
}

fn parse_row(line: &str) -> Result<Lanes, String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    if words.len() != WIDTH {
        return Err(format!("expected {} weights, found {}", WIDTH, words.len()));
    }
    let mut row = Lanes::ZERO;
    for (weight, word) in row.0.iter_mut().zip(words) {
        let quanta: i32 = word.parse().map_err(|_| format!("`{}` is not a whole number", word))?;
        *weight = quanta as f32 * QUANTUM;
    }
    Ok(row)
}

//! The terminal's width, and text and columns that are made to fit it.

use console::{Term, measure_text_width as width_of, truncate_str};

/// The space between two columns.
pub const GAP: usize = 2;
/// Text is not cut, or wrapped in a table, to less than these.
const LEAST_CUT: usize = 14;
const LEAST_WRAPPED: usize = 22;
const LEAST_TERMINAL: usize = 20;

/// `COLUMNS`, or else the terminal's own width. A pipe or a file has no limit, and so gets all.
pub fn of(stream: &Term) -> usize {
    let stated = std::env::var("COLUMNS").ok().and_then(|text| text.trim().parse().ok());
    let measured = || stream.size_checked().map(|(_, columns)| columns.into());
    let width = stated.filter(|&width| width > 0).or_else(measured);
    width.map_or(usize::MAX, |width: usize| width.max(LEAST_TERMINAL))
}

/// `text` broken at spaces, with `indent` spaces before each later line. A word, or a command in
/// backticks, is never broken.
pub fn wrapped(text: &str, width: usize, indent: usize) -> String {
    let mut lines = String::new();
    let mut used = 0;
    for word in words(text) {
        if used > indent && used + width_of(word.trim_end()) > width && !word.trim().is_empty() {
            lines.truncate(lines.trim_end().len());
            lines += &format!("\n{:indent$}", "");
            used = indent;
        }
        lines += word;
        used += width_of(word);
    }
    lines
}

/// Each with the space after it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split_inclusive(move |letter| {
        is_quoted ^= letter == '`';
        letter == ' ' && !is_quoted
    })
}

/// `text` with an ellipsis in place of what does not fit. A number goes whole, since its start
/// would read as another number.
pub fn cut(text: &str, width: usize) -> String {
    if width_of(text) <= width {
        return text.into();
    }
    let is_numeral = |letter: char| letter.is_ascii_digit() || ".,e+-".contains(letter);
    let start = truncate_str(text, width.saturating_sub(1), "");
    let before = start.trim_end_matches(is_numeral);
    let splits_number = text.get(start.len()..).is_some_and(|rest| rest.starts_with(is_numeral))
        && start[before.len()..].contains(|letter: char| letter.is_ascii_digit());
    format!("{}…", if splits_number { before } else { &start }.trim_end())
}

/// A table's column, with its heading as the first cell.
#[derive(Clone)]
pub struct Column {
    pub cells: Vec<String>,
    pub is_number: bool,
    is_cut: bool,
    /// 0 if it must stay. The highest is the first to be left out.
    spare: usize,
}

impl Column {
    /// See [`super::document::Document::table`] for the marks.
    pub fn new(marked_heading: &str) -> Self {
        let heading = marked_heading.trim_start_matches(['>', '~', '?']);
        let marks = &marked_heading[..marked_heading.len() - heading.len()];
        Self {
            cells: vec![heading.into()],
            is_number: marks.contains('>'),
            is_cut: marks.contains('~'),
            spare: marks.matches('?').count(),
        }
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| width_of(cell)).max().unwrap_or(0)
    }

    fn least_width(&self, wraps_heading: bool) -> usize {
        let longest_word = |text| words(text).map(|word| width_of(word.trim_end())).max();
        let least = |(row, cell): (usize, _)| match (row, width_of(cell)) {
            (0, _) if wraps_heading => longest_word(cell).unwrap_or(0),
            (0, width) => width,
            (_, width) if self.is_number => width,
            (_, width) if self.is_cut => width.min(LEAST_CUT),
            (_, width) => width.min(LEAST_WRAPPED).max(longest_word(cell).unwrap_or(0)),
        };
        self.cells.iter().map(String::as_str).enumerate().map(least).max().unwrap_or(0)
    }

    fn narrow_to(&mut self, width: usize) {
        for (row, cell) in self.cells.iter_mut().enumerate() {
            *cell = if self.is_cut && row > 0 { cut(cell, width) } else { wrapped(cell, width, 0) };
        }
    }
}

/// The columns as tables no wider than `width`. There is more than one only if those that must stay
/// cannot stand side by side; each then starts with the first column.
pub fn fitted(mut columns: Vec<Column>, width: usize) -> Vec<Vec<Column>> {
    let fits = |columns: &[Column], wraps_headings| {
        total(columns.iter().map(|column| column.least_width(wraps_headings))) <= width
    };
    while let Some(place) = (0..columns.len()).max_by_key(|&place| columns[place].spare) {
        let has_room = match columns[place].spare {
            0 => true,
            1 | 2 => fits(&columns, false),
            _ => total(columns.iter().map(Column::width)) <= width,
        };
        if has_room {
            break;
        }
        columns.remove(place);
    }
    let mut rest = Vec::new();
    while columns.len() > 2 && !fits(&columns, true) {
        rest.splice(0..0, columns.pop());
    }
    if !rest.is_empty() {
        rest.insert(0, columns[0].clone());
    }

    let mut widths = Vec::from_iter(columns.iter().map(Column::width));
    for wraps_headings in [false, true] {
        let least = Vec::from_iter(columns.iter().map(|column| column.least_width(wraps_headings)));
        while total(widths.iter().copied()) > width {
            let loose = (0..widths.len()).filter(|&place| widths[place] > least[place]);
            let Some(widest) = loose.max_by_key(|&place| widths[place]) else { break };
            widths[widest] -= 1;
        }
    }
    columns.iter_mut().zip(widths).for_each(|(column, width)| column.narrow_to(width));
    let later = if rest.is_empty() { Vec::new() } else { fitted(rest, width) };
    [columns].into_iter().chain(later).collect()
}

fn total(widths: impl Iterator<Item = usize>) -> usize {
    widths.map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_counts_wide_letters_twice_and_never_splits_a_number() {
        assert_eq!(cut("焼きなましの温度", 9), "焼きなま…");
        assert_eq!(cut("T0=2000 T1=1500", 14), "T0=2000 T1=…");
        assert_eq!(cut("T0=2000 T1=1500", 15), "T0=2000 T1=1500");
        assert_eq!(cut("a wider beam", 10), "a wider b…");
    }

    #[test]
    fn wrapping_keeps_a_command_whole() {
        let text = "and 3 more; `tester run --failed` runs them";
        assert_eq!(wrapped(text, 24, 2), "and 3 more;\n  `tester run --failed`\n  runs them");
        assert_eq!(wrapped(text, usize::MAX, 2), text);
    }

    #[test]
    fn spare_columns_go_first_and_numbers_move_to_another_table() {
        let tables = |width| {
            let columns = ["run", "??date", "?commit", ">sum", ">mean"].map(|heading| {
                let mut column = Column::new(heading);
                column.cells.push("1234567890".into());
                column
            });
            let headings = |table: Vec<Column>| {
                Vec::from_iter(table.into_iter().map(|column| column.cells[0].clone())).join(" ")
            };
            Vec::from_iter(fitted(columns.into(), width).into_iter().map(headings))
        };
        assert_eq!(tables(58), ["run date commit sum mean"]);
        assert_eq!(tables(57), ["run commit sum mean"]);
        assert_eq!(tables(30), ["run sum", "run mean"]);
    }
}

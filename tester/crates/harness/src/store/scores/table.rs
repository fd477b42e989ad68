//! The one CSV reader, for results and standings, clean or as a spreadsheet has saved them.

use std::cell::OnceCell;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use treant_core::model::Score;

use super::cell::{Statistic, content, letters, quoted};
use super::number::{self, Unreadable, decimal_mark};

/// How far into a file the header may start.
const MAX_TITLE_BYTES: usize = 1 << 16;
/// These two bound the search in a file that has no header.
const MAX_HEADER_BYTES: usize = 4 << 20;
const MAX_TRIES: usize = 64;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// CSV text, with its header found.
#[derive(Default)]
pub struct Table<'a> {
    text: &'a str,
    pub header: Row,
    /// The byte after the header.
    body_start: usize,
    delimiter: u8,
    /// Whose numbers may show the decimal mark. In any other column, `1,5` may be a remark.
    pub number_columns: Vec<usize>,
    decimal: OnceCell<Option<char>>,
}

#[derive(Default)]
pub struct Row {
    cells: StringRecord,
    /// The byte at which it starts.
    pub start: usize,
}

impl Row {
    /// A cell's content. A short row ends in empty cells.
    pub fn get(&self, column: usize) -> &str {
        content(self.cells.get(column).unwrap_or_default())
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(content)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty_from(&self, column: usize) -> bool {
        (column..self.width()).all(|column| self.get(column).is_empty())
    }

    /// Whether its first words are such as `Total` or `Mean`.
    pub fn has_summary_label(&self) -> bool {
        self.cells().find(|cell| !cell.is_empty()).and_then(Statistic::named).is_some()
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }
}

impl<'a> Table<'a> {
    pub fn without_header(text: &'a str) -> Self {
        Self { text, delimiter: b',', ..Self::default() }
    }

    /// Finds the header, below any titles and notes. It holds one of the `keywords`.
    pub fn find(
        text: &'a str,
        keywords: &[&str],
        is_header: impl Fn(&Row) -> bool,
    ) -> Option<Self> {
        let mut end = 0;
        let lines = text.split_inclusive(['\n', '\r']).map(|line| {
            end += line.len();
            (end - line.len(), line)
        });
        let may_be_header = |&(_, line): &(usize, &str)| {
            // A heading in quotes may go on to the next line.
            let is_wrapped = line.matches('"').count() % 2 == 1;
            is_wrapped || keywords.iter().any(|word| line.to_lowercase().contains(word))
        };
        let lines = lines.take_while(|&(start, _)| start <= MAX_TITLE_BYTES).filter(may_be_header);
        let at = |start| {
            let tables = DELIMITERS.into_iter().filter_map(|it| Self::at(text, start, it));
            tables.filter(|table| is_header(&table.header)).reduce(|one, other| {
                if other.header.width() > one.header.width() { other } else { one }
            })
        };
        let mut table = lines.take(MAX_TRIES).find_map(|(start, _)| at(start))?;

        let is_filler = |letter: char| letter.is_whitespace() || ",;|".contains(letter);
        let rest = text[table.body_start..].trim_start_matches(is_filler);
        let next_line =
            text[..text.len() - rest.len()].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        if let Some(next) = at(next_line).filter(|it| it.header.filled() > table.header.filled()) {
            // The first was a title, such as `Seed` or `Max`.
            table = next;
        } else if table.header.width() == 1 {
            let line = rest.split(['\n', '\r']).next().unwrap_or_default().as_bytes();
            table.delimiter = DELIMITERS.into_iter().rfind(|it| line.contains(it)).unwrap_or(b',');
        }
        Some(table)
    }

    fn at(text: &'a str, start: usize, delimiter: u8) -> Option<Self> {
        let bytes = &text.as_bytes()[start..text.len().min(start + MAX_HEADER_BYTES)];
        let mut reader = reader(bytes, delimiter);
        let header = Row { cells: reader.records().next()?.ok()?, start };
        let body_start = start + reader.position().byte() as usize;
        let table = Self { text, header, body_start, delimiter, ..Self::default() };
        text.is_char_boundary(body_start).then_some(table)
    }

    /// Visits each row but blank ones, comments, and the header, which joined files repeat. An error
    /// gets the row's line.
    pub fn each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut rows = self.rows();
        let mut row = Row::default();
        while let Some(end) = rows(&mut row) {
            // A quote that is never closed swallows the rest of the file into one cell.
            let is_unclosed = end == self.text.len()
                && row.cells.iter().next_back().is_some_and(|cell| cell.contains(['\n', '\r']))
                && !self.text.trim_end().ends_with('"');
            ensure!(!is_unclosed, "{}: a quote is never closed", self.line(&row));
            if self.holds_data(&row) {
                visit(&row).with_context(|| self.line(&row))?;
            }
        }
        Ok(())
    }

    /// A function that reads the next row, and gives the byte after it.
    fn rows(&self) -> impl FnMut(&mut Row) -> Option<usize> {
        let mut reader = reader(&self.text.as_bytes()[self.body_start..], self.delimiter);
        move |row| {
            row.start = self.body_start + reader.position().byte() as usize;
            let has_row = reader.read_record(&mut row.cells).expect("text splits into text");
            has_row.then(|| self.body_start + reader.position().byte() as usize)
        }
    }

    fn holds_data(&self, row: &Row) -> bool {
        let first = row.get(0);
        let is_remark = (first.starts_with('#') || first.starts_with("```"))
            && row.cells().skip(1).all(|cell| Score::parse(cell).is_none());
        let shared = row.width().min(self.header.width());
        let is_heading = |column| letters(row.get(column)).eq(letters(self.header.get(column)));
        let is_header = !first.starts_with(|letter: char| letter.is_ascii_digit())
            && shared > 0
            && (0..shared.max(2)).all(is_heading);
        !(is_remark || is_header || row.is_empty_from(0))
    }

    /// `line 7`
    pub fn line(&self, row: &Row) -> String {
        format!("line {}", line_at(self.text, row.start))
    }

    pub fn number(&self, cell: &str) -> Result<Score, Unreadable> {
        if let Ok(whole) = cell.parse() {
            return Ok(Score::Whole(whole));
        }
        let has_mark = cell.bytes().any(|byte| byte == b'.' || byte == b',');
        let decimal = has_mark.then(|| *self.decimal.get_or_init(|| self.find_decimal_mark()));
        number::parse(cell, self.delimiter, decimal.flatten())
    }

    fn find_decimal_mark(&self) -> Option<char> {
        let mut rows = self.rows();
        let mut row = Row::default();
        while rows(&mut row).is_some() {
            let mut cells = self.number_columns.iter().map(|&column| row.get(column));
            if let Some(mark) = cells.find_map(decimal_mark).filter(|_| self.holds_data(&row)) {
                return Some(mark);
            }
        }
        None
    }

    pub fn seed(&self, cell: &str) -> Result<u64> {
        match self.number(cell.strip_suffix(".0").unwrap_or(cell)) {
            _ if cell.is_empty() => bail!("the seed is missing"),
            // A seed in a spreadsheet's 8.24778E+18 is not the seed any more.
            Ok(Score::Whole(seed)) if !cell.contains(['e', 'E']) => Ok(seed),
            _ => bail!("the seed {} is not a whole number from 0 to 2^64 - 1", quoted(cell)),
        }
    }
}

fn reader(bytes: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(bytes)
}

/// The number and the quoted text of the first line with content, for an error.
pub fn first_line(text: &str) -> (usize, String) {
    (line_at(text, 0), quoted(text.trim_start().lines().next().unwrap_or_default()))
}

/// The number of the first line with content at or after byte `start`. Lines may end in CR alone.
pub fn line_at(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let blank = bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let ends_line = |&place: &usize| match bytes[place] {
        b'\r' => bytes.get(place + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    1 + (0..start + blank).filter(ends_line).count()
}

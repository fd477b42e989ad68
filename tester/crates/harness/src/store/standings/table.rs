//! Rows and numbers of a standings file, whatever its delimiter and decimal mark.

use anyhow::{Context, Result, anyhow, ensure};
use csv::StringRecord;

use crate::store::scores::cell::{content, is_missing, quoted};
use crate::store::scores::line_at;
use crate::store::scores::number::{Style, Unreadable, decimal_mark};

/// How many lines of titles and notes may stand above a header.
const MAX_TITLE_LINES: usize = 100;

/// CSV text, from below its header.
pub struct Table<'a> {
    text: &'a str,
    pub header_start: usize,
    start: usize,
    pub header: StringRecord,
    pub style: Style,
}

impl<'a> Table<'a> {
    /// Text that has no header.
    pub fn bare(text: &'a str) -> Self {
        Self { text, header_start: 0, start: 0, header: StringRecord::new(), style: style(b',') }
    }

    /// Finds the first line that some delimiter splits into a header.
    pub fn find(text: &'a str, is_header: impl Fn(&StringRecord) -> bool) -> Option<Self> {
        let mut start = 0;
        for line in text.split_inclusive(['\n', '\r']).take(2 * MAX_TITLE_LINES) {
            start += line.len();
            for delimiter in *b",;\t|" {
                let header = reader(line, delimiter).records().next().and_then(Result::ok);
                if let Some(header) = header.filter(&is_header) {
                    let mut style = style(delimiter);
                    if delimiter != b',' {
                        let cells = text[start..]
                            .lines()
                            .flat_map(|line| line.split(char::from(delimiter)).skip(1));
                        style.decimal = cells.map(content).find_map(decimal_mark);
                    }
                    return Some(Self {
                        text,
                        header_start: start - line.len(),
                        start,
                        header,
                        style,
                    });
                }
            }
        }
        None
    }

    /// Visits each row but blank ones and comments.
    pub fn each_row(&self, mut visit: impl FnMut(&StringRecord) -> Result<()>) -> Result<()> {
        let mut reader = reader(&self.text[self.start..], self.style.delimiter);
        let mut row = StringRecord::new();
        let mut start = self.start;
        while reader.read_record(&mut row)? {
            let line = || format!("line {}", line_at(self.text, start));
            ensure!(!row.as_slice().contains(['\n', '\r']), "{}: a quote is not closed", line());
            let is_comment = cell(&row, 0).starts_with('#')
                && row.iter().skip(1).all(|cell| self.number(content(cell)).is_err());
            if !is_comment && !row.iter().all(is_blank) {
                visit(&row).with_context(line)?;
            }
            start = self.start + reader.position().byte() as usize;
        }
        Ok(())
    }

    pub fn score(&self, cell: &str) -> Result<f64> {
        if let Ok(whole) = cell.parse::<i64>() {
            return Ok(whole as f64);
        }
        let cell = content(cell);
        if is_missing(cell) { Ok(f64::NAN) } else { self.number(cell) }
    }

    pub fn number(&self, cell: &str) -> Result<f64> {
        let number = self.style.parse(cell).map_err(|cause| match cause {
            Unreadable::NotANumber => anyhow!("{} is not a number", quoted(cell)),
            Unreadable::Ambiguous => anyhow!(
                "{} could be a decimal or thousands; save the file with commas between its columns",
                quoted(cell)
            ),
        });
        // Adding 0 turns -0 into 0.
        Ok(number?.value() + 0.0)
    }
}

pub fn style(delimiter: u8) -> Style {
    Style { delimiter, decimal: None }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

pub fn column(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| content(cell).eq_ignore_ascii_case(name))
}

pub fn cell(row: &StringRecord, place: usize) -> &str {
    content(row.get(place).unwrap_or_default())
}

pub fn is_blank(cell: &str) -> bool {
    content(cell).is_empty()
}

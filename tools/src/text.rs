//! Reading and writing the lines of numbers that every file here is made of.

use std::error::Error;
use std::fmt;

use crate::grid::Cell;

/// Why a text is not the file that it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl Error for ParseError {}

pub(crate) const BOM: &[u8] = "\u{feff}".as_bytes();

/// The lines of a text that are not blank, trimmed, with their place kept for errors.
pub(crate) struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
    /// A carriage return, if the text has no line feeds to end its lines.
    other_end: u8,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let other_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        Lines { rest: text.strip_prefix(BOM).unwrap_or(text), number: 0, other_end }
    }

    /// An error on the line last read.
    pub fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError { line: self.number.max(1), cause: cause.into() }
    }

    /// The next line, which must exist and hold `what`.
    pub fn expect(&mut self, what: impl fmt::Display) -> Result<&'a [u8], ParseError> {
        self.next().ok_or_else(|| self.error(format!("the file ends before {}", what)))
    }

    /// The next line, as exactly `COUNT` whole numbers.
    pub fn numbers<const COUNT: usize>(
        &mut self,
        what: impl fmt::Display,
    ) -> Result<[usize; COUNT], ParseError> {
        let line = self.expect(&what)?;
        let wrong = || self.error(format!("expected {}, found `{}`", what, excerpt(line)));
        let mut tokens = tokens(line);
        let mut numbers = [0; COUNT];
        for slot in &mut numbers {
            *slot = tokens.next().and_then(unsigned).ok_or_else(wrong)?;
        }
        tokens.next().map_or(Ok(numbers), |_| Err(wrong()))
    }

    /// The next line, if it is exactly two numbers of one or two digits. Nearly every line of a case
    /// file is, and this reads it with no branch that depends on the digits.
    #[inline]
    pub fn short_pair(&mut self) -> Option<[usize; 2]> {
        let window = u64::from_le_bytes(*self.rest.first_chunk()?);
        let (first, first_length, first_fits) = short_number(window, b' ');
        let (second, second_length, second_fits) =
            short_number(window >> (8 * first_length), b'\n');
        (first_fits & second_fits).then(|| {
            self.rest = &self.rest[first_length + second_length..];
            self.number += 1;
            [first, second]
        })
    }

    /// The next line, as row `row` of a grid `width` cells wide.
    pub fn grid_row(&mut self, row: usize, width: usize) -> Result<&'a [u8], ParseError> {
        let line = self.expect(format_args!("row {} of the grid", row))?;
        if line.len() == width {
            return Ok(line);
        }
        let found = excerpt(line);
        Err(self.error(format!("expected a row of {} cells, found `{}`", width, found)))
    }

    /// Checks that nothing follows `what`.
    pub fn finish(mut self, what: &str) -> Result<(), ParseError> {
        match self.next() {
            Some(line) => Err(self.error(format!("`{}` follows {}", excerpt(line), what))),
            None => Ok(()),
        }
    }
}

/// The value and length of one or two digits and `end` in the low bytes, and whether they are there.
#[inline]
fn short_number(window: u64, end: u8) -> (usize, usize, bool) {
    let is_short = (window >> 8) as u8 == end;
    let padded = [window, window << 8 | u64::from(b'0')][usize::from(is_short)];
    let [tens, units, after, ..] = padded.to_le_bytes();
    let fits = tens.is_ascii_digit() & units.is_ascii_digit() & (after == end);
    (usize::from(tens & 15) * 10 + usize::from(units & 15), 3 - usize::from(is_short), fits)
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        while !self.rest.is_empty() {
            let end = self.rest.iter().position(|&byte| byte == b'\n' || byte == self.other_end);
            let (line, rest) = self.rest.split_at(end.map_or(self.rest.len(), |end| end + 1));
            self.rest = rest;
            self.number += 1;
            let line = line.trim_ascii();
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    }
}

#[inline]
pub(crate) fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

/// As `str::parse`, without first checking for UTF-8.
#[inline]
pub(crate) fn unsigned(token: &[u8]) -> Option<usize> {
    let digits = token.strip_prefix(b"+").unwrap_or(token);
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0usize, |value, &byte| {
        let digit = (byte as char).to_digit(10)?;
        value.checked_mul(10)?.checked_add(digit as usize)
    })
}

/// The start of some bytes, fit to print in a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const LIMIT: usize = 50;
    let start = bytes[..bytes.len().min(LIMIT)].escape_ascii();
    format!("{}{}", start, if bytes.len() > LIMIT { "..." } else { "" })
}

/// Appends a number. `write!` would take most of the time spent on a case file.
#[inline]
pub(crate) fn push_number(out: &mut Vec<u8>, value: usize) {
    if value >= 100 {
        out.extend_from_slice(value.to_string().as_bytes());
        return;
    }
    // No branch on the number of digits: in a shuffled queue it cannot be predicted.
    let is_short = usize::from(value < 10);
    let digits = u16::from_le_bytes([b'0' + (value / 10) as u8, b'0' + (value % 10) as u8]);
    out.extend_from_slice(&(digits >> (8 * is_short)).to_le_bytes());
    out.truncate(out.len() - is_short);
}

/// Appends `i j`.
#[inline]
pub(crate) fn push_cell(out: &mut Vec<u8>, cell: Cell) {
    push_number(out, cell.row());
    out.push(b' ');
    push_number(out, cell.col());
}

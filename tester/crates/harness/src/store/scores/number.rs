//! Numbers as spreadsheets write them: `1234.5`, `1234,5`, `1,234.5`, `1.234,5`, `1 234,5`.

use treant_core::model::Score;

/// Why a cell gave no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("is not a number")]
    NotANumber,
    /// `1,234` or `1.234`, in a file that does not show which mark is the decimal one.
    #[error(
        "could be a decimal or thousands; save the file with commas between its columns, or with no \
         separator between thousands"
    )]
    Ambiguous,
}

/// Reads a cell of a file with this delimiter and, if some number has shown it, this decimal mark.
pub fn parse(cell: &str, delimiter: u8, decimal: Option<char>) -> Result<Score, Unreadable> {
    let has_points = matches!((decimal, delimiter), (Some('.'), _) | (None, b','));
    let is_plain = has_points || !cell.contains('.');
    if let Some(number) = is_plain.then(|| Score::parse(cell)).flatten() {
        return Ok(number);
    }
    match (with_mark(cell, '.'), with_mark(cell, ',')) {
        (Some(point), Some(comma)) if point != comma => match (decimal, delimiter) {
            _ if has_points => Ok(point),
            (Some(_), _) => Ok(comma),
            (None, b';') if cell.contains(',') => Ok(comma),
            (None, _) if delimiter != b';' && cell.contains('.') => Ok(point),
            (None, _) => Err(Unreadable::Ambiguous),
        },
        (point, comma) => point.or(comma).ok_or(Unreadable::NotANumber),
    }
}

/// The decimal mark that `cell` proves its file to use.
pub fn decimal_mark(cell: &str) -> Option<char> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (with_mark(cell, '.'), with_mark(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// Reads `cell` with `decimal` as its decimal mark, and any other mark as one between thousands.
fn with_mark(cell: &str, decimal: char) -> Option<Score> {
    let (sign, digits) = match cell.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.iter().all(|group| group.len() == 3)
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if !is_grouped {
            return None;
        }
    }
    let point = if fraction.is_empty() { "" } else { "." };
    Score::parse(&format!("{sign}{}{point}{fraction}", groups.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str, delimiter: u8, decimal: Option<char>) -> Result<f64, Unreadable> {
        parse(cell, delimiter, decimal).map(Score::value)
    }

    #[test]
    fn a_number_with_one_reading_needs_no_style() {
        for cell in ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+03"] {
            for decimal in [None, Some('.'), Some(',')] {
                assert_eq!(read(cell, b';', decimal), Ok(1234.5), "{cell}");
            }
        }
        for cell in ["", "abc", "1,2,3", "12 34", "25.12.2026", "inf", "NaN", "--1", "1e999", ","] {
            assert_eq!(read(cell, b',', None), Err(Unreadable::NotANumber), "{cell}");
        }
    }

    #[test]
    fn the_file_settles_a_number_with_two_readings() {
        assert_eq!(read("1.234", b',', None), Ok(1.234));
        assert_eq!(read("1,234", b',', None), Ok(1234.0));
        assert_eq!(read("1,234", b';', None), Ok(1.234));
        assert_eq!(read("1.234", b';', Some(',')), Ok(1234.0));
        assert_eq!(read("1.234", b';', None), Err(Unreadable::Ambiguous));
        assert_eq!(["0,125", "1,125", "7"].map(decimal_mark), [Some(','), None, None]);
    }
}

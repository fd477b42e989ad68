//! Text in a spreadsheet's cells: keeping it text, and recognising it after a trip through one.

use std::borrow::Cow;

/// What starts a formula, and the apostrophe that stops one.
const ACTIVE: [char; 5] = ['=', '+', '-', '@', '\''];

/// `text` on one line, in a form that no spreadsheet runs as a formula.
pub fn guard(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        return guard(&text.replace(char::is_control, " ")).into_owned().into();
    }
    let text = text.trim();
    if text.starts_with(ACTIVE) { format!("'{text}").into() } else { text.into() }
}

/// A cell without its padding, and without the `'…` or `="…"` that keeps it text.
pub fn content(cell: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_alphanumeric);
    if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\x1a".contains(c));
    let quoted = || cell.strip_prefix("=\"")?.strip_suffix('"');
    cell.strip_prefix('\'').or_else(quoted).unwrap_or(cell)
}

/// Whether a cell holds nothing, or one of the usual ways to write "no value".
pub fn is_missing(cell: &str) -> bool {
    const MARKS: &[&str] =
        &["", "-", "–", "—", "na", "n/a", "#n/a", "#num!", "nan", "null", "none"];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// As [`is_missing`], where a number is expected, so that `-nan` or an infinity is no value either.
pub fn is_missing_number(cell: &str) -> bool {
    is_missing(cell)
        || cell.eq_ignore_ascii_case("#div/0!")
        || cell.parse().is_ok_and(|value: f64| !value.is_finite())
}

/// What stays of a heading or a label however it is spelt.
pub fn letters(cell: &str) -> impl Iterator<Item = char> {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether a hash may have been taken for a number, as `0123456789012345` or `12345678901234e5` is.
/// A spreadsheet saves it with no leading zeros, and in 15 digits or as few as three.
pub fn is_rounded_hash(cell: &str) -> bool {
    // Nearly every hash has a letter that no number has.
    if cell.contains(['a', 'b', 'c', 'd']) {
        return false;
    }
    if cell.len() == 16 && cell.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let is_whole_number = cell.bytes().all(|byte| byte.is_ascii_digit());
        return is_whole_number && !cell.starts_with('0') && cell.ends_with('0');
    }
    cell.replace([',', '.', ' ', '\u{a0}'], "").parse::<f64>().is_ok()
}

/// What a row that sums up the others holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Sum,
    Mean,
    Median,
    Min,
    Max,
}

impl Statistic {
    pub fn named(label: &str) -> Option<Self> {
        match &*String::from_iter(letters(label)) {
            "total" | "totals" | "grandtotal" | "sum" | "合計" | "総計" => Some(Self::Sum),
            "mean" | "average" | "avg" | "平均" => Some(Self::Mean),
            "median" => Some(Self::Median),
            "min" | "minimum" => Some(Self::Min),
            "max" | "maximum" => Some(Self::Max),
            _ => None,
        }
    }

    /// Of no values it is 0, as a spreadsheet's sum is.
    pub fn of(self, sorted: &[f64]) -> f64 {
        let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
        match self {
            Self::Sum => sorted.iter().sum(),
            Self::Mean => sorted.iter().sum::<f64>() / sorted.len() as f64,
            Self::Median => sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            Self::Min => sorted[0],
            Self::Max => sorted[last],
        }
    }
}

/// A cell as an error message quotes it: short, and with no control characters.
pub fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(40).collect();
    let rest = if start.len() < cell.len() { "…" } else { "" };
    format!("`{}{rest}`", start.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guarded_text_reads_back() {
        for text in ["=1+1", "-1 is no cell", "@home", "'quoted'", "plain"] {
            assert!(!guard(text).starts_with(['=', '+', '-', '@']));
            assert_eq!(content(&guard(text)), text);
        }
        assert_eq!(guard("\t=1\n2"), "'=1 2");
    }
}

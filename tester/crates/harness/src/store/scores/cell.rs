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
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\x1a".contains(c));
    let quoted = || cell.strip_prefix("=\"")?.strip_suffix('"');
    cell.strip_prefix('\'').or_else(quoted).unwrap_or(cell)
}

/// Whether a cell holds nothing, or one of the usual ways to write "no value".
pub fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 10] = ["", "-", "–", "—", "na", "n/a", "#n/a", "#num!", "nan", "null"];
    MARKS.iter().chain(&["none"]).any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// A cell as an error message quotes it: short, and with no control characters.
pub fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(40).collect();
    let rest = if start.len() < cell.len() { "…" } else { "" };
    format!("`{}{rest}`", start.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use treant_core::model::same_hash;

    use super::*;

    #[test]
    fn guarded_text_reads_back() {
        for text in ["=1+1", "-1 is no cell", "@home", "'quoted'", "plain"] {
            assert!(!guard(text).starts_with(['=', '+', '-', '@']));
            assert_eq!(content(&guard(text)), text);
        }
        assert_eq!(guard("\t=1\n2"), "'=1 2");
    }

    #[test]
    fn a_hash_is_known_after_a_spreadsheet_has_made_it_a_number() {
        for (hash, saved) in [
            ("0012345678901234", "12345678901234"),
            ("1234567890123456", "1234567890123450"),
            ("1234567890123456", "1,23e+15"),
            ("1234567890123e45", "1.23457e+57"),
            ("1234e56789012345", "inf"),
        ] {
            assert!(same_hash(hash, saved), "{hash} {saved}");
        }
        assert!(!same_hash("1234567890123456", "1234567890123457"));
        assert!(!same_hash("2e1203848a0b2bef", "0000000000000000"));
        assert!(!same_hash("9234567890123456", "1.23e+15"));
    }
}

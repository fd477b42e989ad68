//! Reading source as it is, and telling which of its comments must stay.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex_lite::Regex;
use treant_process::files;

pub const MAX_FILE_MIB: u64 = 4;

/// Marks a comment that gives a licence or a source.
pub static CREDIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i:licen[cs]e|copyright|spdx|public domain|author|www\.|://|\w\.(com|org|jp|io|net)/)",
        r"|\b(MIT|CC0|BSD|L?GPL|Apache)\b|©|ライセンス|著作|出典|引用",
    ))
});

/// A pattern that is written in this program.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A source file, with every line ended by a line feed.
///
/// Other encodings are refused: a browser would garble them, and a Shift-JIS letter that ends in
/// the byte of a backslash would join the next line to its comment.
pub fn read_source(path: &Path) -> Result<String> {
    let bytes = files::read(path, MAX_FILE_MIB)?;
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let fault = std::str::from_utf8(&bytes).err().map(|error| error.valid_up_to());
    let line = fault.map(|at| 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count());
    let text = files::decode(bytes);
    if let Some(line) = line.filter(|_| !is_utf16 || text.contains(char::REPLACEMENT_CHARACTER)) {
        bail!(
            "{}: line {line}: this is not UTF-8, which the judge reads; save the file as UTF-8 \
             (from Shift-JIS: `iconv -f cp932 -t utf-8`)",
            path.display()
        );
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn has_word(text: &str, word: &str) -> bool {
    let is_inner = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_inner) && !text[at + word.len()..].starts_with(is_inner)
    })
}

/// `text` without the `comments` at these places. A licence runs over many lines, so comments that
/// follow one another stay together if any is a credit.
pub fn without_comments(text: &str, comments: &[Range<usize>]) -> String {
    let adjoin = |one: &Range<usize>, next: &Range<usize>| {
        let gap = &text[one.end..next.start];
        gap.trim().is_empty() && gap.matches('\n').count() <= 1
    };
    let mut lean = String::new();
    let mut copied = 0;
    for block in comments.chunk_by(adjoin) {
        let whole = block[0].start..block[block.len() - 1].end;
        if CREDIT.is_match(&text[whole]) {
            continue;
        }
        for comment in block {
            lean += &text[copied..comment.start];
            copied = comment.end;
            let ends_line = text[copied..].starts_with('\n');
            if ends_line {
                lean.truncate(lean.trim_end_matches([' ', '\t']).len());
            }
            // The line goes too if it is now empty, unless the one above runs on into it.
            if ends_line && lean.ends_with('\n') && !lean.ends_with("\\\n") {
                copied += 1;
            } else if !ends_line || lean.ends_with('\\') {
                lean.push(' ');
            }
        }
    }
    lean + &text[copied..]
}

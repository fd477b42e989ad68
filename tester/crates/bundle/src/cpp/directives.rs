//! Finding the preprocessor's directives in C++ source, and not their likenesses in comments and
//! strings.

use std::ops::Range;

/// A line that starts with `#`, with the lines that continue it.
#[derive(Debug)]
pub struct Directive<'a> {
    /// From the `#` to the end of the line, less the line feed.
    pub range: Range<usize>,
    /// All of the file above it.
    pub before: &'a str,
    pub name: &'a str,
    /// What follows the name.
    pub rest: &'a str,
}

impl<'a> Directive<'a> {
    /// The first word after the name.
    pub fn word(&self) -> &'a str {
        word_at(self.rest)
    }
}

/// A file's directives.
pub struct Outline<'a> {
    pub text: &'a str,
    pub directives: Vec<Directive<'a>>,
    /// The macro of an include guard, if one encloses all the file's code.
    pub guard: Option<&'a str>,
}

pub fn outline(text: &str) -> Outline<'_> {
    let mut directives = Vec::new();
    let mut code = Vec::new();
    let mut starts_line = true;
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        if starts_line && rest.starts_with('#') {
            let line = &rest[..directive_length(rest)];
            let body = line[1..].trim_start();
            let name = word_at(body);
            let range = at..at + line.len();
            let rest = body[name.len()..].trim_start();
            directives.push(Directive { range, before: &text[..at], name, rest });
            at += line.len();
            continue;
        }
        if rest.starts_with('\n') {
            starts_line = true;
        } else if !rest.starts_with(char::is_whitespace) && comment_length(rest).is_none() {
            starts_line = false;
            code.push(at);
        }
        at += token_length(rest);
    }
    let guard = guard(&directives, &code);
    Outline { text, directives, guard }
}

/// Where the comments are, but for those in an `#include`, whose `<a//b>` is none.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let directives = outline(text).directives;
    let mut includes = directives.iter().filter(|line| line.name == "include").peekable();
    let mut comments = Vec::new();
    let mut at = 0;
    while at < text.len() {
        if let Some(line) = includes.next_if(|line| line.range.start <= at) {
            at = line.range.end;
            continue;
        }
        comments.extend(comment_length(&text[at..]).map(|length| at..at + length));
        at += token_length(&text[at..]);
    }
    comments
}

/// `code` holds the places of the tokens outside directives.
fn guard<'a>(directives: &[Directive<'a>], code: &[usize]) -> Option<&'a str> {
    let directives: Vec<_> = directives.iter().filter(|line| line.name != "pragma").collect();
    let [open, define, inner @ .., close] = &directives[..] else { return None };
    let name = match open.name {
        "ifndef" => open.word(),
        "if" => {
            let test = open.rest.strip_prefix('!')?.trim_start().strip_prefix("defined")?;
            let name = word_at(test.trim_start_matches([' ', '(']));
            Some(name).filter(|_| !test.contains(['&', '|']))?
        }
        _ => return None,
    };
    let mut depth = 0;
    for directive in inner {
        match directive.name {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" | "elifdef" | "elifndef" | "endif" if depth == 0 => return None,
            "endif" => depth -= 1,
            _ => {}
        }
    }
    let encloses = code.iter().all(|at| (open.range.end..close.range.start).contains(at));
    let defines = define.name == "define" && define.word() == name;
    (encloses && defines && close.name == "endif").then_some(name)
}

fn directive_length(text: &str) -> usize {
    let mut at = 0;
    while at < text.len() && !text[at..].starts_with('\n') {
        at += token_length(&text[at..]);
    }
    at
}

/// The length of the comment, literal, word or single character that `text` starts with.
fn token_length(text: &str) -> usize {
    let word = word_at(text);
    if let Some(length) = comment_length(text) {
        length
    } else if text.starts_with("\\\n") {
        2
    } else if text.starts_with(['"', '\'']) {
        escaped_length(text, text.chars().next())
    } else if text.starts_with(|first: char| first.is_ascii_digit()) {
        // The mark in 1'000 opens no literal.
        text.find(|next: char| !next.is_alphanumeric() && next != '\'').unwrap_or(text.len())
    } else if ["R", "LR", "uR", "UR", "u8R"].contains(&word) {
        word.len() + raw_string_length(&text[word.len()..]).unwrap_or(0)
    } else {
        word.len().max(text.chars().next().map_or(1, char::len_utf8))
    }
}

fn comment_length(text: &str) -> Option<usize> {
    match text.strip_prefix("/*") {
        Some(body) => Some(body.find("*/").map_or(text.len(), |end| end + 4)),
        None => text.starts_with("//").then(|| escaped_length(text, None)),
    }
}

/// The length up to the closing `quote`, or to a line feed that no backslash escapes.
fn escaped_length(text: &str, quote: Option<char>) -> usize {
    let mut letters = text.char_indices().skip(1).peekable();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\n' => return at,
            '\\' => _ = letters.next_if(|&(_, next)| quote.is_some() || next == '\n'),
            _ if Some(letter) == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

fn raw_string_length(text: &str) -> Option<usize> {
    let (delimiter, _) = text.strip_prefix('"')?.split_once('(')?;
    let end = format!("){delimiter}\"");
    Some(text.find(&end)? + end.len())
}

fn word_at(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    &text[..end.unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_continued_lines_hide_directives() {
        let text = "/*\n#a\n*/ #  b\nauto s = R\"x(\n#c )\"\n)x\"; // \\\n#d\n\
            int n = 1'000; /* '\n#e */ char q = '\"';\n#f \\\n#g\n#h \"/*\"\n#i /*\n#j */";
        let names: Vec<_> = outline(text).directives.iter().map(|line| line.name).collect();
        assert_eq!(names, ["b", "f", "h", "i"]);
    }

    #[test]
    fn a_guard_encloses_everything() {
        for (text, guard) in [
            ("// c\n#ifndef A\n#define A\n#if B\nint a;\n#else\n#endif\n#endif // A", Some("A")),
            ("#if !defined(A)\n#define A 1\n#endif", Some("A")),
            ("#ifndef A\n#define A\n#endif\nint a;", None),
            ("#ifndef A\n#define A\n#else\nint a;\n#endif", None),
            ("#ifndef A\n#define A\n#endif\n#if B\n#endif", None),
            ("#ifndef A\n#define B\n#endif", None),
        ] {
            assert_eq!(outline(text).guard, guard, "{text}");
        }
    }
}

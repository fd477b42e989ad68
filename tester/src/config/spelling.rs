//! Reading TOML as people type it: another letter case is mended, and a slip gets a suggestion.
//!
//! The known names come from serde's own complaints, so no list of them can fall out of date.

use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;

use super::Config;

/// Each mend costs a parse, so a file of nothing but slips is refused instead.
const MAX_MENDS: usize = 500;
const TABLES: [&str; 4] = ["run", "solver", "problem", "tune"];

/// What is wrong with a file, and where.
#[derive(Debug)]
pub struct Mistake {
    line: usize,
    cause: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

/// Reads `text`, whatever its line endings and the letter case of its keys and choices.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut mends = 0;
    loop {
        let error = match toml::from_str(&text) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let span = error.span().filter(|span| text.get(span.clone()).is_some()).unwrap_or(0..0);
        let unknown = Unknown::named_by(error.message());
        mends += 1;
        if mends > MAX_MENDS || mend(&mut text, span.clone(), unknown.as_ref()).is_none() {
            let line = text[..span.start].matches('\n').count() + 1;
            let cause = unknown.map_or(error.message().into(), |unknown| unknown.explain());
            return Err(Mistake { line, cause });
        }
    }
}

/// Rewrites the word at `span` if only its letter case is wrong.
fn mend(text: &mut String, span: Range<usize>, unknown: Option<&Unknown>) -> Option<()> {
    let found = &text[span.clone()];
    let (word, choices) =
        unknown.map_or((found, &["true", "false"][..]), |name| (name.word, &name.choices));
    let right =
        choices.iter().find(|&&choice| choice != word && choice.eq_ignore_ascii_case(word))?;
    let start = span.start + found.find(word)?;
    let (range, right) = (start..start + word.len(), right.to_string());
    text.replace_range(range, &right);
    Some(())
}

/// A key or a value that is none of its choices.
struct Unknown<'a> {
    is_key: bool,
    word: &'a str,
    choices: Vec<&'a str>,
}

impl<'a> Unknown<'a> {
    fn named_by(message: &'a str) -> Option<Self> {
        let key = message.strip_prefix("unknown field `");
        let rest = key.or_else(|| message.strip_prefix("unknown variant `"))?;
        let (word, choices) = rest.rsplit_once("`, expected ")?;
        let is_plain = |choice: &&str| !choice.contains(char::is_uppercase);
        let choices = choices.split('`').skip(1).step_by(2).filter(is_plain).collect();
        Some(Self { is_key: key.is_some(), word, choices })
    }

    fn explain(&self) -> String {
        let word = self.word.to_lowercase();
        let likeness = |choice: &str| {
            let by_edits = strsim::normalized_damerau_levenshtein(&word, choice);
            let is_part = word.len() > 2 && (word.contains(choice) || choice.contains(&word));
            if is_part { by_edits.max(0.6) } else { by_edits }
        };
        let nearest = self.choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let home = TABLES.iter().find(|table| self.is_key && has_key(table, &word));
        let advice = match (home, nearest.filter(|choice| likeness(choice) >= 0.5)) {
            (Some(table), _) => format!("it belongs under [{table}]"),
            (None, Some(choice)) => format!("did you mean `{choice}`?"),
            (None, None) => format!("the choices are {}", self.choices.join(", ")),
        };
        let kind = if self.is_key { "key" } else { "value" };
        format!("unknown {kind} `{}`; {advice}", self.word)
    }
}

fn has_key(table: &str, key: &str) -> bool {
    toml::from_str::<Config>(&format!("{table}.no_such_key = 0")).is_err_and(|error| {
        Unknown::named_by(error.message())
            .is_some_and(|unknown| unknown.word != table && unknown.choices.contains(&key))
    })
}

//! Numbers, lists and other programs' words, as short pieces of text.

use std::fmt::Display;

use treant_seeds::SeedList;

/// `1 seed`, `2 seeds`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Seeds as a seed list, cut short if it is long.
pub fn seed_list(seeds: &[u64]) -> String {
    let list = seeds.iter().copied().collect::<SeedList>().to_string();
    match list.match_indices(',').nth(11) {
        Some((end, _)) => format!("{},…", &list[..end]),
        None => list,
    }
}

/// A mean with six significant digits, or more if its whole part has more.
pub fn figure(value: f64) -> String {
    let whole_digits = value.abs().max(1e-6).log10().floor() as i32 + 1;
    format!("{value:.*}", if value == 0.0 { 0 } else { (6 - whole_digits).max(1) as usize })
}

/// A count with a comma between thousands.
pub fn grouped(count: impl ToString) -> String {
    let mut text = count.to_string();
    for place in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// A fraction as a signed percentage, with at least two significant digits.
pub fn percent(fraction: f64) -> String {
    let value = fraction * 100.0;
    match value.abs() {
        0.0 => "0.00%".into(),
        size if !(1e-6..1e7).contains(&size) => format!("{value:+.1e}%"),
        size => format!("{value:+.*}%", (1.0 - size.log10().floor()).max(2.0) as usize),
    }
}

/// Words as one line that a POSIX shell splits back into the same words.
pub fn quote<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted = words.into_iter().map(|word| {
        let word = word.as_ref();
        shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), String::from)
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// The start of a line of a program's output, with nothing in it that a terminal would act on.
pub fn printable(line: &str) -> String {
    const WIDTH: usize = 200;
    let plain = console::strip_ansi_codes(line);
    plain.chars().take(WIDTH).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// The last few different lines of a log, to follow a message.
pub fn log_tail(log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let mut lines = Vec::new();
    for line in log.lines().rev().map(str::trim).filter(|line| !line.is_empty()) {
        if lines.len() < 6 && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.iter().rev().flat_map(|line| ["\n  ", line]).collect()
}

/// Writes typed messages to JSON as their text.
pub fn as_texts<S: serde::Serializer>(all: &[impl Display], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(all.iter().map(ToString::to_string))
}

/// `Title: 2 seeds (4,7)`, unless there are none.
pub fn listed(title: &str, seeds: &[u64]) -> Option<String> {
    (!seeds.is_empty()).then(|| format!("{title}: {}", counted_seeds(seeds)))
}

/// `2 seeds (4,7)`
pub(crate) fn counted_seeds(seeds: &[u64]) -> String {
    format!("{} ({})", count(seeds.len(), "seed"), seed_list(seeds))
}

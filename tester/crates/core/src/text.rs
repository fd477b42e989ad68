//! Numbers, lists and other programs' words, as short pieces of text.

use std::collections::BTreeMap;
use std::fmt::Display;

use treant_seeds::SeedList;

/// `1 seed`, `2 seeds`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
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

/// A number with a comma between thousands: `-1,234.5678`. It is for people, and never for CSV,
/// JSON or a command.
pub fn grouped(number: impl ToString) -> String {
    let mut text = number.to_string();
    let start = usize::from(text.starts_with(['-', '+']));
    let end = start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
    for place in (start + 1..end.saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// A number in a few letters: `0.0312`, `27`, `1,234`, `45.6k`, `1.24M`.
pub fn short(value: f64) -> String {
    // Rounded first, so that 999,999 becomes 1.00M and not 1000k.
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let three_digits =
        |value: f64| format!("{value:.*}", (2.0 - value.abs().log10().floor()).max(0.0) as usize);
    match rounded.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{value:.2e}"),
        size if size < 1e4 && (size >= 100.0 || value.fract() == 0.0) => grouped(value.round()),
        size if size < 1e4 => three_digits(rounded),
        size => {
            let units = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M')];
            let (unit, letter) = units.into_iter().find(|it| size >= it.0).unwrap_or((1e3, 'k'));
            format!("{}{letter}", three_digits(rounded / unit))
        }
    }
}

/// For each set of variables, those that are not the same in all: `T0=2000 V=6`.
pub fn differing(all: &[BTreeMap<String, String>]) -> Vec<String> {
    let is_shared = |name, value| all.iter().all(|other| other.get(name) == Some(value));
    let mut texts = Vec::new();
    for own in all {
        let telling = own.iter().filter(|&(name, value)| !is_shared(name, value));
        let words = telling.map(|(name, value)| printable(&format!("{name}={value}")));
        texts.push(Vec::from_iter(words).join(" "));
    }
    texts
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
    let log = String::from_utf8_lossy(crate::trace::without_trace(log));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_part_of_a_number_is_grouped() {
        let numbers = ["-123", "-1234.5678", "+123456", "1234567", "0.12345", "inf", ""];
        let expected = ["-123", "-1,234.5678", "+123,456", "1,234,567", "0.12345", "inf", ""];
        assert_eq!(numbers.map(grouped), expected);
    }

    #[test]
    fn a_short_number_takes_its_unit_after_rounding() {
        let numbers = [0.03123, 27.0, 9.996, -1234.4, 45_640.0, 999_999.0, 1_238_000.0, 2e20];
        let expected = ["0.0312", "27", "10.0", "-1,234", "45.6k", "1.00M", "1.24M", "2.00e20"];
        assert_eq!(numbers.map(short), expected);
    }
}

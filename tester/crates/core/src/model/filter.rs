//! `--where`: choosing cases by their seeds and features.
//!
//! The table of a report has the same grammar in `web/scripts/filter.js`, since a saved page has no
//! server to ask. Both are tested against `filter_examples.json`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::model::{Features, Score};

/// The name that stands for the seed itself.
const SEED: &str = "seed";
/// Longer signs come before those that they start with.
const SIGNS: [&str; 7] = ["<=", ">=", "==", "!=", "<", ">", "="];
/// The letters that may end a number, with their powers of ten.
const POWERS: [(char, u8); 4] = [('k', 3), ('m', 6), ('b', 9), ('t', 12)];
/// How many of the known features an error names.
const MAX_LISTED: usize = 30;

/// Conditions that must all hold, such as `n>=30, trees<100`. The default passes every case.
#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Condition>);

#[derive(Clone, Debug)]
struct Condition {
    name: String,
    sign: &'static str,
    /// Ends included. One number is a range of its own, and `<` and `>` take nothing else.
    ranges: Vec<[Score; 2]>,
}

impl Filter {
    /// A case that lacks a feature fails every condition on it.
    pub fn matches(&self, seed: u64, features: &Features) -> bool {
        self.0.iter().all(|condition| match &*condition.name {
            SEED => condition.holds(seed.into()),
            name => features.get(name).is_some_and(|value| condition.holds(Score::Real(value))),
        })
    }

    /// The features that the conditions name.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|condition| &*condition.name).filter(|&name| name != SEED)
    }

    /// Refuses a condition on a feature that is not among `known`.
    pub fn check(&self, known: &[&str]) -> Result<()> {
        match self.features().find(|name| !known.contains(name)) {
            Some(name) => {
                bail!("--where: {}", Self::unknown_feature(name, &[known, &[SEED]].concat()))
            }
            None => Ok(()),
        }
    }

    /// The message for a name that is none of `names`.
    pub(crate) fn unknown_feature(unknown: &str, names: &[&str]) -> String {
        let likeness = names.iter().map(|name| (strsim::jaro_winkler(name, unknown), name));
        let hint = match likeness.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, name)) if likeness > 0.75 => format!("; did you mean `{name}`?"),
            Some(_) => String::new(),
            None => return format!("no case has a feature `{unknown}`, or any other"),
        };
        let more = if names.len() > MAX_LISTED { ", …" } else { "" };
        let listed = names[..names.len().min(MAX_LISTED)].join(", ");
        format!("no case has a feature `{unknown}` (known: {listed}{more}){hint}")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Condition {
    fn new(name: &str, sign: &'static str, value: &str) -> Option<Self> {
        let looks_grouped = |part: &str| {
            part.starts_with('0') && part.bytes().take_while(u8::is_ascii_digit).count() == 3
        };
        let ranges = match sign {
            _ if sign.contains(['<', '>']) => vec![[number(value)?; 2]],
            // `1,000` would be seeds 1 and 0.
            _ if name == SEED && value.split(',').skip(1).any(looks_grouped) => return None,
            _ if name == SEED => value.split(',').map(seed_range).collect::<Option<_>>()?,
            _ => vec![range(value, number)?],
        };
        let name = name.replace(' ', "_");
        (!name.is_empty() && !name.starts_with("or_")).then_some(Self { name, sign, ranges })
    }

    fn holds(&self, value: Score) -> bool {
        let is_in =
            |&[low, high]: &[Score; 2]| order(value, low).is_ge() && order(value, high).is_le();
        match self.sign {
            "=" | "==" => self.ranges.iter().any(is_in),
            "!=" => !self.ranges.iter().any(is_in),
            sign => match order(value, self.ranges[0][0]) {
                Ordering::Less => sign.contains('<'),
                Ordering::Equal => sign.contains('='),
                Ordering::Greater => sign.contains('>'),
            },
        }
    }
}

/// Exact for whole numbers, since seeds have more digits than an `f64`.
fn order(one: Score, other: Score) -> Ordering {
    match one.whole().zip(other.whole()) {
        Some((one, other)) => one.cmp(&other),
        // Adding 0 makes 0 of -0.
        None => (one.value() + 0.0).total_cmp(&(other.value() + 0.0)),
    }
}

impl FromStr for Filter {
    type Err = String;

    /// Terms are parted by spaces, commas, `&&` or `and`. Seeds with no name before them add up.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = plain(text);
        let mut conditions = Vec::new();
        let mut seeds = Vec::new();
        let mut rest = text.trim_start_matches([' ', ',']);
        loop {
            let (word, after_word) = split_value(rest);
            let is_named =
                word.contains(['<', '>', '=']) || after_word.starts_with(['<', '>', '=', '!']);
            let term = match Condition::new(SEED, "=", word).filter(|_| !is_named) {
                Some(listed) => {
                    seeds.extend(listed.ranges);
                    Some(after_word)
                }
                None => split_condition(rest).map(|(condition, after)| {
                    conditions.push(condition);
                    after
                }),
            };
            rest = term.ok_or_else(|| {
                format!(
                    "`{rest}` does not start with a condition: write a feature, one of < <= = != \
                     >= >, and a number, in quotes, such as 'n>=30, trees<100'"
                )
            })?;
            if rest.is_empty() {
                break;
            }
        }
        if !seeds.is_empty() {
            conditions.insert(0, Condition { name: SEED.into(), sign: "=", ranges: seeds });
        }
        Ok(Self(conditions))
    }
}

/// In one spelling: the pages print typographic signs, and an input method gives wide characters.
fn plain(text: &str) -> String {
    // Beside a narrow sign, a wide letter may be part of a feature's name.
    let is_wide = !text.contains(['<', '>', '=']);
    let narrow = |letter| match letter {
        '！'..='～' if is_wide => char::from((letter as u32 - 0xFEE0) as u8),
        '−' | '–' => '-',
        _ => letter,
    };
    let text = String::from_iter(text.chars().map(narrow)).to_lowercase();
    let text = text.replace('≥', ">=").replace('≤', "<=").replace("&&", " ");
    let mut text = Vec::from_iter(text.split_whitespace()).join(" ").replace(" and ", ", ");
    // Before anything but a number, `to` is part of a name.
    for start in "0123456789+-.".chars() {
        text = text.replace(&format!(" to {start}"), &format!("-{start}"));
    }
    text
}

/// The value at the start of `text`, and the next term. A comma before a digit is part of a value.
fn split_value(text: &str) -> (&str, &str) {
    let is_digit_at = |place: usize| text.as_bytes().get(place).is_some_and(u8::is_ascii_digit);
    let mut ends = text.match_indices([' ', ',']);
    let end = ends.find(|&(place, mark)| mark == " " || !is_digit_at(place + 1));
    let (value, rest) = text.split_at(end.map_or(text.len(), |(place, _)| place));
    (value, rest.trim_start_matches([' ', ',']))
}

fn split_condition(text: &str) -> Option<(Condition, &str)> {
    let (name, rest) = text.split_at(text.find(['<', '>', '=', '!', ','])?);
    let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign))?;
    let (value, rest) = split_value(rest[sign.len()..].trim_start());
    Some((Condition::new(name.trim_end(), sign, value)?, rest))
}

/// One number, or two with `-` between them.
fn range(text: &str, end: fn(&str) -> Option<Score>) -> Option<[Score; 2]> {
    let split = |(place, _)| Some([end(&text[..place])?, end(&text[place + 1..])?]);
    let [low, high] = text.match_indices('-').find_map(split).or_else(|| Some([end(text)?; 2]))?;
    order(low, high).is_le().then_some([low, high])
}

fn seed_range(text: &str) -> Option<[Score; 2]> {
    range(text, |end| end.parse().ok().filter(|_| !end.starts_with('+')).map(Score::Whole))
}

/// Such as `-2.5e3`, `10,000` or `1.5m`.
fn number(text: &str) -> Option<Score> {
    let scaled = |&(letter, power)| Some(format!("{}e{power}", text.strip_suffix::<char>(letter)?));
    let text = POWERS.iter().find_map(scaled).unwrap_or_else(|| text.into());
    let (whole, tail) = text.split_at(text.find(['.', 'e']).unwrap_or(text.len()));
    if let Some((first, others)) = whole.trim_start_matches(['+', '-']).split_once(',') {
        let is_first_group = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !is_first_group || others.split(',').any(|group| group.len() != 3) {
            return None;
        }
    }
    Score::parse(&(whole.replace(',', "") + tail))
}

/// Joins the filters of a flag that is given more than once.
impl FromIterator<Filter> for Filter {
    fn from_iter<I: IntoIterator<Item = Filter>>(filters: I) -> Self {
        Self(filters.into_iter().flat_map(|filter| filter.0).collect())
    }
}

/// Studies store this text, and read it back.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |[low, high]: &[Score; 2]| match low == high {
            true => low.to_string(),
            false => format!("{low}-{high}"),
        };
        let condition = |Condition { name, sign, ranges }: &Condition| {
            format!("{name}{sign}{}", Vec::from_iter(ranges.iter().map(range)).join(","))
        };
        f.write_str(&Vec::from_iter(self.0.iter().map(condition)).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn examples(key: &str) -> Value {
        serde_json::from_str::<Value>(include_str!("filter_examples.json")).unwrap()[key].take()
    }

    fn passing(filter: &Filter) -> String {
        let mut seeds = Vec::new();
        for mut case in examples("cases").as_array().unwrap().clone() {
            let seed = case.as_object_mut().unwrap().remove("seed").unwrap();
            let seed = seed.as_str().unwrap().to_string();
            if filter.matches(seed.parse().unwrap(), &serde_json::from_value(case).unwrap()) {
                seeds.push(seed);
            }
        }
        seeds.join(" ")
    }

    #[test]
    fn a_filter_and_its_stored_text_keep_the_cases_of_the_examples() {
        for (text, seeds) in examples("passing").as_object().unwrap() {
            let filter: Filter = text.parse().unwrap();
            assert_eq!(passing(&filter), *seeds, "{text}");
            assert_eq!(passing(&filter.to_string().parse().unwrap()), *seeds, "{filter}");
        }
        let as_released = "n>=30, seed==7, trees!=-0.5";
        assert_eq!(as_released.parse::<Filter>().unwrap().to_string(), as_released);
    }

    #[test]
    fn mistakes_are_refused() {
        let refused: Vec<Vec<String>> = serde_json::from_value(examples("refused")).unwrap();
        let is_taken = |filter: Filter| filter.check(&["n", "way_to_go"]).is_ok();
        for text in refused.concat().iter().map(String::as_str).chain([""]) {
            assert!(!text.parse().is_ok_and(is_taken), "{text}");
        }
        let error = "tres>1".parse::<Filter>().unwrap().check(&["n", "trees"]).unwrap_err();
        assert!(error.to_string().ends_with("did you mean `trees`?"), "{error}");
    }
}

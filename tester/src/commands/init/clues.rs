//! Guessing a problem's facts from its README, its statement and its programs' source.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::draft::Found;
use super::paths;
use crate::config::FeatureNames;
use crate::model::{Limits, Objective};
use crate::problem::external::cases;
use crate::util::files;

/// Phrases that give the objective away, in English and Japanese.
const OBJECTIVES: [(Objective, &str); 2] = [
    (
        Objective::Min,
        r"(?i)\b(lower|smaller|fewer)\b[^.]{0,40}\bbetter|\bminimi[sz](e|ing)\b|(小さ|低|少な)(い|ければ)[^。]{0,8}(ほど|方が|ほうが)(良|よ|い)い|最小化",
    ),
    (
        Objective::Max,
        r"(?i)\b(higher|larger|greater)\b[^.]{0,40}\bbetter|\bmaximi[sz](e|ing)\b|(大き|高|多)(い|ければ)[^。]{0,8}(ほど|方が|ほうが)(良|よ|い)い|最大化",
    ),
];
const TIME_LIMIT: &str =
    r"(?i)(?:time limit|時間制限)[^0-9.]{0,12}([0-9]+(?:\.[0-9]+)?) ?(?:sec|s\b|秒)";
/// The first thing that the contests' `Input` writes of itself: its format and the arguments.
const FIRST_WRITE: &str =
    r#"(?s)Display\s+for\s+Input\b.*?writeln!\(\s*\w+\s*,\s*"([^"]*)"(.*?)\)\s*[?;]"#;
/// The fields that `proconio` reads first.
const FIRST_READ: &str = r"(?s)fn\s+parse_input\b.*?input!\s*\{([^}]*)\}";

/// The texts that might say something, each with its path.
pub struct Clues {
    prose: Vec<(PathBuf, String)>,
    source: Vec<(PathBuf, String)>,
    /// The first line of some case.
    heading: Option<String>,
}

impl Clues {
    pub fn gather(tools: &Path) -> Self {
        let read = |folders: &[&Path], kinds: &[&str]| -> Vec<(PathBuf, String)> {
            let entries = folders.iter().flat_map(|folder| paths::entries(folder));
            let wanted =
                entries.filter(|path| path.is_file() && kinds.contains(&&*paths::extension(path)));
            wanted
                .filter_map(|path| Some((path.clone(), files::read_text(&path, 1).ok()?)))
                .collect()
        };
        let mut prose = read(&[tools, Path::new(".")], &["md", "html"]);
        let markup = pattern(r"<[^<>]*>|[*`$]|\s");
        for (_, text) in &mut prose {
            let bare = markup.replace_all(text, " ");
            *text = bare.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        let case =
            paths::entries(&tools.join("in")).first().and_then(|path| cases::read(path).ok());
        Self {
            prose,
            source: read(&[&tools.join("src"), &tools.join("src/bin")], &["rs"]),
            heading: case.map(|case| cases::first_line(&case).into()),
        }
    }

    /// From the first text that speaks for one direction only.
    pub fn objective(&self) -> Found<Objective> {
        let phrases = OBJECTIVES.map(|(objective, phrase)| (objective, pattern(phrase)));
        let clue = self.prose.iter().chain(&self.source).find_map(|(path, text)| {
            let mut found =
                phrases.iter().filter_map(|(way, phrase)| Some((*way, phrase.find(text)?)));
            let (objective, phrase) = found.next().filter(|_| found.next().is_none())?;
            Some(Found::guessed(objective, quoted(phrase.as_str(), path)))
        });
        clue.unwrap_or(Found::assumed(Objective::Max))
    }

    /// In seconds.
    pub fn time_limit(&self) -> Found<f64> {
        let phrase = pattern(TIME_LIMIT);
        let clue = self.prose.iter().find_map(|(path, text)| {
            let found = phrase.captures(text)?;
            let seconds =
                found[1].parse().ok().filter(|&limit| Limits::time_from(limit).is_ok())?;
            Some(Found::guessed(seconds, quoted(&found[0], path)))
        });
        clue.unwrap_or(Found::assumed(Limits::CONTEST.time.as_secs_f64()))
    }

    /// The names that the contest's source gives to the first line's numbers.
    pub fn features(&self) -> Found<FeatureNames> {
        let tokens = self.heading.as_ref().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let clue = self.source.iter().find_map(|(path, text)| {
            let fits =
                |names: &Vec<String>| tokens.as_ref().is_none_or(|all| all.len() == names.len());
            let read_first =
                || Some(names_read(text)?.into_iter().take(tokens.as_ref()?.len()).collect());
            let names = names_written(text).filter(fits).or_else(read_first)?;
            let mut features = Vec::new();
            for (place, name) in names.iter().map(|name| name.to_lowercase()).enumerate() {
                let is_number =
                    tokens.as_ref().is_none_or(|all| cases::number(all[place]).is_some());
                let is_usable =
                    is_number && FeatureNames::allows(&name) && !features.contains(&name);
                features.push(if is_usable { name } else { "_".into() });
            }
            let has_any = features.iter().any(|name| name != "_");
            has_any.then(|| Found::guessed(FeatureNames(features), path.display().to_string()))
        });
        clue.unwrap_or(Found::assumed(FeatureNames::default()))
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn quoted(phrase: &str, path: &Path) -> String {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    format!("{:?} in {}", words.join(" "), path.display())
}

/// `n`, `m` and `goal_0`, from `writeln!(f, "{} {m} {}", self.n, self.goal.0)`.
fn names_written(source: &str) -> Option<Vec<String>> {
    let call = pattern(FIRST_WRITE).captures(source)?;
    let mut arguments = call[2].split(',').skip(1);
    let name = |token: &str| {
        let inside = token.strip_prefix('{').and_then(|rest| rest.split([':', '}']).next());
        let expression = match inside {
            Some("") => arguments.next()?.trim(),
            named => named.unwrap_or("_"),
        };
        Some(expression.trim_start_matches("self.").trim_end_matches(".len()").replace('.', "_"))
    };
    call[1].split("\\n").next()?.split_whitespace().map(name).collect()
}

/// `n` and `m`, from `input! { from f, n: usize, m: usize, rows: [Chars; n] }`.
fn names_read(source: &str) -> Option<Vec<String>> {
    let call = pattern(FIRST_READ).captures(source)?;
    let fields = call[1].split(',').filter_map(|field| field.split_once(':'));
    let single = fields.take_while(|(_, kind)| !kind.contains(['[', '(']));
    Some(single.map(|(name, _)| name.trim().trim_start_matches("mut ").into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(text: &str, heading: &str) -> Clues {
        let texts = vec![("file".into(), text.to_string())];
        Clues { prose: texts.clone(), source: texts, heading: Some(heading.into()) }
    }

    #[test]
    fn statements_give_the_objective_and_the_time_limit() {
        for (text, objective, seconds) in [
            ("Time Limit: 3 sec. The lower the absolute score, the better.", Objective::Min, 3.0),
            ("実行時間制限: 2.5 sec 絶対スコアは小さければ小さいほど良い。", Objective::Min, 2.5),
            ("Minimize waste, so as to maximize the score.", Objective::Max, 2.0),
        ] {
            let clues = clues(text, "");
            assert_eq!((clues.objective().value, clues.time_limit().value), (objective, seconds));
        }
    }

    #[test]
    fn source_gives_names_that_fit_the_case() {
        let written = r#"impl std::fmt::Display for Input { writeln!(f, "{} {K} {:.2} {}", self.xs.len(), self.goal.0, self.word)?;"#;
        assert_eq!(clues(written, "5 6 0.50 abc").features().value.0, ["xs", "k", "goal_0", "_"]);
        assert!(clues(written, "5 6").features().value.0.is_empty());
        let read = "fn parse_input() { input! { from f, N: usize, n: i64, q: u8, a: [u8; N] } }";
        assert_eq!(clues(read, "5 6").features().value.0, ["n", "_"]);
    }
}

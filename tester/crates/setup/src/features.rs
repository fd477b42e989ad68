//! Names for the numbers on a case's first line, from the source of the contest's programs.

use std::path::{Path, PathBuf};

use treant_harness::config::FeatureNames;
use treant_harness::problem::external::cases;

use super::survey::{self, pattern};

/// The first thing that the contests' `Input` writes of itself: its format and the arguments.
const FIRST_WRITE: &str =
    r#"(?s)Display\s+for\s+\w*Input\b.*?writeln!\(\s*\w+\s*,\s*"([^"]*)"(.*?)\)\s*[?;]"#;
/// The fields that `proconio` reads first.
const FIRST_READ: &str = r"(?s)fn\s+(?:parse|read)_input\b.*?input!\s*\{([^}]*)\}";

/// The names, and the file that gave them. They must fit `heading`, a case's first line.
pub fn find(tools: &Path, heading: Option<&str>) -> Option<(FeatureNames, PathBuf)> {
    let mut sources = ["src", "src/bin"].iter().flat_map(|name| survey::entries(&tools.join(name)));
    sources.find_map(|path| Some((named_in(&survey::text(&path), heading)?, path)))
}

fn named_in(source: &str, heading: Option<&str>) -> Option<FeatureNames> {
    let tokens: Option<Vec<&str>> = heading.map(|line| line.split_whitespace().collect());
    let fits = |names: &Vec<String>| tokens.as_ref().is_none_or(|all| all.len() == names.len());
    let read_first =
        || Some(names_read(source)?.into_iter().take(tokens.as_ref()?.len()).collect());
    let names = names_written(source).filter(fits).or_else(read_first)?;
    let mut features = Vec::new();
    for (place, name) in names.iter().map(|name| name.to_lowercase()).enumerate() {
        let is_number = tokens.as_ref().is_none_or(|all| cases::number(all[place]).is_some());
        let is_usable = is_number && FeatureNames::allows(&name) && !features.contains(&name);
        features.push(if is_usable { name } else { "_".into() });
    }
    features.iter().any(|name| name != "_").then_some(FeatureNames(features))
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

    fn names(source: &str, heading: &str) -> Vec<String> {
        named_in(source, Some(heading)).unwrap_or_default().0
    }

    #[test]
    fn source_gives_names_that_fit_the_case() {
        let written = r#"impl std::fmt::Display for TesterInput { writeln!(f, "{} {K} {:.2} {}", self.xs.len(), self.goal.0, self.word)?;"#;
        assert_eq!(names(written, "5 6 0.50 abc"), ["xs", "k", "goal_0", "_"]);
        assert!(names(written, "5 6").is_empty());
        let read = "fn parse_input() { input! { from f, N: usize, n: i64, q: u8, a: [u8; N] } }";
        assert_eq!(names(read, "5 6"), ["n", "_"]);
    }
}

//! The table of past contests, and which of them a folder belongs to.

use std::path::Path;

use serde::Deserialize;
use treant_core::model::{Measure, Objective};

use super::survey::{self, pattern};
use super::tools::Tools;

const TABLE: &str = include_str!("../data/contests.csv");

/// A row of the table.
#[derive(Deserialize)]
pub struct Contest {
    contest: String,
    pub objective: Objective,
    pub measure: Measure,
    /// In seconds.
    pub time_limit: Option<f64>,
    /// Whether one failed case makes a submission 0 in the final ranking.
    pub all_or_nothing: Option<bool>,
}

/// A contest's name, such as `ahc030`, and what gave it away.
pub struct ContestName {
    pub name: String,
    pub clue: String,
}

fn table() -> Vec<Contest> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(TABLE.as_bytes());
    reader.deserialize().collect::<Result<_, _>>().expect("a valid table")
}

impl ContestName {
    /// The tools outrank the other clues, since people copy their last contest's folder.
    pub fn find(tools: &Tools, pahcer_name: Option<&str>) -> Option<Self> {
        let link = pattern(r"(?:img\.atcoder\.jp|atcoder\.jp/contests)/(ahc\d{3})\b");
        for readme in tools.readmes() {
            if let Some(found) = link.captures(&survey::text(&readme)) {
                return Some(Self { name: found[1].into(), clue: readme.display().to_string() });
            }
        }
        if let Some((_, name)) = tools.visualiser() {
            return Some(Self { name, clue: "the tools' README".into() });
        }
        if let Some(name) = pahcer_name.and_then(name_in) {
            return Some(Self { name, clue: "the pahcer file".into() });
        }
        let name_of =
            |path: &Path| name_in(&path.canonicalize().ok()?.file_name()?.to_string_lossy());
        let name = name_of(&tools.folder.join("..")).or_else(|| name_of(Path::new(".")))?;
        Some(Self { name, clue: "the folder's name".into() })
    }

    pub fn contest(&self) -> Option<Contest> {
        table().into_iter().find(|row| row.contest == self.name)
    }
}

/// `ahc030`, from names such as `AHC30` and `my-ahc_030-rust`.
fn name_in(text: &str) -> Option<String> {
    let found = pattern(r"(?i)(?:^|[^a-z])ahc[-_ ]?(\d{2,3})(?:\D|$)").captures(text)?;
    Some(format!("ahc{:0>3}", &found[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_each_contest_once_with_a_source_for_each_fact() {
        for (row, number) in table().iter().zip(1..) {
            assert_eq!(row.contest, format!("ahc{number:03}"));
        }
        for line in TABLE.lines().filter(|line| line.starts_with("ahc")) {
            let cells: Vec<&str> = line.split(',').collect();
            assert!(!cells[5].is_empty() && cells[3].is_empty() == cells[6].is_empty(), "{line}");
            assert_eq!(cells[4].is_empty(), cells[7].is_empty(), "{line}");
        }
    }

    #[test]
    fn folders_are_named_in_many_ways() {
        for name in ["ahc030", "AHC30", "marathon-ahc_030-rust", "2024 AHC 030"] {
            assert_eq!(name_in(name).as_deref(), Some("ahc030"));
        }
        for name in ["ahc", "ahc2024", "oahc09"] {
            assert_eq!(name_in(name), None);
        }
    }
}

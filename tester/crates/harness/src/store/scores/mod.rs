//! Files of results: `scores.csv`, as written here or saved by a spreadsheet, and other harnesses'.

pub(super) mod cell;
mod columns;
mod conditions;
mod harnesses;
mod merge;
mod number;
mod read;
pub(super) mod table;
mod write;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use treant_core::model::{CaseResult, Objective, Run};
use treant_process::files;

pub use self::harnesses::PahcerHeading;
pub use self::merge::merge;
use self::table::line_at;
pub use self::write::to_csv;

/// The largest file of results. A million full rows take about 130 MiB.
pub const MAX_FILE_MIB: u64 = 512;
/// The most cases in one file.
const MAX_ROWS: usize = 4_000_000;
/// The most columns, beyond the fixed ones, that are written or read.
pub(super) const MAX_FEATURES: usize = 256;

/// Reads a file of results, telling its format from its content.
pub fn read(path: &Path, default_objective: Objective) -> Result<Run> {
    parse(&path.display().to_string(), files::read(path, MAX_FILE_MIB)?, default_objective)
}

/// As [`read`], for bytes that `label` names.
pub fn parse(label: &str, bytes: Vec<u8>, default_objective: Objective) -> Result<Run> {
    let parse = || {
        let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11");
        ensure!(!is_workbook, "this is a workbook or an archive; save the sheet as CSV");
        let text = decode(bytes);
        ensure!(!text.trim().is_empty(), "the file is empty");
        if text.trim_start().starts_with('{') {
            Ok(Contents { results: harnesses::read(&text)?, ..Contents::default() })
        } else {
            read::read(&text)
        }
    };
    let Contents { mut results, objective, conditions } =
        parse().with_context(|| label.to_string())?;
    let objective = objective.unwrap_or(default_objective);
    let conditions = conditions::read(&conditions, &results);
    results.iter_mut().for_each(|result| result.time_limit = conditions.real_time_limit());
    Ok(Run { label: label.into(), objective, results, conditions, ..Run::default() })
}

/// As [`files::decode`], with no second copy of a large file that is plain UTF-8.
fn decode(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => files::decode(other.map_or_else(|error| error.into_bytes(), String::into_bytes)),
    }
}

/// What a file of results states.
#[derive(Default)]
struct Contents {
    results: Vec<CaseResult>,
    objective: Option<Objective>,
    /// The cells of that column.
    conditions: Vec<String>,
}

/// The results of one file in the order read, each with the byte at which it starts.
struct Results<'a> {
    text: &'a str,
    results: Vec<CaseResult>,
    starts: Vec<(u64, usize)>,
}

impl<'a> Results<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, results: Vec::new(), starts: Vec::new() }
    }

    fn push(&mut self, result: CaseResult, start: usize) -> Result<()> {
        ensure!(self.results.len() < MAX_ROWS, "more than the limit of {MAX_ROWS} rows");
        self.starts.push((result.seed, start));
        self.results.push(result);
        Ok(())
    }

    /// Sorts by seed, and refuses a seed that is there twice.
    fn finish(mut self) -> Result<Vec<CaseResult>> {
        self.starts.sort_unstable();
        let repeats = self.starts.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        if let Some(&[(seed, first), (_, again)]) = repeats.min_by_key(|pair| pair[1].1) {
            let [first, again] = [first, again].map(|start| line_at(self.text, start));
            bail!("line {again}: duplicate seed {seed}, first seen on line {first}");
        }
        self.results.sort_unstable_by_key(|result| result.seed);
        Ok(self.results)
    }
}

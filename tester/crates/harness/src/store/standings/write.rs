//! Writing a standings folder that AtCoder's viewer opens.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use treant_core::hash::short_hash;
use treant_core::model::sheet::{FAILED, Sheet};
use treant_process::files;

use super::{INPUT, RESULT};
use crate::store::scores::cell::guard;

/// Holds the hashes of the files as written, which tells them from a contest's or an edited copy.
const STAMP: &str = ".exported";

/// Whether writing to `folder` would replace a file that is not an earlier export.
pub fn is_foreign(folder: &Path) -> bool {
    let stamp = fs::read_to_string(folder.join(STAMP)).unwrap_or_default();
    let mut present =
        [INPUT, RESULT].map(|name| folder.join(name)).into_iter().filter(|path| path.exists());
    present
        .any(|path| !files::read(&path, 256).is_ok_and(|bytes| stamp.contains(&short_hash(&bytes))))
}

pub fn write(folder: &Path, sheet: &Sheet) -> Result<()> {
    let (input, result) = (input(sheet)?, result(sheet)?);
    files::replace(&folder.join(INPUT), input.as_bytes())?;
    files::replace(&folder.join(RESULT), result.as_bytes())?;
    let hashes = [input, result].map(|text| short_hash(text.as_bytes()) + "\n");
    files::replace(&folder.join(STAMP), hashes.concat().as_bytes())
}

fn input(sheet: &Sheet) -> Result<String> {
    let mut names = Vec::new();
    for (name, _) in sheet.cases.iter().flat_map(|case| case.features.iter()) {
        if !names.contains(&name) && !["file", "seed"].contains(&name) {
            names.push(name);
        }
    }
    let mut text = String::from("file,seed");
    for name in &names {
        write!(text, ",{}", plain(name))?;
    }
    for case in &sheet.cases {
        let seed = case.seed.unwrap_or_default();
        write!(text, "\n{seed:04},{seed}")?;
        for name in &names {
            let value = case.features.get(name).map(|value| value.to_string());
            write!(text, ",{}", value.unwrap_or_default())?;
        }
    }
    Ok(text + "\n")
}

fn result(sheet: &Sheet) -> Result<String> {
    let mut text = format!("{},{},", sheet.kind(), sheet.base);
    for entrant in &sheet.entrants {
        write!(text, "\n{}", plain(&entrant.name))?;
        for &score in &entrant.scores {
            write!(text, ",{}", if score >= 0.0 { score } else { FAILED })?;
        }
    }
    Ok(text + "\n")
}

/// The viewer splits at every comma, knows no quotes, and puts names into its page as HTML.
fn plain(name: &str) -> String {
    guard(&name.replace([',', '"', '<', '>', '&'], "_")).into()
}

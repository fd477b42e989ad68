//! Changing one setting in `tester.toml`, and no other byte of it.

use std::path::Path;

use anyhow::{Context, Result};
use regex_lite::Regex;
use treant_process::files;

use super::Config;

/// Where the value may go, from the best place down: a pattern, and what follows its group. `@` is
/// the value, and what else the pattern matches is dropped.
const PLACES: [(&str, &str); 5] = [
    (r#"(time_scale['"]?[ \t]*=[ \t]*)[^\s#,}]+"#, "@"),
    (r#"(\[[ \t]*['"]?run['"]?[ \t]*\][^\r\n]*)"#, "\ntime_scale = @"),
    (r"(run[ \t]*=[ \t]*\{)", " time_scale = @,"),
    (r"()\z", "\n[run]\ntime_scale = @\n"),
    // After a byte-order mark, for a file that has only dotted keys.
    (r"\A((?:\xef\xbb\xbf)?)", "run.time_scale = @\n"),
];

pub fn set_time_scale(path: &Path, time_scale: f64) -> Result<()> {
    let edited = with_time_scale(&files::read(path, 1)?, path, time_scale)?;
    files::replace(path, &edited)
}

/// The file may be spelled in ways that no TOML editor takes. So each place is tried, and the first
/// that reads back as the same settings with the new scale is right.
fn with_time_scale(bytes: &[u8], path: &Path, time_scale: f64) -> Result<Vec<u8>> {
    let parse = |bytes: &[u8]| Config::parse(&files::decode(bytes.to_vec()), path);
    let mut wanted = parse(bytes)?;
    wanted.run.time_scale = Some(time_scale);
    // One letter for each byte, so that comments in any encoding come back as they were.
    let text = String::from_iter(bytes.iter().map(|&byte| char::from(byte)));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edits = Vec::new();
    for (pattern, addition) in PLACES {
        let addition = addition.replace('@', &time_scale.to_string()).replace('\n', newline);
        for found in Regex::new(&format!("(?i){pattern}"))?.captures_iter(&text) {
            let Some((all, kept)) = found.get(0).zip(found.get(1)) else { continue };
            let edited = [&text[..kept.end()], &addition, &text[all.end()..]].concat();
            edits.push(Vec::from_iter(edited.chars().map(|letter| letter as u8)));
        }
    }
    let is_right = |edited: &Vec<u8>| {
        parse(edited).is_ok_and(|config| format!("{config:?}") == format!("{wanted:?}"))
    };
    edits.into_iter().find(is_right).with_context(|| {
        format!("cannot edit {}; put `time_scale = {time_scale}` under its [run]", path.display())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_else_in_the_file_changes() {
        let files: [(&[u8], &[u8]); 5] = [
            (b"[Run]\nTime_Scale = '2' # old\n", b"[Run]\nTime_Scale = 0.8 # old\n"),
            (
                b"# [run] \x82\xa0\r\n[run] # x\r\n# time_scale = 3\r\n",
                b"# [run] \x82\xa0\r\n[run] # x\r\ntime_scale = 0.8\r\n# time_scale = 3\r\n",
            ),
            (b"run = { jobs = 1 }", b"run = { time_scale = 0.8, jobs = 1 }"),
            (
                b"[solver]\nrun = 'x'\nenv.time_scale = 1\n",
                b"[solver]\nrun = 'x'\nenv.time_scale = 1\n\n[run]\ntime_scale = 0.8\n",
            ),
            (b"\xef\xbb\xbfrun.jobs = 1", b"\xef\xbb\xbfrun.time_scale = 0.8\nrun.jobs = 1"),
        ];
        for (before, after) in files {
            let edited = with_time_scale(before, "tester.toml".as_ref(), 0.8).unwrap();
            assert_eq!(edited.escape_ascii().to_string(), after.escape_ascii().to_string());
        }
    }
}

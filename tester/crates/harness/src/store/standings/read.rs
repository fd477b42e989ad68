//! Reading a standings folder, or the seeds alone, clean or as a spreadsheet has saved them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use treant_core::model::sheet::{Case, Entrant, MAX_SCORES, Sheet, TYPES, USUAL_BASE};
use treant_core::model::{Features, MAX_SEEDS, SeedList};
use treant_process::files;

use super::table::{Table, cell, column, is_blank, style};
use super::{INPUT, RESULT};
use crate::store::scores::cell::{content, quoted};
use crate::store::scores::line_at;

const MAX_FILE_MIB: u64 = 256;

/// Reads both files of `folder`.
pub fn read(folder: &Path) -> Result<Sheet> {
    ensure!(
        !folder.is_file(),
        "{} is a file; name the folder that holds {INPUT} and {RESULT}",
        folder.display()
    );
    let cases = parse(&folder.join(INPUT), |text| {
        let table = Table::find(text, is_input_header);
        cases(&table.context("no header with the column `file` or `seed`")?)
    })?;
    parse(&folder.join(RESULT), |text| results(text, cases))
}

/// The seeds of a standings folder, of its `input.csv`, or of a file with one seed on each line.
pub fn read_seeds(path: &Path) -> Result<SeedList> {
    let path = if path.is_dir() { path.join(INPUT) } else { path.into() };
    parse(&path, |text| {
        let table = Table::find(text, |header| column(header, "seed").is_some());
        let cases = match table {
            Some(table) => cases(&table)?,
            None => plain_seeds(text)?,
        };
        let seeds = cases.iter().enumerate().map(|(row, case)| {
            case.seed.with_context(|| format!("case {} of {} has no seed", row + 1, cases.len()))
        });
        seeds.collect()
    })
}

fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let text = files::read_text(path, MAX_FILE_MIB)?;
    ensure!(!text.trim().is_empty(), "{} is empty", path.display());
    parse(&text).with_context(|| path.display().to_string())
}

fn plain_seeds(text: &str) -> Result<Vec<Case>> {
    let table = Table::bare(text);
    let mut cases = Vec::new();
    table.each_row(|row| {
        ensure!(
            row.iter().skip(1).all(is_blank),
            "more than one value, and no header with the column `seed`"
        );
        add_case(&mut cases, cell(row, 0).trim_end_matches(';'), Features::default())
    })?;
    check_cases(cases)
}

fn cases(table: &Table) -> Result<Vec<Case>> {
    let seed = column(&table.header, "seed");
    let file = column(&table.header, "file");
    let mut names = Vec::<(usize, Arc<str>)>::new();
    for (place, name) in table.header.iter().map(content).enumerate() {
        if ![seed, file].contains(&Some(place)) && !name.is_empty() {
            names.push((place, name.to_lowercase().into()));
        }
    }
    ensure!(names.len() <= 256, "more than the limit of 256 features");
    let mut cases = Vec::new();
    table.each_row(|row| {
        if is_input_header(row) {
            return Ok(());
        }
        let mut features = Features::default();
        for (place, name) in &names {
            if let Ok(value) = table.style.parse(cell(row, *place)) {
                features.set(name.clone(), value.value());
            }
        }
        add_case(&mut cases, seed.map_or("", |place| cell(row, place)), features)
    })?;
    check_cases(cases)
}

fn add_case(cases: &mut Vec<Case>, seed: &str, features: Features) -> Result<()> {
    ensure!((cases.len() as u64) < MAX_SEEDS, "more than the limit of {MAX_SEEDS} cases");
    let parse = || {
        let number = style(b',').parse(seed.strip_suffix(".0").unwrap_or(seed)).ok();
        // A seed in a spreadsheet's 8.24778E+18 is not the seed any more.
        let is_exact = !seed.contains(['e', 'E']);
        let whole = number.filter(|_| is_exact).and_then(|number| number.to_string().parse().ok());
        whole.with_context(|| {
            format!("the seed {} is not a whole number from 0 to 2^64 - 1", quoted(seed))
        })
    };
    cases.push(Case { seed: (!seed.is_empty()).then(parse).transpose()?, features });
    Ok(())
}

fn check_cases(cases: Vec<Case>) -> Result<Vec<Case>> {
    ensure!(!cases.is_empty(), "it lists no cases");
    let long: Vec<u64> =
        cases.iter().filter_map(|case| case.seed).filter(|&seed| seed >= 10_u64.pow(18)).collect();
    ensure!(
        long.len() < 3 || long.iter().any(|seed| seed % 10_000 != 0),
        "every long seed ends in 0000, as {} does: a spreadsheet has rounded them to 15 digits; use \
         the original file",
        long[0]
    );
    Ok(cases)
}

fn results(text: &str, cases: Vec<Case>) -> Result<Sheet> {
    let kind =
        |row: &StringRecord| TYPES.iter().find(|kind| cell(row, 0).eq_ignore_ascii_case(kind.0));
    let Some(table) = Table::find(text, |header| kind(header).is_some()) else {
        let first = quoted(text.trim_start().lines().next().unwrap_or_default());
        bail!(
            "line {}: {first} does not start with raw, max, min, rank_max or rank_min",
            line_at(text, 0)
        );
    };
    let &(_, measure, objective) = kind(&table.header).expect("the header was found by its type");
    let base = match cell(&table.header, 1) {
        "" => Ok(USUAL_BASE),
        base => {
            table.number(base).ok().filter(|base| (1.0..=1e15).contains(base)).with_context(|| {
                let line = line_at(text, table.header_start);
                format!("line {line}: the base {} is not a number from 1 to 10^15", quoted(base))
            })
        }
    }?;
    let mut entrants = Vec::new();
    table.each_row(|row| {
        if row.iter().map(content).take(2).eq(table.header.iter().map(content).take(2)) {
            return Ok(());
        }
        let fits = (entrants.len() + 1) * cases.len() <= MAX_SCORES;
        ensure!(fits, "more than the limit of {MAX_SCORES} scores");
        ensure!(
            row.iter().skip(1 + cases.len()).all(is_blank),
            "{} scores, but {INPUT} has {} cases",
            row.len() - 1,
            cases.len()
        );
        let mut scores = vec![f64::NAN; cases.len()];
        for (place, (score, text)) in scores.iter_mut().zip(row.iter().skip(1)).enumerate() {
            *score = table.score(text).with_context(|| format!("column {}", place + 2))?;
        }
        entrants.push(Entrant { name: cell(row, 0).into(), scores });
        Ok(())
    })?;
    Ok(Sheet { measure, objective, base, cases, entrants })
}

fn is_input_header(row: &StringRecord) -> bool {
    column(row, "seed").or(column(row, "file")).is_some()
}

//! Reading a standings folder, or the seeds alone, clean or as a spreadsheet has saved them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use treant_core::model::sheet::{Entrant, MAX_SCORES, Sheet, SheetCase, TYPES, USUAL_BASE};
use treant_core::model::{Features, MAX_SEEDS, Score, SeedList};
use treant_process::files;

use super::{INPUT, RESULT};
use crate::store::scores::MAX_FEATURES;
use crate::store::scores::cell::{Statistic, is_missing, quoted};
use crate::store::scores::table::{Row, Table, first_line};

const MAX_FILE_MIB: u64 = 256;

pub fn read(folder: &Path) -> Result<Sheet> {
    ensure!(
        !folder.is_file(),
        "{} is a file; name the folder that holds {INPUT} and {RESULT}",
        folder.display()
    );
    let cases = parse(&folder.join(INPUT), |text| {
        let table = Table::find(text, &["seed", "file"], |header| {
            column(header, "seed").or(column(header, "file")).is_some()
        });
        cases(table.context("no header with the column `file` or `seed`")?)
    })?;
    parse(&folder.join(RESULT), |text| results(text, cases))
}

/// The seeds of a standings folder, of its `input.csv`, or of a file with one seed on each line.
pub fn read_seeds(path: &Path) -> Result<SeedList> {
    let path = if path.is_dir() { path.join(INPUT) } else { path.into() };
    parse(&path, |text| {
        let table = Table::find(text, &["seed"], |header| column(header, "seed").is_some());
        let cases = match table {
            Some(table) => cases(table)?,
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

fn column(header: &Row, name: &str) -> Option<usize> {
    header.cells().position(|cell| cell.eq_ignore_ascii_case(name))
}

fn plain_seeds(text: &str) -> Result<Vec<SheetCase>> {
    let table = Table::without_header(text);
    let mut cases = Vec::new();
    table.each_row(|row| {
        ensure!(row.is_empty_from(1), "more than one value, and no header with the column `seed`");
        let seed = Some(row.get(0).trim_end_matches(';')).filter(|seed| !seed.is_empty());
        add_case(&mut cases, seed.map(|seed| table.seed(seed)).transpose()?, Features::default())
    })?;
    check_cases(cases)
}

fn cases(mut table: Table) -> Result<Vec<SheetCase>> {
    let seed_column = column(&table.header, "seed");
    let file_column = column(&table.header, "file");
    let mut names = Vec::new();
    for (place, name) in table.header.cells().map(str::to_lowercase).enumerate() {
        let is_feature = ![seed_column, file_column].contains(&Some(place)) && !name.is_empty();
        if is_feature && !names.contains(&name) {
            ensure!(names.len() < MAX_FEATURES, "more than the limit of {MAX_FEATURES} features");
            names.push(name);
            table.number_columns.push(place);
        }
    }
    let names = Arc::new(names);
    let mut cases = Vec::new();
    table.each_row(|row| {
        let seed = seed_column.map(|place| row.get(place)).filter(|seed| !seed.is_empty());
        let is_title = row.is_empty_from(1) && !names_a_case(row.get(0));
        if is_title && seed.is_none() || row.has_summary_label() {
            return Ok(());
        }
        let value = |&place: &usize| table.number(row.get(place)).map_or(f64::NAN, Score::value);
        let features = Features::new(&names, table.number_columns.iter().map(value));
        add_case(&mut cases, seed.map(|seed| table.seed(seed)).transpose()?, features)
    })?;
    check_cases(cases)
}

/// Whether a cell is such as `0007` or `in/0007.txt`.
fn names_a_case(cell: &str) -> bool {
    cell.contains(|letter: char| letter.is_ascii_digit()) && !cell.contains(char::is_whitespace)
}

fn add_case(cases: &mut Vec<SheetCase>, seed: Option<u64>, features: Features) -> Result<()> {
    ensure!((cases.len() as u64) < MAX_SEEDS, "more than the limit of {MAX_SEEDS} cases");
    cases.push(SheetCase { seed, features });
    Ok(())
}

fn check_cases(cases: Vec<SheetCase>) -> Result<Vec<SheetCase>> {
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

fn results(text: &str, cases: Vec<SheetCase>) -> Result<Sheet> {
    let kind = |row: &Row| TYPES.iter().find(|kind| row.get(0).eq_ignore_ascii_case(kind.0));
    // An entrant may be named `max`, but has a score where the header has an address.
    let is_header = |row: &Row| kind(row).is_some() && Score::parse(row.get(2)).is_none();
    let Some(mut table) = Table::find(text, &["raw", "max", "min"], is_header) else {
        let (line, first) = first_line(text);
        bail!("line {line}: {first} does not start with raw, max, min, rank_max or rank_min");
    };
    table.number_columns = (1..=cases.len()).collect();
    let &(_, measure, objective) = kind(&table.header).expect("the header was found by its type");
    let base = base(&table).with_context(|| table.line(&table.header))?;
    let mut entrants = Vec::new();
    table.each_row(|row| {
        ensure!(!row.get(0).contains(['\n', '\r']), "a quote is never closed");
        // A title has no scores. As an entrant it would change what each rank earns.
        if !row.is_empty_from(1) {
            let fits = (entrants.len() + 1) * cases.len() <= MAX_SCORES;
            ensure!(fits, "more than the limit of {MAX_SCORES} scores");
            entrants.push(entrant(&table, row, cases.len())?);
        }
        Ok(())
    })?;
    let odd_names = remove_summaries(&mut entrants);
    Ok(Sheet { measure, objective, base, cases, entrants, odd_names })
}

fn base(table: &Table) -> Result<f64> {
    let cell = table.header.get(1);
    let base = if cell.is_empty() { Ok(USUAL_BASE) } else { table.number(cell).map(Score::value) };
    let base = base.ok().filter(|base| (1.0..=1e15).contains(base));
    base.with_context(|| format!("the base {} is not a number from 1 to 10^15", quoted(cell)))
}

fn entrant(table: &Table, row: &Row, cases: usize) -> Result<Entrant> {
    let scores = row.width() - 1;
    ensure!(row.is_empty_from(1 + cases), "{scores} scores, but {INPUT} has {cases} cases");
    let mut scores = vec![f64::NAN; cases];
    for (place, cell) in row.cells().enumerate().skip(1).filter(|(_, cell)| !is_missing(cell)) {
        match table.number(cell) {
            // Adding 0 turns -0 into 0.
            Ok(score) => scores[place - 1] = score.value() + 0.0,
            Err(cause) => bail!("column {}: {} {cause}", place + 1, quoted(cell)),
        }
    }
    Ok(Entrant { name: row.get(0).into(), scores })
}

/// Takes out rows of totals. An entrant may be named `sum`, so such a row must also have the numbers
/// that its label promises. Returns the names of those that do not.
fn remove_summaries(entrants: &mut Vec<Entrant>) -> Vec<String> {
    name_last_total(entrants);
    let is_labelled = |entrant: &Entrant| Statistic::named(&entrant.name).is_some();
    let others = Vec::from_iter(entrants.iter().filter(|it| !is_labelled(it)));
    let are_summaries = Vec::from_iter(entrants.iter().map(|row| sums_up(row, &others)));
    let mut are_summaries = are_summaries.into_iter();
    entrants.retain(|_| are_summaries.next() == Some(false));
    entrants.iter().filter(|it| is_labelled(it)).map(|it| it.name.clone()).collect()
}

/// A last row of sums may have no label, or one such as `Total score`.
fn name_last_total(entrants: &mut [Entrant]) {
    let Some((last, others)) = entrants.split_last_mut() else { return };
    let name = last.name.to_lowercase();
    let others = Vec::from_iter(others.iter().filter(|it| Statistic::named(&it.name).is_none()));
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());
    if name.is_empty()
        || name.contains("total")
        || name.contains('計')
        || words.any(|it| it == "sum")
    {
        let total = Entrant { name: "Total".into(), scores: last.scores.clone() };
        if sums_up(&total, &others) {
            *last = total;
        }
    }
}

fn sums_up(row: &Entrant, others: &[&Entrant]) -> bool {
    // Of one entrant, every statistic is a tie with it.
    let Some(statistic) = Statistic::named(&row.name).filter(|_| others.len() > 1) else {
        return false;
    };
    let mut is_beyond_a_tie = statistic != Statistic::Sum;
    let agrees = row.scores.iter().enumerate().filter(|(_, stated)| !stated.is_nan()).all(
        |(case, stated)| {
            let column = others.iter().map(|other| other.scores[case]);
            let mut column = Vec::from_iter(column.filter(|score| !score.is_nan()));
            column.sort_unstable_by(f64::total_cmp);
            let passed = &column[column.partition_point(|&score| score < 0.0)..];
            // A sheet may show it with no decimals, or in six digits.
            let is_near = |value: f64| (stated - value).abs() <= f64::max(0.5, 1e-5 * value.abs());
            // Where all but one have failed, their sum is also a tie with that one.
            is_beyond_a_tie |= *stated > 0.0 && !column.iter().copied().any(is_near);
            is_near(statistic.of(&column)) || is_near(statistic.of(passed))
        },
    );
    agrees && is_beyond_a_tie
}

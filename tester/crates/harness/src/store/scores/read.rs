//! Reading a CSV file of results.

use std::collections::HashSet;
use std::num::NonZeroU64;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use treant_core::model::{CaseResult, Features, Objective, Score, SharedText, Verdict};

use super::cell::{Statistic, is_missing, is_missing_number, is_rounded_hash, quoted};
use super::columns::{FIXED, Fixed, feature_name};
use super::number::Unreadable;
use super::table::{Row, Table, first_line};
use super::{Contents, MAX_FEATURES, Results};

pub fn read(text: &str) -> Result<Contents> {
    let is_header = |row: &Row| {
        let has = |column| row.cells().any(|cell| Fixed::named(cell) == Some(column));
        has(Fixed::Seed) && has(Fixed::Score)
    };
    let Some(mut table) = Table::find(text, &["seed"], is_header) else {
        let (line, first) = first_line(text);
        bail!("line {line}: no header with the columns `seed` and `score`: {first}");
    };
    let layout = Layout::of(&table.header).with_context(|| table.line(&table.header))?;
    let numbers = FIXED.iter().filter(|(column, _)| column.is_number());
    table.number_columns = numbers.filter_map(|&(it, _)| layout.places[it as usize]).collect();

    let mut contents = Contents::default();
    let mut results = Results::new(text);
    let mut names = SharedNames::default();
    let mut holds_text = vec![false; layout.feature_places.len()];
    table.each_row(|row| {
        let fields = ResultRow { table: &table, layout: &layout, row };
        if fields.is_remark_or_summary() {
            return Ok(());
        }
        contents.conditions.extend(fields.text(Fixed::Conditions).map(String::from));
        if let Some(stated) = fields.objective()? {
            let first = *contents.objective.get_or_insert(stated);
            ensure!(first == stated, "the objective changes here");
        }
        results.push(fields.result(&mut names, &mut holds_text)?, row.start)
    })?;
    contents.results = results.finish()?;
    // Only a column that holds nothing but numbers is a feature.
    for (name, _) in layout.feature_names.iter().zip(holds_text).filter(|&(_, is_text)| is_text) {
        contents.results.iter_mut().for_each(|result| result.features.set(name, f64::NAN));
    }
    Ok(contents)
}

/// A cell that a spreadsheet has shortened is none.
fn checksum(cell: &str) -> Option<NonZeroU64> {
    NonZeroU64::new(u64::from_str_radix(cell, 16).ok().filter(|_| cell.len() == 16)?)
}

/// Where each column is.
#[derive(Default)]
struct Layout {
    places: [Option<usize>; FIXED.len()],
    feature_places: Vec<usize>,
    feature_names: Arc<Vec<String>>,
}

impl Layout {
    fn of(header: &Row) -> Result<Self> {
        let mut layout = Self::default();
        let mut names = Vec::new();
        for (place, heading) in header.cells().enumerate() {
            if let Some(column) = Fixed::named(heading) {
                let is_new = layout.places[column as usize].replace(place).is_none();
                ensure!(is_new, "two columns are named `{}`", column.name());
            } else if names.len() < MAX_FEATURES
                && let Some(name) = feature_name(heading).filter(|name| !names.contains(name))
            {
                names.push(name);
                layout.feature_places.push(place);
            }
        }
        Ok(Self { feature_names: names.into(), ..layout })
    }
}

/// The hosts and fingerprints met so far, so that a million rows share one copy.
#[derive(Default)]
struct SharedNames {
    all: HashSet<SharedText>,
    /// Of each column, since most rows repeat it.
    latest: [Option<SharedText>; FIXED.len()],
}

impl SharedNames {
    fn get(&mut self, column: Fixed, name: Option<&str>) -> Option<SharedText> {
        let name = name?;
        let latest = &mut self.latest[column as usize];
        if latest.as_deref() != Some(name) {
            let shared = self.all.get(name).cloned().unwrap_or_else(|| name.into());
            self.all.insert(shared.clone());
            *latest = Some(shared);
        }
        latest.clone()
    }
}

/// A row, read by the names of its columns.
struct ResultRow<'a> {
    table: &'a Table<'a>,
    layout: &'a Layout,
    row: &'a Row,
}

impl ResultRow<'_> {
    fn is_remark_or_summary(&self) -> bool {
        let seed = self.cell(Fixed::Seed);
        // With a seed, a row is a case even if its solver is named `median`.
        !seed.starts_with(|letter: char| letter.is_ascii_digit())
            && (self.row.get(0).starts_with("# ")
                || self.row.has_summary_label()
                || Statistic::named(seed).is_some())
    }

    fn cell(&self, column: Fixed) -> &str {
        self.layout.places[column as usize].map_or("", |place| self.row.get(place))
    }

    fn text(&self, column: Fixed) -> Option<&str> {
        Some(self.cell(column)).filter(|cell| !is_missing(cell))
    }

    fn hash(&self, column: Fixed) -> Option<&str> {
        self.text(column).filter(|cell| !is_rounded_hash(cell))
    }

    fn number(&self, column: Fixed) -> Result<Option<Score>> {
        let Some(cell) = self.text(column) else { return Ok(None) };
        match self.parse(column, cell) {
            Err(_) if is_missing_number(cell) => Ok(None),
            number => number.map(Some),
        }
    }

    fn parse(&self, column: Fixed, cell: &str) -> Result<Score> {
        self.table.number(cell).map_err(|cause| match cell {
            "" => anyhow!("the {} is missing", column.name()),
            _ => anyhow!("the {} {} {cause}", column.name(), quoted(cell)),
        })
    }

    fn objective(&self) -> Result<Option<Objective>> {
        let parse = |cell: &str| {
            let objective = cell.parse().ok();
            objective
                .with_context(|| format!("the objective {} is not `max` or `min`", quoted(cell)))
        };
        self.text(Fixed::Objective).map(parse).transpose()
    }

    fn verdict_and_score(&self) -> Result<(Verdict, Score)> {
        let score = || self.parse(Fixed::Score, self.cell(Fixed::Score));
        let Some(code) = self.text(Fixed::Verdict) else {
            let score = score()?;
            let failed = score.value() == 0.0;
            return Ok((if failed { Verdict::WrongAnswer } else { Verdict::Accepted }, score));
        };
        match Verdict::ALL.into_iter().find(|verdict| verdict.code().eq_ignore_ascii_case(code)) {
            Some(Verdict::Accepted) => Ok((Verdict::Accepted, score()?)),
            Some(failure) => self.number(Fixed::Score).map(|_| (failure, Score::default())),
            None => bail!("the verdict {} is not AC, WA, TLE, MLE or RE", quoted(code)),
        }
    }

    /// Marks in `holds_text` the columns that turn out to be no features.
    fn features(&self, holds_text: &mut [bool]) -> Features {
        let value = |(&place, holds_text): (&usize, &mut bool)| {
            let cell = self.row.get(place);
            let number = self.table.number(cell);
            *holds_text |= number == Err(Unreadable::NotANumber) && !is_missing_number(cell);
            number.map_or(f64::NAN, Score::value)
        };
        let values = self.layout.feature_places.iter().zip(holds_text).map(value);
        Features::new(&self.layout.feature_names, values)
    }

    fn result(&self, names: &mut SharedNames, holds_text: &mut [bool]) -> Result<CaseResult> {
        let width = self.table.header.width();
        let cells = self.row.width();
        ensure!(self.row.is_empty_from(width), "{cells} cells, but the header has {width}");
        let seed = self.table.seed(self.cell(Fixed::Seed))?;
        let (verdict, score) = self.verdict_and_score()?;
        let value = |column| anyhow::Ok(self.number(column)?.map(Score::value));
        Ok(CaseResult {
            seed,
            score,
            verdict,
            target: value(Fixed::Target)?,
            time_ms: value(Fixed::TimeMs)?,
            cpu_ms: value(Fixed::CpuMs)?,
            memory_kib: value(Fixed::MemoryKib)?.map(|kib| kib as u64),
            case_hash: self.hash(Fixed::CaseHash).map(|hash| hash.to_ascii_lowercase().into()),
            answer_hash: self.hash(Fixed::AnswerHash).and_then(checksum),
            features: self.features(holds_text),
            host: names.get(Fixed::Host, self.text(Fixed::Host)),
            solver: names.get(Fixed::Solver, self.hash(Fixed::Solver)),
            judge: names.get(Fixed::JudgeHash, self.hash(Fixed::JudgeHash)),
            generator: names.get(Fixed::GenHash, self.hash(Fixed::GenHash)),
            time_limit: None,
            reason: self.text(Fixed::Reason).map(Into::into),
        })
    }
}

//! Reading a CSV file of results, clean or as a spreadsheet has saved it.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use treant_core::model::{CaseResult, Objective, Score, Verdict};

use super::cell::{content, is_missing, quoted};
use super::columns::{FIXED, Fixed, feature_name};
use super::header::{self, Header, reader};
use super::number::{Style, Unreadable, decimal_mark};
use super::{MAX_FEATURES, Rows, line_at};

/// What people write in the seed column of a row that sums up the others.
const SUMMARIES: [&str; 7] = ["total", "totals", "sum", "mean", "average", "avg", "median"];

/// The results of a CSV file, its objective if it states one, and the cells of its conditions.
pub fn read(text: &str) -> Result<(Vec<CaseResult>, Option<Objective>, Vec<String>)> {
    let mut table = Table::find(text)?;
    table.survey()?;
    let (mut rows, mut names, mut objective) = (Rows::new(text), HashSet::new(), None);
    let mut conditions = Vec::new();
    table.each_row(|row, start| {
        conditions.extend(table.text(row, Fixed::Conditions).map(String::from));
        if let Some(stated) = table.objective(row)? {
            ensure!(*objective.get_or_insert(stated) == stated, "the objective changes here");
        }
        rows.push(table.result(row, &mut names)?, start)
    })?;
    Ok((rows.finish()?, objective, conditions))
}

struct Table<'a> {
    text: &'a str,
    header_start: usize,
    width: usize,
    /// Where each fixed column is.
    places: [Option<usize>; FIXED.len()],
    features: Vec<(usize, Arc<str>)>,
    style: Style,
}

impl<'a> Table<'a> {
    fn find(text: &'a str) -> Result<Self> {
        let Header { start, cells, delimiter } = header::find(text)?;
        Self::with_header(text, start, &cells, delimiter)
            .with_context(|| format!("line {}", line_at(text, start)))
    }

    fn with_header(
        text: &'a str,
        start: usize,
        header: &StringRecord,
        delimiter: u8,
    ) -> Result<Self> {
        let (mut places, mut features) = ([None; FIXED.len()], Vec::<(usize, Arc<str>)>::new());
        for (place, heading) in header.iter().map(content).enumerate() {
            if let Some(column) = Fixed::named(heading) {
                let is_new = places[column as usize].replace(place).is_none();
                ensure!(is_new, "two columns are named `{}`", column.name());
            } else if features.len() < MAX_FEATURES
                && let Some(name) = feature_name(heading)
                && features.iter().all(|(_, known)| **known != name)
            {
                features.push((place, name.into()));
            }
        }
        let style = Style { delimiter, decimal: None };
        Ok(Self { text, header_start: start, width: header.len(), places, features, style })
    }

    /// Learns the decimal mark, and which of the unknown columns hold only numbers.
    fn survey(&mut self) -> Result<()> {
        let numbers = FIXED.iter().map(|&(column, _)| column).filter(|column| column.is_number());
        let lenient = Style { decimal: Some('.'), ..self.style };
        let (mut decimal, mut features) = (None, self.features.clone());
        self.each_row(|row, _| {
            if decimal.is_none() {
                decimal = numbers.clone().find_map(|column| decimal_mark(self.cell(row, column)));
            }
            features.retain(|&(place, _)| {
                let cell = cell_at(row, place);
                lenient.parse(cell).is_ok() || is_missing(cell)
            });
            Ok(())
        })?;
        (self.style.decimal, self.features) = (decimal, features);
        Ok(())
    }

    /// Visits each row that holds a case, with the byte at which it starts.
    fn each_row(&self, mut visit: impl FnMut(&StringRecord, usize) -> Result<()>) -> Result<()> {
        let mut reader = reader(&self.text.as_bytes()[self.header_start..], self.style.delimiter);
        let (mut row, mut start) = (StringRecord::new(), self.header_start);
        while reader.read_record(&mut row)? {
            let end = self.header_start + reader.position().byte() as usize;
            let mut check_and_visit = || {
                // A quote that is never closed swallows the rest of the file into one cell.
                let is_unclosed = end == self.text.len()
                    && row.iter().next_back().is_some_and(|cell| cell.contains(['\n', '\r']))
                    && !self.text.trim_end().ends_with('"');
                ensure!(!is_unclosed, "a quote is never closed");
                if self.holds_case(&row) { visit(&row, start) } else { Ok(()) }
            };
            check_and_visit().with_context(|| format!("line {}", line_at(self.text, start)))?;
            start = end;
        }
        Ok(())
    }

    /// False for blank rows, comments, totals, and the header, which joined files repeat.
    fn holds_case(&self, row: &StringRecord) -> bool {
        let seed = self.cell(row, Fixed::Seed);
        seed.starts_with(|c: char| c.is_ascii_digit())
            || !(row.iter().all(|cell| content(cell).is_empty())
                || cell_at(row, 0).starts_with("# ")
                || Fixed::named(seed) == Some(Fixed::Seed)
                || SUMMARIES.iter().any(|word| seed.eq_ignore_ascii_case(word)))
    }

    fn cell<'r>(&self, row: &'r StringRecord, column: Fixed) -> &'r str {
        self.places[column as usize].map_or("", |place| cell_at(row, place))
    }

    fn text<'r>(&self, row: &'r StringRecord, column: Fixed) -> Option<&'r str> {
        Some(self.cell(row, column)).filter(|cell| !is_missing(cell))
    }

    fn number(&self, row: &StringRecord, column: Fixed) -> Result<Score> {
        let (cell, name) = (self.cell(row, column), column.name());
        self.style.parse(cell).map_err(|cause| match cause {
            _ if cell.is_empty() => anyhow!("the {name} is missing"),
            Unreadable::NotANumber => anyhow!("the {name} {} is not a number", quoted(cell)),
            Unreadable::Ambiguous => anyhow!(
                "the {name} {} could be a decimal or thousands; save the file with commas \
                 between its columns, or with no separator between thousands",
                quoted(cell)
            ),
        })
    }

    fn optional(&self, row: &StringRecord, column: Fixed) -> Result<Option<f64>> {
        self.text(row, column).map(|_| Ok(self.number(row, column)?.value())).transpose()
    }

    fn objective(&self, row: &StringRecord) -> Result<Option<Objective>> {
        let parse = |cell: &str| {
            serde_json::from_value(cell.to_lowercase().into())
                .map_err(|_| anyhow!("the objective {} is not `max` or `min`", quoted(cell)))
        };
        self.text(row, Fixed::Objective).map(parse).transpose()
    }

    fn outcome(&self, row: &StringRecord) -> Result<(Verdict, Score)> {
        let Some(code) = self.text(row, Fixed::Verdict) else {
            let score = self.number(row, Fixed::Score)?;
            let failed = score.value() == 0.0;
            return Ok((if failed { Verdict::WrongAnswer } else { Verdict::Accepted }, score));
        };
        match Verdict::ALL.into_iter().find(|verdict| verdict.code().eq_ignore_ascii_case(code)) {
            Some(Verdict::Accepted) => Ok((Verdict::Accepted, self.number(row, Fixed::Score)?)),
            Some(failure) => self.optional(row, Fixed::Score).map(|_| (failure, Score::default())),
            None => bail!("the verdict {} is not AC, WA, TLE, MLE or RE", quoted(code)),
        }
    }

    /// `names` holds the hosts and fingerprints met so far, so that a million rows share one copy.
    fn result(&self, row: &StringRecord, names: &mut HashSet<Arc<str>>) -> Result<CaseResult> {
        ensure!(
            row.iter().skip(self.width).all(|cell| content(cell).is_empty()),
            "{} cells, but the header has {}",
            row.len(),
            self.width
        );
        let seed = self.cell(row, Fixed::Seed);
        let seed = match seed.parse() {
            Ok(seed) => seed,
            Err(_) => (self.number(row, Fixed::Seed)?.to_string().parse().ok())
                .filter(|&rounded: &u64| rounded < 1 << 53)
                .with_context(|| {
                    format!("the seed {} is not a whole number from 0 up", quoted(seed))
                })?,
        };
        let (verdict, score) = self.outcome(row)?;
        let mut shared = |name: &str| {
            names.get(name).cloned().unwrap_or_else(|| {
                let name: Arc<str> = name.into();
                names.insert(name.clone());
                name
            })
        };
        let mut result = CaseResult {
            seed,
            score,
            verdict,
            target: self.optional(row, Fixed::Target)?,
            time_ms: self.optional(row, Fixed::TimeMs)?,
            cpu_ms: self.optional(row, Fixed::CpuMs)?,
            memory_kib: self.optional(row, Fixed::MemoryKib)?.map(|kib| kib as u64),
            case_hash: self.text(row, Fixed::CaseHash).map(str::to_ascii_lowercase),
            host: self.text(row, Fixed::Host).map(&mut shared),
            solver: self.text(row, Fixed::Solver).map(&mut shared),
            judge: self.text(row, Fixed::JudgeHash).map(&mut shared),
            generator: self.text(row, Fixed::GenHash).map(&mut shared),
            reason: self.text(row, Fixed::Reason).map(String::from),
            ..Default::default()
        };
        for (place, name) in &self.features {
            if let Ok(value) = self.style.parse(cell_at(row, *place)) {
                result.features.set(name.clone(), value.value());
            }
        }
        Ok(result)
    }
}

fn cell_at(row: &StringRecord, place: usize) -> &str {
    content(row.get(place).unwrap_or_default())
}

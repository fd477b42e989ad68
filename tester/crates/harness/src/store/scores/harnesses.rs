//! Other harnesses' results: pahcer's result JSON and `best_scores.json`, and psytester's `.res`.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex_lite::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value};
use treant_core::model::{CaseResult, Score, Verdict};
use treant_process::files;

use super::cell::{is_missing_number, quoted};
use super::columns::feature_name;
use super::table::line_at;
use super::{MAX_FEATURES, MAX_FILE_MIB, Results};

type Object = Map<String, Value>;

/// What pahcer's result JSON says of the run as a whole.
#[derive(Clone, Debug, Deserialize)]
pub struct PahcerHeading {
    pub start_time: jiff::Timestamp,
    pub comment: Option<String>,
}

impl PahcerHeading {
    /// `None` for any other kind of file.
    pub fn read(path: &Path) -> Option<Self> {
        // A pipe cannot be read a second time.
        path.is_file().then_some(())?;
        let whole = || serde_json::from_str(&files::read_text(path, MAX_FILE_MIB).ok()?).ok();
        Self::from_start(path).or_else(whole)
    }

    /// pahcer writes its cases last, so the start of the file is enough.
    fn from_start(path: &Path) -> Option<Self> {
        let mut start = Vec::new();
        files::open(path).ok()?.take(8192).read_to_end(&mut start).ok()?;
        let start = String::from_utf8_lossy(&start);
        let (heading, _) = start.split_once("\"cases\"")?;
        let heading: Self = serde_json::from_str(&format!("{heading}\"cases\":0}}")).ok()?;
        heading.comment.is_some().then_some(heading)
    }
}

#[derive(Deserialize)]
struct PahcerResult {
    cases: Vec<PahcerCase>,
}

#[derive(Deserialize)]
struct PahcerCase {
    seed: u64,
    #[serde(default, deserialize_with = "score_field")]
    score: Option<Score>,
    /// In seconds.
    execution_time: Option<f64>,
    error_message: Option<String>,
}

fn score_field<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Score>, D::Error> {
    score(&Value::deserialize(field)?).map_err(serde::de::Error::custom)
}

/// Reads any of the three formats, which their first object tells apart.
pub fn read(text: &str) -> Result<Vec<CaseResult>> {
    let text = &*with_nulls(text);
    let first = serde_json::Deserializer::from_str(text).into_iter::<Object>().next();
    let first = first.transpose().map_err(located)?.unwrap_or_default();
    if first.contains_key("cases") {
        pahcer_result(text)
    } else if first.keys().all(|key| key.parse::<u64>().is_ok()) {
        pahcer_bests(text)
    } else {
        psytester(text)
    }
}

/// `text` with `null` for each `NaN` or `Infinity` outside a string. Python writes those into JSON.
fn with_nulls(text: &str) -> Cow<'_, str> {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\\n]|\\.)*"|-?(NaN|Infinity)"#).expect("a valid pattern")
    });
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let replacement = |token: &Captures| token.get(1).map_or(&token[0], |_| "null").to_string();
    TOKENS.replace_all(text, replacement)
}

fn located(error: serde_json::Error) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    anyhow!("line {}: {cause}", error.line())
}

fn score(value: &Value) -> Result<Option<Score>> {
    let text = match value {
        Value::Null => return Ok(None),
        Value::String(text) if is_missing_number(text.trim()) => return Ok(None),
        Value::String(text) => text.trim().to_string(),
        other => other.to_string(),
    };
    let score = Score::parse(&text);
    score.map(Some).with_context(|| format!("the score {} is not a number", quoted(&text)))
}

/// Neither harness has verdicts: a case with no score above 0 has failed.
fn result_of(seed: u64, score: Option<Score>) -> CaseResult {
    match score.filter(|score| score.value() > 0.0) {
        Some(score) => CaseResult { seed, score, ..Default::default() },
        None => CaseResult { seed, verdict: Verdict::WrongAnswer, ..Default::default() },
    }
}

fn pahcer_result(text: &str) -> Result<Vec<CaseResult>> {
    let PahcerResult { cases } = serde_json::from_str(text).map_err(located)?;
    let starts = text.match_indices("\"seed\"").map(|(start, _)| start);
    let mut rows = Results::new(text);
    for (case, start) in cases.into_iter().zip(starts.chain(std::iter::repeat(0))) {
        let reason = case.error_message.filter(|message| !message.is_empty());
        let result = CaseResult {
            time_ms: case.execution_time.map(|seconds| seconds * 1000.0),
            reason: reason.as_ref().map(|message| message.replace(char::is_control, " ").into()),
            ..result_of(case.seed, case.score.filter(|_| reason.is_none()))
        };
        rows.push(result, start)?;
    }
    rows.finish()
}

fn pahcer_bests(text: &str) -> Result<Vec<CaseResult>> {
    let bests: Object = serde_json::from_str(text).map_err(located)?;
    let mut rows = Results::new(text);
    let mut start = 0;
    for (seed, best) in &bests {
        start += text[start..].find(&format!("\"{seed}\"")).unwrap_or(0);
        let best = score(best).with_context(|| format!("line {}", line_at(text, start)))?;
        rows.push(result_of(seed.parse()?, best), start)?;
    }
    rows.finish()
}

fn psytester(text: &str) -> Result<Vec<CaseResult>> {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Object>();
    let mut rows = Results::new(text);
    let mut end = 0;
    while let Some(object) = objects.next() {
        let start = text.len() - text[end..].trim_start().len();
        let result = psytester_row(&object.map_err(located)?);
        rows.push(result.with_context(|| format!("line {}", line_at(text, start)))?, start)?;
        end = objects.byte_offset();
    }
    rows.finish()
}

fn psytester_row(object: &Object) -> Result<CaseResult> {
    ensure!(object.len() <= MAX_FEATURES + 3, "more than {MAX_FEATURES} features");
    let field = |name| object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    let Some((_, id)) = field("id").or_else(|| field("seed")) else {
        bail!("no `id`: this is neither psytester's `.res` nor one of pahcer's files");
    };
    let seed = id.as_u64().or_else(|| id.as_str()?.trim().parse().ok());
    let seed = seed.with_context(|| format!("the id {} is not a seed", quoted(&id.to_string())))?;
    let mut result =
        result_of(seed, score(field("score").map_or(&Value::Null, |(_, value)| value))?);
    for (key, value) in object {
        let number = value.as_f64().or_else(|| Some(Score::parse(value.as_str()?)?.value()));
        let (Some(name), Some(value)) = (feature_name(key), number) else { continue };
        match &*name {
            "id" | "seed" | "score" => {}
            // A measure of the solver, in a unit that the file does not give.
            "time" => {}
            _ => result.features.set(name, value),
        }
    }
    Ok(result)
}

//! One case of one run or of two, as a page shows it: the outcomes, the standard errors, and the
//! pictures or the replay.

use anyhow::Result;
use askama::Template;
use serde::Serialize;
use treant_core::model::CaseResult;
use treant_core::text::grouped;

use super::dist;

/// How much of the end of a standard error a page holds, in bytes.
const MAX_STDERR: usize = 64 << 10;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
pub struct CaseView {
    pub title: String,
    /// The command that writes this view as a page.
    pub command: Option<String>,
    pub sides: Vec<CaseSide>,
    /// It takes the place of the sides' pictures.
    pub replay: Option<Animation>,
}

/// What one run did on a case.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct CaseSide {
    pub label: String,
    /// The score, or the verdict of a failure.
    pub outcome: String,
    /// Why it failed.
    pub failure: Option<String>,
    /// `None` if it was not kept.
    pub stderr: Option<String>,
    /// A whole HTML document that is not our text. It belongs in a sandboxed frame.
    pub picture: Option<String>,
    /// Why there is no picture or replay.
    pub note: Option<String>,
}

/// A game that a problem can play in the page.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub struct Animation {
    /// One line about the case.
    pub facts: String,
    /// Only the player knows its form.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub recording: serde_json::Value,
    /// The script that defines `mountReplay`.
    #[serde(skip)]
    pub player: &'static str,
}

#[derive(Template)]
#[template(path = "case.html")]
struct Page<'a> {
    view: &'a CaseView,
    turn: u32,
}

impl CaseView {
    /// The page of this case alone. A replay opens at `turn`.
    pub fn page(&self, turn: u32) -> Result<String> {
        Ok(Page { view: self, turn }.render()?)
    }

    /// Whether it has a picture or a replay.
    pub fn is_drawn(&self) -> bool {
        self.replay.is_some() || self.sides.iter().any(|side| side.picture.is_some())
    }
}

impl CaseSide {
    pub fn new(label: String, result: &CaseResult) -> Self {
        if !result.is_accepted() {
            let outcome = result.verdict.to_string();
            let failure = result.reason.clone().or_else(|| Some(format!("Failed: {outcome}")));
            return Self { label, outcome, failure, ..Self::default() };
        }
        let score = result.score.to_string();
        let is_count = score.bytes().all(|digit| digit.is_ascii_digit());
        let outcome = format!("Score {}", if is_count { grouped(score) } else { score });
        Self { label, outcome, ..Self::default() }
    }

    /// Keeps the end, which says why a program stopped, without a terminal's colours.
    pub fn set_stderr(&mut self, stderr: &[u8]) {
        let cut = stderr.len().saturating_sub(MAX_STDERR);
        let text = String::from_utf8_lossy(&stderr[cut..]);
        let mut text = console::strip_ansi_codes(&text).into_owned();
        if cut > 0 {
            text.insert_str(0, &format!("[{} bytes before this are left out]\n", grouped(cut)));
        }
        self.stderr = Some(text);
    }

    /// Takes the HTML or SVG that a contest's program drew, or the reason why it drew none.
    pub fn set_picture(&mut self, picture: Result<&str, &anyhow::Error>) {
        const START: &str = concat!("<!doctype html><script>", dist!("fit.js"), "</script>");
        match picture {
            Ok(text) => self.picture = Some([START, text].concat()),
            Err(cause) => self.note = Some(format!("No picture: {cause:#}")),
        }
    }
}

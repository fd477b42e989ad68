//! The table of `tester list`.

use jiff::Timestamp;
use serde::Serialize;

use super::document::{Format, Page};
use crate::analysis::compare::Overview;

/// How much of a comment or a command the table shows. JSON has all of it.
const TEXT_WIDTH: usize = 60;

#[derive(Serialize)]
pub struct Entry {
    /// What `compare` and `report` take.
    pub id: String,
    pub date: Option<Timestamp>,
    pub commit: Option<String>,
    pub dirty: bool,
    pub planned: Option<usize>,
    pub stopped_early: bool,
    #[serde(flatten)]
    pub overview: Overview,
    /// The mean of score / best score seen, with failures as 0.
    pub share_of_best: Option<f64>,
    pub comment: Option<String>,
    pub command: Option<String>,
}

pub fn table(entries: &[Entry]) -> String {
    let zone = jiff::tz::TimeZone::system();
    let row = |entry: &Entry| {
        let date = entry.date.map(|date| date.to_zoned(zone.clone()).strftime("%F %R").to_string());
        let commit = entry
            .commit
            .as_ref()
            .map(|commit| format!("{commit:.7}{}", if entry.dirty { "+dirty" } else { "" }));
        let mut figures = entry.overview.cells();
        if let Some(planned) = entry.planned.filter(|&planned| planned != entry.overview.cases) {
            let cause = if entry.stopped_early { " stopped" } else { "" };
            figures[0] += &format!("/{planned}{cause}");
        }
        let share = entry.share_of_best.map(|share| format!("{:.2}%", share * 100.0));
        let [date, commit, share] = [date, commit, share].map(|cell| cell.unwrap_or("-".into()));
        let [comment, command] = [&entry.comment, &entry.command].map(|text| {
            console::truncate_str(text.as_deref().unwrap_or_default(), TEXT_WIDTH, "…").into()
        });
        [vec![entry.id.clone(), date, commit], figures, vec![share, comment, command]].concat()
    };
    let (before, after) = (["run", "date", "commit"], [">of best", "comment", "command"]);
    let mut page = Page::new(Format::Terminal);
    page.table(&[&before[..], &Overview::HEADINGS, &after].concat(), entries.iter().map(row));
    page.finish()
}

//! The dashboard's page, and the data of its views. `web/scripts/dashboard/` draws them.

/// Makes each struct or enum part of what the page is sent, with its TypeScript type.
macro_rules! page_data {
    ($($item:item)*) => {$(
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        #[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "dashboard/types.ts"))]
        $item
    )*};
}

mod card;
mod case;
mod diff;
mod grid;
mod runs;
mod status;
mod study;

pub use self::card::{CardComparison, RunCard};
pub use self::case::{CaseFacts, RunAnswer};
pub use self::diff::SourceDiff;
pub use self::grid::{Grid, MAX_GRID_RUNS};
pub use self::runs::{RunLabel, RunsView};
pub use self::status::{LaunchState, LaunchStatus, ServerStatus, VisualiserState};
pub use self::study::{StudyRow, StudyView};

pub const PAGE: &str = include_str!("../../templates/dashboard.html");
pub const STYLE: &str = include_str!("../../dist/dashboard.css");
pub const SCRIPT: &str = include_str!("../../dist/dashboard.js");
pub const CHARTS: &str = include_str!("../../dist/chart.js");
/// The script that fills in a web visualiser's boxes.
pub const BRIDGE: &str = include_str!("../../scripts/dashboard/bridge.js");

page_data! {
    pub struct ReportView {
        #[cfg_attr(test, ts(type = "import(\"../types\").Report"))]
        pub report: super::pages::Report,
        /// Whether one of its runs is still growing.
        pub is_running: bool,
    }
}

fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

//! Pages and the dashboard's server. Their figures are worked out here, and `scripts/` draws them.
#![deny(clippy::print_stdout, clippy::print_stderr)]

/// Makes each struct or enum part of what a page is sent, with its TypeScript type in `$file`.
macro_rules! page_data {
    (in $file:literal: $($item:item)*) => {$(
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        #[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = $file))]
        $item
    )*};
}

mod dashboard;
pub mod pages;
pub mod report;
pub mod server;

pub use self::dashboard::diff;

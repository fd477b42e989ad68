//! The HTML pages: each is one file, with its data, styles and scripts inside.

mod case;
mod report;

use std::path::Path;

use anyhow::{Result, ensure};

pub use self::case::{CaseSide, CaseView};
pub use self::report::{Report, Subject, Trend, TrendPoint};

/// A file that `web/build.js` has made.
macro_rules! dist {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/dist/", $name))
    };
}
pub(crate) use dist;

/// The extension of `path` in lower case, which must be one of `allowed` if there is one. A slip in
/// `-o` then cannot put a page in place of a case or a results file.
pub fn check_extension(path: &Path, allowed: &[&str]) -> Result<String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(
        extension.is_empty() || extension == "htm" || allowed.contains(&&*extension),
        "cannot write {}: name a file that ends in .{}",
        path.display(),
        allowed.join(" or .")
    );
    Ok(extension)
}

pub(crate) fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

//! The HTML pages: each is one file, with its data, styles and scripts inside.

mod answers;
mod assets;
mod frame;
mod replay;
mod report;

use std::path::Path;

use anyhow::{Result, ensure};

pub use self::answers::{Folders, is_copy_of, link_to_history};
pub use self::replay::{Answer, Replay};
pub use self::report::report;
use crate::cli::note;
use crate::files;
use crate::result::Run;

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

/// Writes a page, and says where.
pub fn save(path: &Path, page: &str) -> Result<()> {
    files::replace(path, page.as_bytes())?;
    note(format_args!("wrote {}", path.display()));
    Ok(())
}

/// A run's label, with its comment if it has one.
fn name_of(run: &Run) -> String {
    match run.stored.as_ref().and_then(|stored| stored.info.comment.as_ref()) {
        Some(comment) => format!("{comment} ({})", run.label),
        None => run.label.clone(),
    }
}

/// A count with a comma between thousands.
fn grouped(count: impl ToString) -> String {
    let mut text = count.to_string();
    for place in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

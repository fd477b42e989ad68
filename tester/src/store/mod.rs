//! Everything that a project keeps: its history, its source, its files of results and its best
//! scores.

mod bests;
mod compressed;
mod disk;
pub mod history;
mod index;
mod names;
mod overview;
mod pahcer;
pub mod scores;
pub mod source;
pub mod standings;
pub mod study;

use std::path::PathBuf;

use self::history::History;
pub use self::names::is_copy_of;
pub use self::overview::{Overviews, SeedResult, Totals};
use crate::model::Objective;

/// The results file that is committed.
pub const CSV: &str = "scores.csv";

/// The stored results of one project.
pub struct Store {
    pub root: PathBuf,
    pub history: History,
    /// The objective of files that state none.
    pub objective: Objective,
}

//! AtCoder's standings folders: `input.csv` lists the cases, and `result.csv` the entrants' scores.

mod read;
mod write;

pub use self::read::{read, read_seeds};
pub use self::write::{is_foreign, write};

pub const INPUT: &str = "input.csv";
pub const RESULT: &str = "result.csv";

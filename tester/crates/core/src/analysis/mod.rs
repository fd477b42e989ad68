//! Pure functions from results to figures.

pub mod compare;
mod outcome;
pub mod progress;
pub mod ratio;
mod scale;
pub mod standings;
pub mod stats;
pub mod summary;
pub mod winners;

pub use self::scale::Scale;

//! Pure functions from results to figures.

pub mod compare;
pub mod headline;
mod outcome;
pub mod progress;
mod scale;
pub mod standings;
mod stats;
pub mod summary;
pub mod winners;

pub use self::scale::Scale;

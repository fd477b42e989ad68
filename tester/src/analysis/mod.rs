//! Pure functions from results to figures.

pub mod compare;
pub mod ratio;
pub mod stats;
pub mod summary;

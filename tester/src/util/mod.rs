//! Plumbing that knows nothing of contests.

pub mod cargo;
pub mod files;
pub mod git;
pub mod text;

//! Plain data, and the figures that are worked out from it. Nothing here does any I/O.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod analysis;
pub mod hash;
pub mod model;
pub mod text;
pub mod trace;

//! Pages and the dashboard's server. Their figures are worked out here, and `scripts/` draws them.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod dashboard;
pub mod pages;
pub mod report;
pub mod server;

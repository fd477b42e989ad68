//! The `tester` command: flags, terminal text and exit codes.

mod cli;
mod commands;
mod output;

pub use cli::main;

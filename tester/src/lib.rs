//! The harness behind the `tester` command. Its interface is the command line, not this library:
//! the hidden items are open only to the package's own tests and benchmarks.
//!
//! Each module imports only from those before it in `docs/architecture.md`.

#[doc(hidden)]
pub mod analysis;
mod cli;
mod commands;
#[doc(hidden)]
pub mod config;
mod engine;
mod inputs;
#[doc(hidden)]
pub mod model;
mod output;
mod problem;
mod process;
mod solver;
#[doc(hidden)]
pub mod store;
mod util;

pub use cli::main;
#[doc(hidden)]
pub use process::sys;

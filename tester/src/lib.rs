//! The harness behind the `tester` command. Its interface is the command line, not this library:
//! the hidden items are open only to the package's own tests and benchmarks.

mod batch;
mod bundle;
mod cargo;
mod cli;
#[doc(hidden)]
pub mod compare;
mod config;
mod files;
mod filter;
mod git;
#[doc(hidden)]
pub mod history;
mod init;
mod pages;
mod problem;
mod process;
mod project;
#[doc(hidden)]
pub mod ratio;
mod remote;
#[doc(hidden)]
pub mod result;
mod run;
#[doc(hidden)]
pub mod scores;
mod solver;
mod source;
mod stats;
mod tune;

pub use cli::main;
#[doc(hidden)]
pub use process::sys;

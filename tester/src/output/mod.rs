//! Terminal text, Markdown, JSON and pages.

pub mod comparison;
pub mod document;
pub mod list;
pub mod pages;
pub mod progress;
mod summary;

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

/// Writes to standard output. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it never panics.
pub fn note(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn warn(warning: impl Display) {
    note(format_args!("warning: {warning}"));
}

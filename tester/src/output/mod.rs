//! Terminal text, Markdown, JSON and pages.

pub mod attempt;
pub mod comparison;
pub mod dashboard;
pub mod document;
pub mod list;
pub mod pages;
pub mod progress;
pub mod sanitizer;
pub mod standings;
pub mod study;
mod summary;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::Mutex;

use anyhow::{Context, Result};

/// Writes to standard output. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it never panics. Names and comments reach
/// it from users' files, so it passes on nothing that a terminal would act on.
pub fn note(line: impl Display) {
    let is_unsafe = |letter: char| letter.is_control() && letter != '\n';
    let _ = writeln!(std::io::stderr(), "{}", line.to_string().replace(is_unsafe, " "));
}

pub fn warn(warning: impl Display) {
    note(format_args!("warning: {warning}"));
}

/// As [`warn`], for trouble that one command may meet many times.
pub fn warn_once(warning: impl Display) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(warning.to_string())) {
        warn(warning);
    }
}

//! Terminal text, Markdown and JSON.

pub mod attempt;
pub mod comparison;
pub mod document;
pub mod list;
pub mod listeners;
pub mod standings;
pub mod study;
pub mod summary;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub use self::listeners::terminal;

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

/// Writes a page, and says where.
pub fn save_page(path: &Path, page: &str) -> Result<()> {
    treant_process::files::replace(path, page.as_bytes())?;
    note(format_args!("wrote {}", path.display()));
    Ok(())
}

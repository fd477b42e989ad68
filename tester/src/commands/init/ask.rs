//! Questions for a user at a terminal.

use std::io::{IsTerminal, Write, stderr, stdin};

/// Asks until `read` takes the answer. `None` with no terminal, or if the user gives no answer.
pub fn ask<T>(question: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return None;
    }
    loop {
        write!(stderr(), "{question} [Enter if unsure] ").ok()?;
        let mut line = String::new();
        stdin().read_line(&mut line).ok()?;
        let answer = Some(line.trim()).filter(|answer| !answer.is_empty())?;
        if let Some(value) = read(answer) {
            return Some(value);
        }
    }
}

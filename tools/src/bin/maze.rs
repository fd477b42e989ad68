//! Solves the key maze on standard input.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use treant_tools::maze::Maze;

const MAX_INPUT_BYTES: usize = 1 << 20;

const HELP: &str = "\
Print the fewest moves out of a key maze (Baekjoon 1194), or -1

Usage: maze < INPUT

INPUT is `N M` (each 1 to 50), then N rows of M cells: `.` floor, `#` wall,
`a`-`f` a key, `A`-`F` its door, `0` the start, `1` an exit.

Options:
  -h, --help     Print help
  -V, --version  Print version

Example:
  printf '1 7\\nf0.F..1\\n' | maze";

fn solve() -> Result<String, Box<dyn std::error::Error>> {
    let mut text = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut text)?;
    if text.len() > MAX_INPUT_BYTES {
        return Err("more than the limit of 1 MiB".into());
    }
    Ok(Maze::parse(text)?.fewest_moves().map_or(-1, i64::from).to_string())
}

fn main() -> ExitCode {
    let argument = std::env::args_os().nth(1).map(|word| word.to_string_lossy().into_owned());
    let outcome = match argument.as_deref() {
        None => solve().map_err(|cause| format!("standard input: {cause}")),
        Some("-h" | "--help") => Ok(HELP.to_string()),
        Some("-V" | "--version") => Ok(format!("maze {}", env!("CARGO_PKG_VERSION"))),
        Some(other) => Err(format!("unexpected argument `{other}`; the usage is `maze < INPUT`")),
    };
    match outcome.and_then(|text| writeln!(io::stdout(), "{text}").map_err(|e| e.to_string())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

//! The command line.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::params::Params;
use crate::play::play;

/// Runs the solver on this process's arguments and standard streams.
pub fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("solver: {}", cause);
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<(), String> {
    let args: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let mut output = io::stdout().lock();
    let has = |long: &str, short: &str| args.iter().any(|arg| arg == long || arg == short);
    let mut print =
        |text: String| output.write_all(text.as_bytes()).map_err(|error| error.to_string());
    if has("--help", "-h") {
        return print(Params::help());
    }
    if has("--version", "-V") {
        // The one-file solver is built without Cargo.
        return print(format!(
            "solver {}\n",
            option_env!("CARGO_PKG_VERSION").unwrap_or("(bundled)")
        ));
    }
    let params = Params::read(args)?;
    play(&mut io::stdin().lock(), &mut output, &params)
        .map_err(|error| format!("talking to the judge: {}", error))
}

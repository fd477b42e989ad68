//! The small processes that supervision needs, which are the tester itself under a hidden subcommand.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::{guardian, stand_in, watch};

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "internal-helper";

pub(super) const GUARDIAN: &str = "guardian";
pub(super) const KEEPER: &str = "keeper";

/// A helper's whole life. `word` is its name, or else a stand-in's socket. Says whether all went
/// well.
pub fn serve(word: &OsStr) -> Result<bool> {
    match word.to_str() {
        Some(GUARDIAN) => guardian::serve(),
        Some(KEEPER) => watch::serve_leftovers(),
        _ => return stand_in::serve(word.as_ref()),
    }
    Ok(true)
}

/// The command for a helper that outlives the tester.
pub(super) fn command(name: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SUBCOMMAND, name]).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

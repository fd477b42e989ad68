//! The small processes that supervision needs, which are the tester itself under a hidden subcommand.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

use super::{guardian, stand_in, watch};

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "internal-helper";

pub(super) const GUARDIAN: &str = "guardian";
pub(super) const KEEPER: &str = "keeper";
pub(super) const STAND_IN: &str = "stand-in";

/// A helper's whole life. `words` follow the subcommand. Says whether all went well.
pub fn serve(words: &[OsString]) -> Result<bool> {
    match words {
        [name, socket] if name == STAND_IN => return stand_in::serve(socket.as_ref()),
        [name] if name == GUARDIAN => guardian::serve(),
        [name] if name == KEEPER => watch::serve_leftovers(),
        _ => bail!("there is no such helper"),
    }
    Ok(true)
}

/// The command for a helper that outlives the tester.
pub(super) fn command(name: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SUBCOMMAND, name]).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

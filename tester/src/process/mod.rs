//! Running other people's programs safely: under limits, and with nothing left behind.

mod child;
mod detached;
mod ending;
pub mod guardian;
pub mod interrupt;
mod pinning;
mod pipes;
mod sample;
pub mod stand_in;
mod stderr;
mod supervisor;
pub mod sys;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
pub use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub use self::child::{Child, Input, Readable, Reading, attend};
pub use self::detached::{Detached, own_group};
pub use self::ending::{Cause, Ending, Failure, Stop};
pub use self::pinning::Pinning;
pub use self::supervisor::Supervisor;

use crate::util::text::quote;

/// A program and how to call it. No part of it passes through a shell.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, String>,
    /// The working folder, if not the current one.
    pub folder: Option<PathBuf>,
    /// Whether standard error goes to ours instead of being kept.
    pub shares_stderr: bool,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(&self.env);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

/// Runs a build command in `folder`, with all its output on standard error.
pub fn build(words: &[String], folder: &Path) -> Result<()> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(std::io::stderr());
    // Run commands name `target/…`, and an old revision must not build over the user's binaries.
    command.env("CARGO_TARGET_DIR", "target").current_dir(folder);
    let status =
        command.status().with_context(|| format!("cannot start the build `{}`", quote(words)))?;
    ensure!(status.success(), "the build `{}` failed ({status})", quote(words));
    Ok(())
}

/// Makes a folder in `parent` that no other user can enter.
pub fn private_folder(parent: &Path) -> std::io::Result<tempfile::TempDir> {
    let private = PermissionsExt::from_mode(0o700);
    tempfile::Builder::new().prefix("tester-").permissions(private).tempdir_in(parent)
}

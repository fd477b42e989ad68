//! A small second process that ends the solvers if the tester is killed outright.
//!
//! It learns of each process group through a pipe, and acts when that pipe closes. A parent-death
//! signal would reach only a group's leader, exists only on Linux, and makes each start slower.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, BufRead, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use super::sys::{self, Pid, Signal};

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "internal-guardian";

static GUARDIAN: OnceLock<Option<Child>> = OnceLock::new();

/// Starts the guardian, unless it runs already. Without one, all still works short of `kill -9`.
pub fn start() {
    GUARDIAN.get_or_init(|| {
        let mut command = Command::new(std::env::current_exe().ok()?);
        command.arg(SUBCOMMAND).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    });
}

fn tell(kind: u8, subject: &[u8]) {
    if let Some(mut pipe) = GUARDIAN.get().and_then(|child| child.as_ref()?.stdin.as_ref()) {
        // One write, so that messages from different threads do not mix.
        let _ = pipe.write_all(&[&[kind], subject, b"\0"].concat());
    }
}

/// Has the process group killed if the tester dies before [`release`].
pub fn watch(group: Pid) {
    tell(b'+', group.to_string().as_bytes());
}

pub fn release(group: Pid) {
    tell(b'-', group.to_string().as_bytes());
}

/// Has a scratch file or folder removed once the tester has gone, however it goes.
pub fn remove_later(path: &Path) {
    if let Ok(path) = std::path::absolute(path) {
        start();
        tell(b'x', path.as_os_str().as_bytes());
    }
}

/// The guardian's whole life.
pub fn serve() {
    let (mut groups, mut scratch) = (HashSet::<Pid>::new(), Vec::new());
    let (mut input, mut message) = (io::stdin().lock(), Vec::new());
    while input.read_until(0, &mut message).is_ok() {
        let [kind, subject @ .., 0] = &message[..] else { break };
        let group = String::from_utf8_lossy(subject).parse().unwrap_or(0);
        match kind {
            b'+' => _ = groups.insert(group),
            b'-' => _ = groups.remove(&group),
            b'x' => scratch.push(PathBuf::from(OsStr::from_bytes(subject))),
            _ => {}
        }
        message.clear();
    }
    groups.into_iter().for_each(|group| sys::signal_group(group, Signal::KILL));
    for path in scratch {
        let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
    }
}

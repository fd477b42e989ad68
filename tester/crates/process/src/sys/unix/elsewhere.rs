//! What stands in for the calls that only Linux has.

#[path = "../unclocked.rs"]
pub mod clock;
#[path = "../unpinned.rs"]
pub mod pinning;
#[path = "../unwatched.rs"]
pub mod watch;

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::process::Command;

use super::calls::Pid;
use crate::Launch;

pub fn spawn(launch: &Launch, tag: &str, streams: [&File; 3], _: bool) -> io::Result<Pid> {
    super::family::spawn_plainly(launch, tag, streams)
}

pub fn exit_notice(_: Pid) -> Option<OwnedFd> {
    None
}

pub fn adopt_orphans(_: bool) {}

pub fn die_with_parent(_: &mut Command) {}

pub fn rename(_: &CStr) {}

pub fn children_of_this_thread() -> Vec<Pid> {
    Vec::new()
}

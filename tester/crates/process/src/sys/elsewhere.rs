//! What stands in for the calls that only Linux has.

use std::ffi::CStr;
use std::os::fd::OwnedFd;
use std::process::Command;
use std::time::Duration;

use super::Pid;

pub fn exit_notice(_: Pid) -> Option<OwnedFd> {
    None
}

pub fn adopt_orphans(_: bool) {}

pub fn die_with_parent(_: &mut Command) {}

pub fn rename(_: &CStr) {}

pub fn children_of_this_thread() -> Vec<Pid> {
    Vec::new()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Affinity {}

impl Affinity {
    pub fn of(_: Pid) -> Option<Self> {
        None
    }

    pub fn apply(&self, _: Pid) {}

    pub fn narrowed_to_here(self) -> Option<(usize, Self)> {
        None
    }
}

pub enum Alarm {}

impl Alarm {
    pub fn every(_: Duration) -> Option<Self> {
        None
    }
}

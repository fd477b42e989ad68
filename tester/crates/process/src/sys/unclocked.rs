//! For a system on which a solver's clock cannot be changed.

use std::path::PathBuf;
use std::time::Duration;

use crate::Launch;
use crate::sys::Process;

pub fn preloaded(_: &Launch, _: f64) -> Option<Launch> {
    None
}

pub enum Member {}

pub fn members(_: &Process<'_>) -> Vec<Member> {
    Vec::new()
}

impl Member {
    pub fn cpu(&self) -> Duration {
        match *self {}
    }

    pub fn is_wrapper(&self, _: &[Self]) -> bool {
        match *self {}
    }

    pub fn is_asleep(&self) -> bool {
        match *self {}
    }

    pub fn program(&self) -> PathBuf {
        match *self {}
    }

    pub fn has_library(&self) -> Option<bool> {
        match *self {}
    }
}

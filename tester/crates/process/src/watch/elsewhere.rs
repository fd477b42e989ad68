//! Systems on which nothing is watched.

use std::path::Path;
use std::sync::Arc;

use super::Observer;
use crate::sys::Pid;

pub struct Watched;

impl Watched {
    pub fn expect(observer: &Arc<dyn Observer>) -> Option<Self> {
        observer.loses_sight();
        None
    }

    pub fn started(&mut self, _: Pid) {}
}

pub struct Rest;

impl Rest {
    pub fn hand_over(self) {}
}

pub fn works() -> bool {
    false
}

pub fn needs_privilege(_: &Path) -> bool {
    false
}

pub fn begin() {}

pub fn end() -> Rest {
    Rest
}

pub fn keep() {}

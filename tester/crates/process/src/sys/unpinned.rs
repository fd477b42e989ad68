//! For systems on which nothing is pinned to a processor.

use crate::sys::Process;

pub struct Pinning;

impl Pinning {
    pub fn new(_: &Process<'_>) -> Self {
        Self
    }

    pub fn has_alarm(&self) -> bool {
        false
    }

    pub fn count_turn(&mut self) {}

    pub fn check_pace(&mut self) {}

    pub fn release(&mut self) {}
}

pub fn allowed_cpus() -> Option<Vec<usize>> {
    None
}

pub fn keep_thread_on(_: &[usize]) {}

pub fn pin_this_thread() -> Option<impl Sized> {
    None::<()>
}

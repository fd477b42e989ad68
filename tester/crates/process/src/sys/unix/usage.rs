//! What an unsupervised program costs, for benchmarks.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use super::calls::{self, Pid};
use crate::ResourceUsage;

/// Waits for `child` to end.
pub fn wait(child: Child) -> io::Result<(ExitStatus, ResourceUsage)> {
    calls::reap(child.id() as Pid)
}

/// From now on, descendants that lose their parent count in [`wait_for_orphans`].
pub fn adopt_orphans() {
    super::extras::adopt_orphans(true);
}

/// Waits for every child that is left, and returns their processor time.
pub fn wait_for_orphans() -> Duration {
    const ANY: Pid = -1;
    std::iter::from_fn(|| calls::reap(ANY).ok()).map(|(_, usage)| usage.cpu).sum()
}

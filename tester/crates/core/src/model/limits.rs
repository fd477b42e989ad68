//! The time and memory that one case may use.

use std::time::Duration;

/// What one case may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// On the solver's clock.
    pub time: Duration,
    /// Resident memory, of all the solver's processes together.
    pub memory_mib: u64,
}

impl Limits {
    /// AHC054's, and AtCoder's usual ones.
    pub const CONTEST: Limits = Limits { time: Duration::from_secs(2), memory_mib: 1024 };
    /// The longest time limit: a day.
    pub const MAX_TIME: Duration = Duration::from_secs(86_400);

    pub fn memory_kib(self) -> u64 {
        self.memory_mib.saturating_mul(1024)
    }

    /// Checks a time limit given in seconds.
    pub fn time_from(seconds: f64) -> anyhow::Result<Duration> {
        let time = Duration::try_from_secs_f64(seconds).ok();
        let time = time.filter(|time| (Duration::from_millis(1)..=Self::MAX_TIME).contains(time));
        time.ok_or_else(|| anyhow::anyhow!("a time limit must be from 0.001 to 86400 seconds"))
    }
}

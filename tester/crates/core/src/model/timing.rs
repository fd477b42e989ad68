//! The clock that a solver sees.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a solver's clock counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    #[default]
    Wall,
    Cpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    /// The seconds that pass here for each second on the solver's clock.
    pub time_scale: f64,
    pub clock: Clock,
}

impl Clock {
    /// As `--clock` takes it.
    pub fn name(self) -> &'static str {
        ["wall", "cpu"][self as usize]
    }
}

impl FromStr for Clock {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let is_named = |clock: &Self| clock.name().eq_ignore_ascii_case(text.trim());
        let clock = [Self::Wall, Self::Cpu].into_iter().find(is_named);
        clock.ok_or_else(|| anyhow::anyhow!("the clock is `wall` or `cpu`"))
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["the wall clock", "the CPU clock"][*self as usize])
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self { time_scale: 1.0, clock: Clock::Wall }
    }
}

impl Timing {
    const SCALES: RangeInclusive<f64> = 0.001..=1000.0;

    /// Reads a time scale as a user types it.
    pub fn parse_scale(text: &str) -> anyhow::Result<f64> {
        let scale = text.trim().parse().ok().filter(|scale| Self::SCALES.contains(scale));
        scale.ok_or_else(|| anyhow::anyhow!("a time scale must be a number from 0.001 to 1000"))
    }

    /// Whether the solver sees the machine's own clock.
    pub fn is_real(&self) -> bool {
        *self == Self::default()
    }

    /// How long `seconds` on the solver's clock take here.
    pub fn real_seconds(self, seconds: f64) -> f64 {
        // Rounded, so that 3 s at a scale of 0.1 are no longer than 0.3 s at 1.
        if self.time_scale == 1.0 {
            seconds
        } else {
            (seconds * self.time_scale * 1e9).round() / 1e9
        }
    }

    /// What a time that was measured here is on the solver's clock.
    pub fn solver_time(self, real: Duration) -> Duration {
        real.div_f64(self.time_scale)
    }

    /// The flags, with their values, that ask for this where `usual` is the default.
    pub fn flags(self, usual: Self) -> Vec<(&'static str, String)> {
        let mut flags = Vec::new();
        if self.time_scale != usual.time_scale {
            flags.push(("--time-scale", self.time_scale.to_string()));
        }
        if self.clock != usual.clock {
            flags.push(("--clock", self.clock.name().into()));
        }
        flags
    }
}

/// "a time scale of 10", "the CPU clock", or "a time scale of 10 on the CPU clock".
impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.time_scale, self.clock) {
            (1.0, clock) => write!(f, "{clock}"),
            (scale, Clock::Wall) => write!(f, "a time scale of {scale}"),
            (scale, clock) => write!(f, "a time scale of {scale} on {clock}"),
        }
    }
}

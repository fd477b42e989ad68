//! The clock that a solver sees.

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

impl Default for Timing {
    fn default() -> Self {
        Self { time_scale: 1.0, clock: Clock::Wall }
    }
}

impl Timing {
    const SCALES: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

    /// Reads a time scale as a user types it.
    pub fn parse_scale(text: &str) -> anyhow::Result<f64> {
        let scale = text.trim().parse().ok().filter(|scale| Self::SCALES.contains(scale));
        scale.ok_or_else(|| anyhow::anyhow!("a time scale must be a number from 0.001 to 1000"))
    }
}

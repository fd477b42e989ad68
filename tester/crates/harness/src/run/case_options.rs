//! What is asked of each case, by `run`, `try` and `tune` alike.

use std::path::PathBuf;
use std::time::Duration;

use treant_core::model::{Clock, Limits, Timing};

use crate::project::Project;

#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub in_dir: Option<PathBuf>,
    pub time_limit: Option<Duration>,
    /// In MiB.
    pub memory_limit: Option<u64>,
    pub time_scale: Option<f64>,
    pub clock: Option<Clock>,
}

impl CaseOptions {
    pub fn limits(&self, project: &Project) -> Limits {
        let usual = project.limits();
        Limits {
            time: self.time_limit.unwrap_or(usual.time),
            memory_mib: self.memory_limit.unwrap_or(usual.memory_mib),
        }
    }

    /// `usual` gives what the flags leave out.
    pub fn timing_over(&self, usual: Timing) -> Timing {
        Timing {
            time_scale: self.time_scale.unwrap_or(usual.time_scale),
            clock: self.clock.unwrap_or(usual.clock),
        }
    }

    pub fn timing(&self, project: &Project) -> Timing {
        self.timing_over(project.config.run.timing())
    }

    pub fn in_dir(&self, project: &Project) -> PathBuf {
        self.in_dir.clone().unwrap_or_else(|| project.in_dir())
    }
}

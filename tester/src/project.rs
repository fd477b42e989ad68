//! The folder that the tester works in: the current one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::batch::usual_jobs;
use crate::config::Config;
use crate::history::History;
use crate::problem::Problem;
use crate::problem::ahc054::{self, Ahc054};
use crate::problem::external::{self, External};
use crate::process::Limits;
use crate::result::Objective;

/// The current folder, with its settings and its history.
pub struct Project {
    pub config: Config,
    pub history: History,
}

impl Project {
    pub fn open() -> Result<Self> {
        let config = Config::load(Path::new(""))?.unwrap_or_default();
        Ok(Self { config, history: History::at(".tester") })
    }

    /// The problem, built and ready, with its cases in `in_dir`.
    pub fn problem(&self, in_dir: &Path) -> Result<Box<dyn Problem>> {
        Ok(match &self.config.problem {
            Some(config) => Box::new(External::open(config, in_dir)?),
            None => Box::new(Ahc054::new(in_dir, &self.history)),
        })
    }

    /// The name under which its runs are stored.
    pub fn problem_name(&self) -> &str {
        let problem = self.config.problem.as_ref();
        problem.map_or(ahc054::NAME, |problem| problem.name.as_deref().unwrap_or(external::NAME))
    }

    /// Which way is better, for files that do not say.
    pub fn objective(&self) -> Objective {
        self.config.problem.as_ref().map_or(Objective::Max, |problem| problem.objective)
    }

    /// The limits, unless a flag says otherwise.
    pub fn limits(&self) -> Limits {
        let (run, usual) = (&self.config.run, Limits::CONTEST);
        Limits {
            time: run.time_limit.unwrap_or(usual.time),
            memory_mib: run.memory_limit.unwrap_or(usual.memory_mib),
        }
    }

    /// Cases at a time, unless a flag says otherwise.
    pub fn jobs(&self) -> usize {
        self.config.run.jobs.map_or_else(usual_jobs, |jobs| jobs.get().into())
    }

    /// Where case files are, unless a flag says otherwise.
    pub fn in_dir(&self) -> PathBuf {
        self.config.run.in_dir.clone().unwrap_or_else(|| "in".into())
    }

    /// Where answers go, unless a flag says otherwise.
    pub fn out_dir(&self) -> PathBuf {
        self.config.run.out_dir.clone().unwrap_or_else(|| "out".into())
    }

    /// The results file that is committed.
    pub fn csv(&self) -> PathBuf {
        "scores.csv".into()
    }
}

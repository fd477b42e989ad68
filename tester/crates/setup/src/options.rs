//! What the user says about a folder, in advance or when asked.

use std::path::PathBuf;
use std::time::Duration;

use treant_core::model::{Measure, Objective};
use treant_harness::config::{FeatureNames, Words};

/// Whatever is left empty is looked for in the folder.
pub struct InitOptions<'a> {
    pub pahcer_file: Option<PathBuf>,
    pub objective: Option<Objective>,
    pub measure: Option<Measure>,
    pub time_limit: Option<Duration>,
    pub features: Option<FeatureNames>,
    pub tools: Option<PathBuf>,
    /// A source or project file, a folder, or the name of a cargo binary.
    pub solver: Option<PathBuf>,
    pub build: Option<Words>,
    pub run: Vec<String>,
    pub no_check: bool,
    /// Whether `tester.toml` may be replaced.
    pub force: bool,
    /// Puts a question to the user. `None` is no answer.
    pub answer: &'a dyn Fn(&str) -> Option<String>,
}

impl InitOptions<'_> {
    /// Asks until `read` takes the answer, or there is none.
    pub(crate) fn ask<T>(&self, question: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        std::iter::from_fn(|| (self.answer)(question)).find_map(|answer| read(&answer))
    }
}

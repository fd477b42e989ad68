//! What the runner needs from a problem.

pub mod ahc054;
mod derived;
pub mod external;
mod figures;
mod painter;
pub mod placeholders;
mod program;
mod scene;
mod viewer;
mod visualiser;

use std::path::Path;

use anyhow::Result;
use treant_core::model::{Fact, Features, Limits, Role, Score};
use treant_process::{Cause, Ending, Failure, Launch, Supervisor};

pub use self::derived::Derived;
use self::figures::{Figures, MAX_NAMES};
pub use self::program::Program;
pub use self::scene::{Panel, Scene};
pub use self::viewer::Viewer;
pub use self::visualiser::{Animation, Answer, Drawing, Picture, Visualiser};
use crate::config::{FeatureNames, ProblemConfig};
use crate::events::Events;

/// The folders that a problem works in, and who hears its news.
#[derive(Clone, Copy)]
pub struct ProblemFolders<'a> {
    /// Where the paths in `tester.toml` start.
    pub root: &'a Path,
    pub in_dir: &'a Path,
    pub cache: &'a Path,
    pub events: &'a Events,
}

/// The problem that `config` describes, or else AHC054, built and ready.
pub fn open(
    config: Option<&ProblemConfig>,
    folders: ProblemFolders<'_>,
) -> Result<Box<dyn Problem>> {
    Ok(match config {
        Some(config) => Box::new(external::External::open(config, folders)?),
        None => Box::new(ahc054::Ahc054::new(folders.in_dir, folders.cache)),
    })
}

/// What shows the cases of that problem, once its programs are built.
pub fn visualiser(config: Option<&ProblemConfig>, root: &Path) -> Result<Box<dyn Visualiser>> {
    Ok(match config {
        Some(config) => Box::new(painter::Painter::new(config, root)?),
        None => Box::new(ahc054::Replayer),
    })
}

/// What is known of a case before any solver has run.
#[derive(Clone, Debug, Default)]
pub struct CaseInfo {
    pub seed: u64,
    pub hash: String,
    pub features: Features,
}

impl CaseInfo {
    pub fn feature_names(&self) -> Vec<String> {
        self.features.iter().map(|(name, _)| name.into()).collect()
    }
}

/// One solver's try at one case.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub outcome: Result<Score, Failure>,
    /// How the solver ended. Its standard output is the answer.
    pub ending: Ending,
    pub target: Option<f64>,
    /// Features that only the run shows.
    pub features: Features,
    /// The files that the judge used. `None` if one changed under it, and the attempt is void.
    pub judge_used: Option<Vec<Fact>>,
}

impl Attempt {
    /// An attempt with no target, whose features are those that the solver printed.
    fn new(mut outcome: Result<Score, Failure>, ending: Ending) -> Self {
        if let Err(failure) = &mut outcome
            && ending.could_not_load()
        {
            failure.cause = Cause::CannotLoad;
        }
        let mut features = Features::default();
        let data = ending.data.iter().filter(|(name, _)| FeatureNames::allows(name));
        for (name, value) in data.take(MAX_NAMES) {
            features.set(name.as_str(), *value);
        }
        Self { outcome, ending, target: None, features, judge_used: Some(Vec::new()) }
    }

    fn with(mut self, figures: &Figures) -> Self {
        figures.add_to(&mut self.features);
        self
    }

    /// What a case says of itself outranks what a solver says of it.
    fn on(mut self, case: &CaseInfo) -> Self {
        for (name, value) in case.features.iter() {
            self.features.set(name, value);
        }
        self
    }
}

/// A contest's problem, with its folder of cases.
pub trait Problem: Sync {
    /// Makes the cases that are missing and checks them all. Returns them in the order of `seeds`.
    fn prepare(&self, seeds: &[u64]) -> Result<Vec<CaseInfo>>;

    /// Its judge or its generator. `None` if it has none, or that is part of the tester.
    fn program(&self, _: Role) -> Option<&Program> {
        None
    }

    /// Runs and judges a solver. Whatever the solver does is an `Ok`; an error ends the batch.
    fn attempt(
        &self,
        case: &CaseInfo,
        solver: &Launch,
        limits: Limits,
        supervisor: &Supervisor,
    ) -> Result<Attempt>;
}

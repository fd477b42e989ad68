//! The folder that the tester works in, with its settings and what it has stored.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::{Config, Doubt};
use crate::model::{Conditions, Limits, Measure, Objective, Run};
use crate::output::{note, warn_once};
use crate::problem::{self, Problem, Site, ahc054, external};
use crate::solver::{self, Request, Solver};
use crate::store::history::History;
use crate::store::source::Rules;
use crate::store::{self, Store, Usual};
use crate::util::files::within;

pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    pub store: Store,
}

impl Project {
    /// The project in the current folder.
    pub fn open() -> Result<Self> {
        let root = PathBuf::from(".");
        let config = Config::load(&root)?;
        let mut history = History { on_damage: warn_once, ..History::at(within(&root, ".tester")) };
        let problem = config.as_ref().and_then(|config| config.problem.as_ref());
        let objective = problem.map(|problem| problem.objective).unwrap_or_default();
        if problem.is_some() {
            history = history.with_objective(objective, ahc054::NAME);
        }
        let mut store = Store { root: root.clone(), history, objective, usual: Usual::default() };
        if config.is_none() {
            // In a folder that is still only pahcer's, files of results are read as it would.
            store.objective = store.pahcer_objective().unwrap_or(objective);
        }
        let mut project = Self { root, config: config.unwrap_or_default(), store };
        project.store.usual = Usual {
            solver: project.config.solver.clone(),
            time_limit: Some(project.limits().time.as_secs_f64()),
            in_dir: Some(project.in_dir()),
        };
        Ok(project)
    }

    /// The problem, built and ready, with its cases in `in_dir`.
    pub fn problem(&self, in_dir: &Path) -> Result<Box<dyn Problem>> {
        let cache = &self.store.history.folder("cache")?;
        problem::open(
            self.config.problem.as_ref(),
            Site { root: &self.root, in_dir, cache, notify: note },
        )
    }

    /// A solver, built and frozen, with its source stored. The cases and a run's other `outputs`
    /// are no source.
    pub fn solver(&self, request: &Request, in_dir: &Path, outputs: &[PathBuf]) -> Result<Solver> {
        let usual = [self.csv(), self.in_dir(), self.out_dir(), in_dir.into()];
        let rules = Rules { leave_out: [&usual, outputs].concat() };
        Solver::prepare(self.solver_site(in_dir, Some(&rules)), request)
    }

    /// A solver of which nothing is stored.
    pub fn solver_for_one_case(&self, request: &Request, in_dir: &Path) -> Result<Solver> {
        Solver::prepare(self.solver_site(in_dir, None), request)
    }

    fn solver_site<'a>(&'a self, in_dir: &'a Path, rules: Option<&'a Rules>) -> solver::Site<'a> {
        let Self { root, config, store } = self;
        solver::Site { root, config, history: &store.history, in_dir, rules, notify: note }
    }

    pub fn scratch(&self) -> Result<PathBuf> {
        self.store.history.folder("scratch")
    }

    /// The name under which its runs are stored.
    pub fn problem_name(&self) -> &str {
        let problem = self.config.problem.as_ref();
        problem.map_or(ahc054::NAME, |problem| problem.name.as_deref().unwrap_or(external::NAME))
    }

    /// Which way is better in this problem.
    pub fn objective(&self) -> Objective {
        self.config.problem.as_ref().map_or(Objective::Max, |problem| problem.objective)
    }

    /// The measure that `tester.toml` names.
    pub fn measure(&self) -> Option<Measure> {
        self.config.problem.as_ref()?.measure
    }

    /// The assumed settings that figures of `runs` rest on, in the measure that `flag` gives.
    pub fn doubts(&self, flag: Option<Measure>, runs: &[&Run]) -> Vec<Doubt> {
        let any_has = |has: &dyn Fn(&Conditions) -> bool| {
            runs.is_empty() || runs.iter().any(|run| has(&run.conditions))
        };
        let own = self.config.solver.as_ref().map(|solver| solver.recipe());
        let mut doubts = self.config.doubts();
        doubts.retain(|doubt| match doubt {
            Doubt::Measure => flag.is_none(),
            Doubt::TimeLimit(limit) => {
                any_has(&|it| it.time_limit.is_none_or(|own| own == limit.as_secs_f64()))
            }
            Doubt::Solver(_) => {
                any_has(&|it| it.solver.recipe.is_none() || it.solver.recipe == own)
            }
            Doubt::Objective(_) | Doubt::Judge => true,
        });
        doubts
    }

    /// The limits, unless a flag says otherwise.
    pub fn limits(&self) -> Limits {
        let (run, usual) = (&self.config.run, Limits::CONTEST);
        Limits {
            time: run.time_limit.unwrap_or(usual.time),
            memory_mib: run.memory_limit.unwrap_or(usual.memory_mib),
        }
    }

    /// Where case files are, unless a flag says otherwise.
    pub fn in_dir(&self) -> PathBuf {
        within(&self.root, self.config.run.in_dir.as_deref().unwrap_or("in".as_ref()))
    }

    /// Where answers go, unless a flag says otherwise.
    pub fn out_dir(&self) -> PathBuf {
        within(&self.root, self.config.run.out_dir.as_deref().unwrap_or("out".as_ref()))
    }

    /// The results file that is committed.
    pub fn csv(&self) -> PathBuf {
        within(&self.root, store::CSV)
    }
}

//! The run that `--against` names.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result, bail, ensure};

use super::plan::Plan;
use crate::analysis::compare::StopRule;
use crate::analysis::compare::live::{self, LiveComparison, turn};
use crate::commands::compare::scale;
use crate::commands::note;
use crate::commands::project::Project;
use crate::engine::check_same_cases;
use crate::model::{Bests, Run, StoredRun};
use crate::problem::CaseInfo;
use crate::solver::Request;
use crate::store::scores;
use crate::util::{files, git};

/// An unfinished run's copy of a baseline that is no stored run. The file or the branch that it came
/// from may change before the run is resumed.
const COPY: &str = "baseline.csv";

pub struct Baseline {
    pub run: Run,
}

/// A comparison that is ready for the first result.
pub struct Test {
    pub live: LiveComparison,
    pub collapse: Option<f64>,
}

impl Baseline {
    pub fn find(project: &Project, name: &str) -> Result<Self> {
        let run = project.store.resolve(name)?;
        ensure!(
            run.objective == project.objective(),
            "{} has the opposite objective to this problem",
            run.label
        );
        Ok(Self { run })
    }

    /// The baseline that a run began with.
    pub fn of_run(project: &Project, stored: &StoredRun) -> Result<Option<Self>> {
        let Some(label) = stored.info.request.against.clone() else { return Ok(None) };
        let copy = stored.folder.join(COPY);
        if !copy.exists() {
            let lost = || {
                format!("the baseline of run {} is gone; name another with --against", stored.id)
            };
            return Self::find(project, &label).map(Some).with_context(lost);
        }
        let run = scores::read(&copy, project.objective())?;
        Ok(Some(Self { run: Run { label, objective: project.objective(), ..run } }))
    }

    /// Keeps it with `stored`, for as long as that run may be resumed.
    pub fn keep(&self, stored: &StoredRun) -> Result<()> {
        if self.run.stored.is_some() {
            Self::forget(stored);
            return Ok(());
        }
        let bests = Bests::new(self.run.objective);
        files::replace(
            &stored.folder.join(COPY),
            &scores::to_csv(&self.run, |row| bests.ratio(row))?,
        )
    }

    pub fn forget(stored: &StoredRun) {
        let _ = fs::remove_file(stored.folder.join(COPY));
    }

    /// Its solver: the stored one, or else that of its commit.
    pub fn solver(&self, project: &Project) -> Result<Request> {
        let mut run = self.run.clone();
        project.store.link_to_history(&mut run)?;
        let revision = git::commit(&project.root, &run.label).filter(|_| self.run.stored.is_none());
        match run.stored {
            Some(stored) if revision.is_none() || stored.source(&project.store.history).is_ok() => {
                Ok(Request { again: Some(stored.id), ..Request::default() })
            }
            _ if revision.is_some() => Ok(Request { revision, ..Request::default() }),
            _ => bail!(
                "--interleave needs the baseline's solver, and no run stored here wrote {}; name a \
                 stored run or a git revision",
                run.label
            ),
        }
    }

    /// Shuffles `cases` so that any start of them is a fair sample. The order is the same each time,
    /// so a resumed run continues the same test.
    pub fn start_test(
        &self,
        project: &Project,
        plan: &Plan,
        cases: &mut [CaseInfo],
    ) -> Result<Test> {
        let Self { run: baseline } = self;
        let request = &plan.request;
        let mut order = Vec::from_iter(cases.iter().map(|case| case.seed));
        let scale = scale(project, request.measure, &[baseline])?;
        let live = if request.interleave {
            order.sort_by_cached_key(|&seed| turn(seed));
            LiveComparison::interleaved(&scale, &order)
        } else {
            let lacking = live::order(baseline, &mut order);
            ensure!(lacking < order.len(), "{} has none of these seeds", baseline.label);
            check_same_cases(baseline, cases)?;
            if lacking > 0 {
                note(format!(
                    "{} lacks {lacking} of these {} seeds. Only the {} that it has are compared, and they run first.",
                    baseline.label,
                    order.len(),
                    order.len() - lacking
                ));
            }
            LiveComparison::against(&scale, baseline, &order)
        };
        let places: HashMap<u64, usize> = order.into_iter().zip(0..).collect();
        cases.sort_by_cached_key(|case| places[&case.seed]);
        let mut rule = StopRule::new(&scale, baseline, request.tolerance);
        let earlier =
            plan.resumed.as_ref().filter(|run| run.info.request.against == request.against);
        if let Some(collapse) = earlier.and_then(|run| run.info.record.collapse) {
            rule.collapse = collapse;
        }
        Ok(Test { collapse: Some(rule.collapse), live: live.with_rule(rule) })
    }
}

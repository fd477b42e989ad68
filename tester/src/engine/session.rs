//! The one loop that runs cases and stores their results, for `run` and `tune` alike.

use std::collections::HashSet;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use super::{Answers, Engine};
use crate::model::{CaseFiles, CaseResult, Run, StoredRun, Warning, same_hash};
use crate::problem::CaseInfo;
use crate::store::history::Journal;

/// A stored run that is open for more results.
pub struct Session<'a> {
    pub stored: &'a StoredRun,
    pub journal: Journal,
    /// With no folder of answers, only failures' answers are kept.
    pub answers: Option<Answers>,
}

impl Session<'_> {
    /// Runs those of `cases` that `earlier` lacks. Each result is stored, and then shown to
    /// `is_enough`, which may end the batch.
    pub fn run(
        &mut self,
        engine: &mut dyn Engine,
        cases: &[CaseInfo],
        earlier: &[CaseResult],
        mut is_enough: impl FnMut(&CaseResult) -> bool,
    ) -> Result<Vec<Warning>> {
        let done: HashSet<u64> = earlier.iter().map(|result| result.seed).collect();
        let missing =
            Vec::from_iter(cases.iter().filter(|case| !done.contains(&case.seed)).cloned());
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let env = &self.stored.info.record.solver.env;
        let warnings = engine.run((&missing, env), &mut |result, mut files| {
            // In this order, a case that a resumed run skips always has its answer.
            match &self.answers {
                Some(answers) => answers.save(result.seed, &files)?,
                None if result.is_accepted() => files = CaseFiles::default(),
                None => {}
            }
            self.journal.append(&result, &files)?;
            Ok(if is_enough(&result) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        self.journal.sync()?;
        Ok(warnings)
    }
}

/// Fails if `run` was made on other case files than these.
pub fn check_same_cases(run: &Run, cases: &[CaseInfo]) -> Result<()> {
    for case in cases {
        if let Some(hash) = run.get(case.seed).and_then(|result| result.case_hash.as_ref()) {
            ensure!(
                same_hash(hash, &case.hash),
                "seed {} is a different case in {} (case_hash {hash}, here {})",
                case.seed,
                run.label,
                case.hash
            );
        }
    }
    Ok(())
}

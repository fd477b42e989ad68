//! Handing cases to an engine again and again, until each has come back once.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::report::{News, Report};
use crate::batch::{Engine, Listener};
use crate::history::CaseFiles;
use crate::problem::CaseInfo;
use crate::process::interrupt;
use crate::result::CaseResult;
use crate::solver::Solver;

/// The longest that a round goes without looking for Ctrl-C.
pub const TICK: Duration = Duration::from_millis(100);
/// One round may be lost whole with its worker. This many in a row mean that nothing works.
const MAX_IDLE_ROUNDS: u32 = 3;

/// Takes each report, and may end the round.
pub type Receiver<'a> = dyn FnMut(Report) -> Result<ControlFlow<()>> + 'a;

/// Workers and the engine that schedules them. Dropping it ends their work and clears up.
pub trait Cluster {
    /// Submits `cases` once. Returns when the engine is done with them, `receiver` breaks or the
    /// user interrupts, with what the engine has to say about any that did not come back.
    fn round(&mut self, cases: &[&CaseInfo], receiver: &mut Receiver<'_>) -> Result<String>;

    /// Readies the next round: forgets lost workers, with a warning for each, and gives the
    /// others the cases of the `lacking` seeds.
    fn regroup(&mut self, lacking: &[u64]) -> Result<Vec<String>>;
}

/// The engine over a cluster.
pub struct Rounds<'a, C> {
    cluster: RefCell<Option<C>>,
    solver: &'a Solver,
}

impl<'a, C: Cluster> Rounds<'a, C> {
    pub fn new(cluster: C, solver: &'a Solver) -> Self {
        Self { cluster: RefCell::new(Some(cluster)), solver }
    }
}

impl<C: Cluster> Engine for Rounds<'_, C> {
    fn run(&self, cases: &[CaseInfo], listener: &mut Listener<'_>) -> Result<Vec<String>> {
        let Some(mut cluster) = self.cluster.take() else { bail!("the workers have been let go") };
        let mut tally = Tally {
            solver: self.solver,
            fingerprint: self.solver.info.fingerprint.as_str().into(),
            awaited: cases.iter().map(|case| case.seed).collect(),
            lacking: Vec::new(),
            warnings: BTreeMap::new(),
            is_stopped: false,
        };
        let (mut warnings, mut sent, mut idle_rounds) = (Vec::new(), HashSet::new(), 0);
        loop {
            let left: Vec<_> =
                cases.iter().filter(|case| tally.awaited.contains(&case.seed)).collect();
            let log = cluster.round(&left, &mut |report| tally.take(report, listener))?;
            if tally.awaited.is_empty() || tally.is_stopped || interrupt::requested() {
                warnings.extend(tally.warnings.into_values());
                return Ok(warnings);
            }
            let mut lacking = std::mem::take(&mut tally.lacking);
            lacking.retain(|&seed| sent.insert(seed));
            let is_idle = tally.awaited.len() == left.len() && lacking.is_empty();
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            ensure!(
                idle_rounds < MAX_IDLE_ROUNDS,
                "no worker returned a result in {MAX_IDLE_ROUNDS} tries{log}"
            );
            warnings.extend(cluster.regroup(&lacking)?);
        }
    }
}

/// What has come back so far.
struct Tally<'a> {
    solver: &'a Solver,
    fingerprint: Arc<str>,
    awaited: HashSet<u64>,
    lacking: Vec<u64>,
    /// One for each host, though each of its chunks may repeat it with other figures.
    warnings: BTreeMap<String, String>,
    is_stopped: bool,
}

impl Tally<'_> {
    fn take(&mut self, report: Report, listener: &mut Listener<'_>) -> Result<ControlFlow<()>> {
        let Report { from, news } = report;
        match news {
            News::Finished { result, answer, stderr } if self.awaited.remove(&result.seed) => {
                self.solver.check_unchanged()?;
                let (host, solver) = (Some(from.into()), Some(self.fingerprint.clone()));
                let files = CaseFiles { answer: answer.unpack()?, stderr: stderr.unpack()? };
                let flow = listener(CaseResult { host, solver, ..*result }, files)?;
                self.is_stopped = flow.is_break();
                return Ok(flow);
            }
            News::Lacks(seed) => self.lacking.push(seed),
            News::Warning(text) => {
                self.warnings.entry(from.clone()).or_insert(format!("on {from}, {text}"));
            }
            News::Error(text) => bail!("on {from}: {text}"),
            News::Finished { .. } | News::Ready(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Cases as the one word that a worker takes: `seed:hash,seed:hash`.
pub fn chunk_word(cases: &[&CaseInfo]) -> String {
    let entries = cases.iter().map(|case| format!("{}:{}", case.seed, case.hash));
    entries.collect::<Vec<_>>().join(",")
}

//! Handing cases to an engine again and again, until each has come back once.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};

use super::message::{Event, Message};
use crate::engine::{Batch, Engine, Listener};
use crate::model::{CaseFiles, CaseResult, Warning};
use crate::problem::CaseInfo;
use crate::process::interrupt;
use crate::solver::Solver;

/// The longest that a round goes without looking for Ctrl-C.
pub const TICK: Duration = Duration::from_millis(100);
/// One round may be lost whole with its worker. This many in a row mean that nothing works.
const MAX_IDLE_ROUNDS: u32 = 3;

/// Takes each message, and may end the round.
pub type Receiver<'a> = dyn FnMut(Message) -> Result<ControlFlow<()>> + 'a;

/// Workers and the engine that schedules them. Dropping it ends their work and clears up.
pub trait Cluster {
    /// Submits `cases` once, with `env` as a word for the workers.
    /// Returns when the engine is done with them, `take` breaks or the
    /// user interrupts, with what the engine has to say about any that did not come back.
    fn round(&mut self, cases: &[&CaseInfo], env: &str, take: &mut Receiver) -> Result<String>;

    /// Readies the next round: forgets lost workers, with a warning for each, and gives the
    /// others the cases of the `lacking` seeds.
    fn regroup(&mut self, lacking: &[u64]) -> Result<Vec<Warning>>;
}

/// The engine over a cluster.
pub struct Rounds<'a, C> {
    pub cluster: C,
    pub solver: &'a Solver,
}

impl<C: Cluster> Engine for Rounds<'_, C> {
    fn run(&mut self, (cases, env): Batch, listener: &mut Listener) -> Result<Vec<Warning>> {
        let env = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(env)?);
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
            let log =
                self.cluster.round(&left, &env, &mut |message| tally.take(message, listener))?;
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
            warnings.extend(self.cluster.regroup(&lacking)?);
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
    warnings: BTreeMap<String, Warning>,
    is_stopped: bool,
}

impl Tally<'_> {
    fn take(&mut self, message: Message, listener: &mut Listener<'_>) -> Result<ControlFlow<()>> {
        let Message { from, event } = message;
        match event {
            Event::Finished { result, answer, stderr } if self.awaited.remove(&result.seed) => {
                self.solver.check_unchanged()?;
                let (host, solver) = (Some(from.into()), Some(self.fingerprint.clone()));
                let files = CaseFiles { answer: answer.unpack()?, stderr: stderr.unpack()? };
                let flow = listener(CaseResult { host, solver, ..*result }, files)?;
                self.is_stopped = flow.is_break();
                return Ok(flow);
            }
            Event::Lacks(seed) => self.lacking.push(seed),
            Event::Warning(warning) => {
                self.warnings.entry(from.clone()).or_insert(Warning::OnHost(from, warning.into()));
            }
            Event::Error(text) => bail!("on {from}: {text}"),
            Event::Finished { .. } | Event::Ready(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Cases as the one word that a worker takes: `seed:hash,seed:hash`.
pub fn chunk_word(cases: &[&CaseInfo]) -> String {
    let entries = cases.iter().map(|case| format!("{}:{}", case.seed, case.hash));
    entries.collect::<Vec<_>>().join(",")
}

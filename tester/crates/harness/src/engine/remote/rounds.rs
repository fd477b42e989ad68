//! Handing jobs to an engine again and again, until each has come back once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use treant_core::model::{CaseFiles, CaseResult, Fact, Load, Variables, Warning};
use treant_process::interrupt;

use super::archive::Archive;
use super::message::{Message, Payload};
use crate::engine::{Batch, BatchReport, Engine, Job, Listener, Played};
use crate::inputs::View;
use crate::problem::{CaseInfo, Program};
use crate::solver::Solver;

/// The longest that a round goes without looking for Ctrl-C.
pub const TICK: Duration = Duration::from_millis(100);
/// One round may be lost whole with its worker. This many in a row mean that nothing works.
const MAX_IDLE_ROUNDS: u32 = 3;
/// This many rounds are ended at the first missing file. Files that differ by seed take one more.
const MAX_EARLY_ENDS: u32 = 3;

/// Takes each message, and may end the round.
pub type MessageHandler<'a> = dyn FnMut(Message) -> Result<ControlFlow<()>> + 'a;

/// Workers and the engine that schedules them. Dropping it ends their work and clears up.
pub trait Cluster {
    fn archive(&mut self) -> &mut Archive;

    fn slots(&self) -> usize;

    /// Readies a round: forgets lost workers, with a warning for each, and gives the others what
    /// is new in the archive.
    fn regroup(&mut self) -> Result<Vec<Warning>>;

    /// Submits `jobs` once, for the list of `solvers` in that file of the archive. Returns when the
    /// engine is done with them, `take` breaks or the user interrupts, with what the engine has to
    /// say about any that did not come back.
    fn round(&mut self, jobs: &[Job], solvers: &str, take: &mut MessageHandler) -> Result<String>;
}

/// The engine over a cluster.
pub struct Rounds<'a, C> {
    pub cluster: C,
    pub judge: Option<&'a Program>,
}

impl<C: Cluster> Engine for Rounds<'_, C> {
    fn slots(&self) -> usize {
        self.cluster.slots()
    }

    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport> {
        let Self { ref mut cluster, judge } = *self;
        let mut returns = Returns { solvers: batch.solvers, judge, ..Returns::default() };
        for job in batch.jobs {
            returns.cases.insert(job.case.seed, job.case);
            returns.awaited.extend(job.solvers.iter().map(|&place| (place, job.case.seed)));
        }
        let mut warnings = Vec::new();
        let mut sent = HashSet::new();
        let mut idle_rounds = 0;
        loop {
            returns.note_sent();
            let solvers = cluster.archive().add_solvers(batch.solvers, judge)?;
            warnings.extend(cluster.regroup()?);
            let awaited = returns.awaited.len();
            let left = returns.left(batch.jobs);
            let log =
                cluster.round(&left, &solvers, &mut |message| returns.take(message, listener))?;
            if returns.awaited.is_empty() || returns.is_stopped || interrupt::requested() {
                warnings.extend(returns.warnings.into_values());
                let load = Load { jobs: cluster.slots(), ..Load::default() };
                return Ok(BatchReport { warnings, load: Some(load) });
            }
            let mut lacking = std::mem::take(&mut returns.lacking);
            lacking.retain(|&seed| sent.insert(seed));
            let has_missed = std::mem::take(&mut returns.has_missed);
            returns.rounds_with_misses += u32::from(has_missed);
            let is_idle = returns.awaited.len() == awaited && lacking.is_empty() && !has_missed;
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            ensure!(
                idle_rounds < MAX_IDLE_ROUNDS,
                "no worker returned a result in {MAX_IDLE_ROUNDS} tries{log}"
            );
            cluster.archive().add_cases(&lacking)?;
        }
    }
}

/// What has come back so far.
#[derive(Default)]
struct Returns<'a> {
    solvers: &'a [&'a Solver],
    /// By the solver's place and the seed.
    awaited: HashSet<(usize, u64)>,
    /// By seed.
    cases: HashMap<u64, &'a CaseInfo>,
    lacking: Vec<u64>,
    /// One for each host, though each of its chunks may repeat it with other figures.
    warnings: BTreeMap<String, Warning>,
    is_stopped: bool,
    judge: Option<&'a Program>,
    /// What was known of each solver, and then of the judge, when this round's files were sent.
    sent: Vec<Sent>,
    /// Whether some case of this round lacked a file.
    has_missed: bool,
    rounds_with_misses: u32,
}

struct Sent {
    files: BTreeSet<String>,
    variables: Variables,
    is_unwatched: bool,
}

impl Returns<'_> {
    fn views(&self) -> impl Iterator<Item = &View> {
        let solvers = self.solvers.iter().map(|solver| &*solver.view);
        solvers.chain(self.judge.map(|judge| &*judge.view))
    }

    fn note_sent(&mut self) {
        let sent = |View { inputs, .. }: &View| {
            let is_unwatched = inputs.is_unwatched();
            let files = inputs.pinned().into_keys();
            let files = files.filter(|it| is_unwatched || inputs.is_seen_to_read(it)).collect();
            Sent { files, variables: inputs.variables(), is_unwatched }
        };
        self.sent = self.views().map(sent).collect();
    }

    /// Learns what a case `used`. False if it would have found something else here, and so must be
    /// played again once that has been sent.
    fn had_its_files(&self, place: usize, used: &[Vec<Fact>; 2]) -> Result<bool> {
        let mut had_all = true;
        for (side, facts) in [place, self.solvers.len()].into_iter().zip(used) {
            let Some((view, sent)) = self.views().zip(&self.sent).nth(side) else { continue };
            let (inputs, differing) = (&view.inputs, view.absorb(facts)?);
            let is_hopeless =
                |key: &&String| sent.files.contains(*key) || !inputs.pinned().contains_key(*key);
            if let Some(key) = differing.iter().find(is_hopeless) {
                let key = key.escape_debug();
                bail!("the {} did not find {key} as it was when the run began", inputs.role);
            }
            had_all &= differing.is_empty()
                && sent.is_unwatched == inputs.is_unwatched()
                && (side != place || sent.variables == inputs.variables());
        }
        Ok(had_all)
    }

    fn left<'a>(&self, jobs: &[Job<'a>]) -> Vec<Job<'a>> {
        let mut left = jobs.to_vec();
        left.retain_mut(|Job { case, solvers }| {
            solvers.retain(|&place| self.awaited.contains(&(place, case.seed)));
            !solvers.is_empty()
        });
        left
    }

    fn take(&mut self, message: Message, listener: &mut Listener<'_>) -> Result<ControlFlow<()>> {
        let Message { from, payload } = message;
        match payload {
            Payload::Finished { place, result, answer, stderr, used, is_unjudged }
                if self.awaited.contains(&(place, result.seed)) =>
            {
                if !self.had_its_files(place, &used).with_context(|| format!("on {from}"))? {
                    // Most cases miss the same files, so it is quickest to send them at once.
                    self.has_missed = true;
                    return Ok(match self.rounds_with_misses < MAX_EARLY_ENDS {
                        true => ControlFlow::Break(()),
                        false => ControlFlow::Continue(()),
                    });
                }
                self.awaited.remove(&(place, result.seed));
                let judge = self.judge.and_then(|judge| judge.fingerprint_on(&used[1]));
                let mut result = CaseResult { host: Some(from.into()), judge, ..*result };
                // A worker does not run the script that works out features.
                for (name, value) in self.cases[&result.seed].features.iter() {
                    result.features.set(name, value);
                }
                let files = CaseFiles { answer: answer.unpack()?, stderr: stderr.unpack()? };
                let played =
                    Played { result, files, used: *used, was_cancelled: false, is_unjudged };
                let flow = listener(place, played)?;
                self.is_stopped = flow.is_break();
                return Ok(flow);
            }
            Payload::Lacks(seed) => self.lacking.push(seed),
            Payload::Warning(warning) => {
                self.warnings.entry(from.clone()).or_insert(Warning::OnHost(from, warning.into()));
            }
            Payload::Error(text) => bail!("on {from}: {text}"),
            Payload::Finished { .. } | Payload::Ready(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Jobs as the one word that a worker takes: `seed:hash:solver:solver,seed:hash:solver`.
pub fn chunk_word(jobs: &[Job]) -> String {
    let entry = |Job { case, solvers }: &Job| {
        let places: String = solvers.iter().map(|place| format!(":{place}")).collect();
        format!("{}:{}{places}", case.seed, case.hash)
    };
    jobs.iter().map(entry).collect::<Vec<_>>().join(",")
}

//! The one loop that runs cases and stores their results, for `run` and `tune` alike.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;
use treant_core::model::{CaseFiles, CaseResult, Fact, Role, Run};

use super::{Answers, Batch, BatchReport, Engine, Job};
use crate::problem::{CaseInfo, Problem};
use crate::solver::Solver;
use crate::store::history::{History, Journal, StoredRun};

/// Which of a run's answers are stored.
pub enum Retention<'a> {
    Failures,
    /// All, with what the solver read, in this history. `Answers` gets the latest as plain files.
    All(&'a History, Option<Answers>),
}

/// Where several solvers meet one case.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    Free,
    /// On one host, one right after another in a random order, so that drift falls on all alike.
    SameHost,
}

/// A stored run that is open for more results.
pub struct Session<'a> {
    pub stored: &'a StoredRun,
    pub solver: &'a Solver,
    /// The cases that it should have, in the order in which to start them.
    pub cases: &'a [CaseInfo],
    pub journal: Journal,
    /// The seeds on which the judge was killed.
    pub unjudged: Vec<u64>,
    retention: Retention<'a>,
    problem: &'a dyn Problem,
    /// How many of each program's facts the run has.
    facts: [usize; 3],
}

impl<'a> Session<'a> {
    pub fn open(
        stored: &'a StoredRun,
        solver: &'a Solver,
        cases: &'a [CaseInfo],
        problem: &'a dyn Problem,
        retention: Retention<'a>,
    ) -> Result<Self> {
        let journal =
            stored.journal()?.with_context(|| format!("run {} is still going", stored.id))?;
        let unjudged = Vec::new();
        let mut session =
            Self { stored, solver, cases, journal, unjudged, retention, problem, facts: [0; 3] };
        session.store_facts(Some(&stored.facts()?))?;
        Ok(session)
    }

    /// Stores what has been learnt of the programs, less what the run has `already`.
    fn store_facts(&mut self, already: Option<&HashSet<(Role, Fact)>>) -> Result<()> {
        let mut findings = self.solver.findings(&mut self.facts[Role::Solver as usize]);
        for role in Role::ALL {
            let facts =
                self.problem.program(role).map(|it| it.facts(&mut self.facts[role as usize]));
            findings.extend(facts.into_iter().flatten().map(|fact| (role, fact, None)));
        }
        if let Some(already) = already {
            findings.retain(|(role, fact, _)| !already.contains(&(*role, fact.clone())));
        }
        let history =
            if let Retention::All(history, _) = self.retention { Some(history) } else { None };
        self.stored.add_facts(history, &findings)
    }

    fn store(&mut self, result: &CaseResult, mut files: CaseFiles) -> Result<()> {
        // In this order, a case that a resumed run skips always has its answer.
        match &self.retention {
            Retention::All(_, Some(answers)) => answers.save(result.seed, &files)?,
            Retention::Failures if result.is_accepted() => files = CaseFiles::default(),
            Retention::Failures | Retention::All(..) => {}
        }
        self.store_facts(None)?;
        self.journal.append(result, &files)
    }
}

/// Runs the cases that each session lacks. Each result is stored, and then shown with its session's
/// place to `is_enough`, which may end the batch.
pub fn run_sessions(
    engine: &mut dyn Engine,
    sessions: &mut [Session<'_>],
    pairing: Pairing,
    mut is_enough: impl FnMut(usize, &CaseResult) -> bool,
) -> Result<BatchReport> {
    let jobs = &missing(sessions, pairing)?;
    if jobs.is_empty() {
        return Ok(BatchReport::default());
    }
    let solvers = &Vec::from_iter(sessions.iter().map(|session| session.solver));
    let report = engine.run(Batch { solvers, jobs }, &mut |place, played| {
        if played.is_unjudged {
            sessions[place].unjudged.push(played.result.seed);
        } else {
            sessions[place].store(&played.result, played.files)?;
            if is_enough(place, &played.result) {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    for session in sessions {
        session.journal.sync()?;
    }
    Ok(report)
}

/// Case by case, so that a batch that is cut short leaves the sessions with the same cases.
fn missing<'a>(sessions: &[Session<'a>], pairing: Pairing) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::<Job>::new();
    let mut job_of_seed = HashMap::new();
    for (place, session) in sessions.iter().enumerate() {
        let done: HashSet<u64> = session.stored.results()?.iter().map(|row| row.seed).collect();
        for case in session.cases {
            let job = *job_of_seed.entry(case.seed).or_insert_with(|| {
                jobs.push(Job { case, solvers: Vec::new() });
                jobs.len() - 1
            });
            if !done.contains(&case.seed) && !session.unjudged.contains(&case.seed) {
                jobs[job].solvers.push(place);
            }
        }
    }
    jobs.retain(|job| !job.solvers.is_empty());
    for job in &mut jobs {
        job.solvers.shuffle(&mut rand::thread_rng());
    }
    let split = |Job { case, solvers }| {
        solvers.into_iter().map(move |one| Job { case, solvers: vec![one] })
    };
    Ok(if pairing == Pairing::Free { jobs.into_iter().flat_map(split).collect() } else { jobs })
}

/// Fails if `run` was made on other case files than these.
pub fn check_same_cases(run: &Run, cases: &[CaseInfo]) -> Result<()> {
    for CaseInfo { seed, hash: here, .. } in cases {
        if let Some(hash) = run.get(*seed).and_then(|result| result.case_hash.as_deref()) {
            let label = &run.label;
            ensure!(
                hash == here,
                "seed {seed} is a different case in {label} (case_hash {hash}, here {here})"
            );
        }
    }
    Ok(())
}

//! A project whose cases are played by a formula, and whose events are kept.

use std::fs;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use treant_core::model::{CaseResult, Load, Score, Verdict};
use treant_harness::engine::{Batch, BatchReport, Engine, Listener, Played};
use treant_harness::events::Events;
use treant_harness::project::Project;
use treant_harness::run::{RunEnd, RunOptions, run_on};

/// Starts no process. A solver scores its variable `LEVEL`, plus a little for the seed.
#[derive(Clone, Default)]
pub struct FakeEngine {
    /// The seeds on which every solver crashes.
    pub crashes: Vec<u64>,
    /// The engine itself fails after this many results.
    pub breaks_after: Option<usize>,
    /// Whether each case takes as long as if the solver watched the clock.
    pub is_slow: bool,
    /// Added to each score, as if by a faster machine.
    pub bonus: u64,
    /// Whether solvers under level 100 gain 5 on odd seeds.
    pub is_uneven: bool,
    /// The cases at a time, less one.
    pub extra_jobs: usize,
    /// The level and the seed of each case that it has played.
    pub played: Arc<Mutex<Vec<(u64, u64)>>>,
}

impl Engine for FakeEngine {
    fn run(&mut self, batch: Batch, listener: &mut Listener) -> Result<BatchReport> {
        let turns = batch.jobs.iter().flat_map(|job| job.solvers.iter().map(|&it| (job.case, it)));
        for (count, (case, place)) in turns.enumerate() {
            ensure!(self.breaks_after != Some(count), "the engine broke");
            let level: u64 = batch.solvers[place].launch.env["LEVEL"].parse()?;
            self.played.lock().unwrap().push((level, case.seed));
            let time = Some(if self.is_slow { 1900.0 } else { 1.0 });
            let luck = 5 * u64::from(self.is_uneven && level < 100 && case.seed % 2 == 1);
            let mut result = CaseResult {
                seed: case.seed,
                score: (level + case.seed % 7 + self.bonus + luck).into(),
                case_hash: Some(case.hash.as_str().into()),
                time_ms: time,
                cpu_ms: time,
                ..CaseResult::default()
            };
            if self.crashes.contains(&case.seed) {
                result.verdict = Verdict::RuntimeError;
                result.score = Score::default();
            }
            let played = Played {
                result,
                files: Default::default(),
                used: Default::default(),
                was_cancelled: false,
                is_unjudged: false,
            };
            if listener(place, played)?.is_break() {
                break;
            }
        }
        let load = Load { jobs: self.slots(), cores: Some(64), others: Some(0.0) };
        Ok(BatchReport { warnings: Vec::new(), load: Some(load) })
    }

    fn slots(&self) -> usize {
        1 + self.extra_jobs
    }
}

/// All that can be seen of one run.
pub struct Seen {
    pub end: Result<RunEnd>,
    pub events: Vec<Value>,
    played: Vec<(u64, u64)>,
}

impl Seen {
    pub fn summary(&self) -> &Value {
        let finished = self.events.iter().find(|event| event["event"] == "finished");
        &finished.unwrap_or_else(|| panic!("it did not finish: {:?}", self.end))["summary"]
    }

    /// The seeds that the solver of `level` played, in rising order.
    pub fn seeds_of(&self, level: u64) -> Vec<u64> {
        let own = self.played.iter().filter(|played| played.0 == level);
        let mut seeds = Vec::from_iter(own.map(|played| played.1));
        seeds.sort();
        seeds
    }
}

pub struct FakeProject(TempDir);

impl FakeProject {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn scores_csv(&self) -> String {
        fs::read_to_string(self.0.path().join("scores.csv")).unwrap_or_default()
    }

    /// Makes the solver of `level` the project's own, and runs it.
    pub fn run(&self, level: u64, options: RunOptions, engine: FakeEngine) -> Seen {
        let config = format!("[solver]\nrun = ['true']\nenv = {{ LEVEL = '{level}' }}\n");
        fs::write(self.0.path().join("tester.toml"), config).unwrap();
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        let events = Events::to(move |event| {
            log.lock().unwrap().push(serde_json::to_value(event).unwrap());
        });
        let project = Project::open(self.0.path(), events).unwrap();
        let played = engine.played.clone();
        let end = run_on(&project, &options, |_, _| Ok(Box::new(engine)));
        let events = heard.lock().unwrap().clone();
        let played = played.lock().unwrap().clone();
        Seen { end, events, played }
    }
}

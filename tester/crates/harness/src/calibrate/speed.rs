//! The benchmark's speed here. It is played as a solver is: on the same cores, with all jobs busy.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use treant_core::model::{Features, Limits, Load, Placement, Role};
use treant_core::text::count;
use treant_process::{Child, Input, Launch, Scratch, Supervisor, build_showing, files, interrupt};

use super::{BENCHMARK, parse_speed};
use crate::engine::{self, Batch, Job, Work};
use crate::inputs::{Inputs, Places, Suspects, View};
use crate::language::cpp;
use crate::problem::{Attempt, CaseInfo, Problem};
use crate::project::Project;
use crate::solver::Solver;

/// Each job runs it this often, so that a processor has time to warm up.
const ROUNDS: usize = 5;
const LIMITS: Limits = Limits { time: Duration::from_secs(120), ..Limits::CONTEST };

pub struct Measurement {
    /// One for each start.
    pub speeds: Vec<f64>,
    /// How many ran at a time.
    pub jobs: usize,
    pub load: Option<Load>,
}

pub fn measure(project: &Project) -> Result<Measurement> {
    let scratch = Scratch::new()?;
    let solver = &build(scratch.path())?;
    let folder = scratch.path();
    let work = Work { limits: LIMITS, ..project.work(&Stopwatch, solver, folder, folder) };
    interrupt::catch();
    let mut engine = engine::open(&Placement::default(), work)?;
    let slots = engine.slots();
    project
        .events
        .note(format!("Running the benchmark in {}, for {ROUNDS} s.", count(slots, "job")));
    let cases = Stopwatch.prepare(&Vec::from_iter(0..(ROUNDS * slots) as u64))?;
    let jobs = &Vec::from_iter(cases.iter().map(|case| Job { case, solvers: vec![0] }));
    let mut speeds = Vec::new();
    let report = engine.run(Batch { solvers: &[solver], jobs }, &mut |_, played| {
        if let Some(reason) = played.result.reason {
            bail!("the benchmark failed: {reason}");
        }
        speeds.push(parse_speed(&String::from_utf8_lossy(&played.files.answer))?);
        Ok(ControlFlow::Continue(()))
    })?;
    interrupt::check()?;
    Ok(Measurement { speeds, jobs: slots, load: report.load })
}

fn build(folder: &Path) -> Result<Solver> {
    files::write(&folder.join("benchmark.cpp"), BENCHMARK.as_bytes())?;
    build_showing(&cpp::build(&cpp::compiler(), "benchmark.cpp"), folder, &|_| {})
        .context("cannot compile the benchmark, which needs a C++ compiler")?;
    let places = Places::new(folder, &[])?;
    let program = places.root.join("a.out");
    let mut view = View::new(Arc::new(Inputs::new(Role::Solver, places, None)), Suspects::Named);
    view.programs.insert(program.clone());
    Ok(Solver::shipped(Launch { program, ..Launch::default() }, view))
}

/// A problem whose cases are empty, and which accepts any answer.
struct Stopwatch;

impl Problem for Stopwatch {
    fn prepare(&self, seeds: &[u64]) -> Result<Vec<CaseInfo>> {
        Ok(seeds.iter().map(|&seed| CaseInfo { seed, ..CaseInfo::default() }).collect())
    }

    fn attempt(
        &self,
        _: &CaseInfo,
        solver: &Launch,
        limits: Limits,
        supervisor: &Supervisor,
    ) -> Result<Attempt> {
        let ending = Child::spawn(supervisor, solver, Input::Nothing, limits)?.collect(1 << 10)?;
        let outcome = ending.failure(limits).map_or(Ok(1u64.into()), Err);
        let features = Features::default();
        Ok(Attempt { outcome, ending, target: None, features, judge_used: Some(Vec::new()) })
    }
}

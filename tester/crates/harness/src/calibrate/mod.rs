//! Measuring this machine against the judge's, and making the ratio the project's time scale.

mod speed;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use treant_core::analysis::compare::speed::is_busy;
use treant_core::model::{Load, Timing};
use treant_process::clock::Unreached;
use treant_process::{Launch, Supervisor, files, interrupt, watch};

use self::speed::Measurement;
use crate::config::{self, FILE};
use crate::engine;
use crate::project::Project;
use crate::solver::SolverChoice;

pub const BENCHMARK: &str = include_str!("benchmark.cpp");
/// No two machines differ by more, so such a ratio comes of a mistyped figure.
const MAX_RATIO: f64 = 20.0;
/// The most that the fastest start may have of the slowest one's speed.
const MAX_SPREAD: f64 = 1.2;

/// Speeds are the benchmark's steps in a millisecond.
#[derive(Debug, Serialize)]
pub struct Calibration {
    pub judge_speed: f64,
    /// The median here, with `jobs` at a time.
    pub speed: f64,
    pub slowest: f64,
    pub fastest: f64,
    pub jobs: usize,
    /// `None` if the speed here cannot be trusted.
    pub time_scale: Option<f64>,
    pub old_time_scale: f64,
    /// Why the scale is not in `tester.toml`, if it is not.
    pub not_stored: Option<String>,
}

/// Writes the benchmark where it is no part of the solver's source.
pub fn write_benchmark(project: &Project) -> Result<PathBuf> {
    let path = project.store.history.folder("calibrate")?.join("benchmark.cpp");
    files::replace_quickly(&path, BENCHMARK.as_bytes())?;
    Ok(path)
}

/// Reads what the benchmark printed: the whole line, or only its number.
pub fn parse_speed(text: &str) -> Result<f64> {
    let number = text.rsplit('=').next().unwrap_or_default().trim().replace(',', "");
    let speed = number.parse().ok().filter(|speed: &f64| speed.is_finite() && *speed > 0.0);
    speed.context("give the number that the benchmark printed after `speed =`")
}

/// `judge_speeds` are what the benchmark printed on the judge, once or more.
pub fn calibrate(project: &Project, judge_speeds: &[f64]) -> Result<Calibration> {
    let judge_speed = median(&mut judge_speeds.to_vec())?;
    let Measurement { mut speeds, jobs, load } = speed::measure(project)?;
    let speed = median(&mut speeds)?;
    let ratio = judge_speed / speed;
    ensure!(
        (MAX_RATIO.recip()..=MAX_RATIO).contains(&ratio),
        "{judge_speed} cannot be the judge's speed, since this machine's is {speed}; give the \
         number that the benchmark printed after `speed =`"
    );
    // Three digits are more than either machine repeats.
    let time_scale = format!("{ratio:.2e}").parse()?;
    let usual = project.config.run.timing();
    let (time_scale, not_stored) = match disturbance(&speeds, load) {
        Some(cause) => (None, Some(format!("{cause}. Calibrate again when the machine is quiet."))),
        None => (Some(time_scale), store(project, Timing { time_scale, ..usual })?),
    };
    Ok(Calibration {
        judge_speed,
        speed,
        slowest: speeds[0],
        fastest: speeds[speeds.len() - 1],
        jobs,
        time_scale,
        old_time_scale: usual.time_scale,
        not_stored,
    })
}

/// Why these sorted speeds are not the machine's own, if they are not.
fn disturbance(speeds: &[f64], load: Option<Load>) -> Option<String> {
    if let Some(cores) = load.filter(|&load| is_busy(load)).and_then(|load| load.others) {
        return Some(format!("other programs kept {cores:.1} cores busy"));
    }
    // Of many starts a few stray on any machine, and do not move the median.
    let strays = speeds.len() / 10;
    let spread = speeds[speeds.len() - 1 - strays] / speeds[strays];
    let percent = 100.0 * (spread - 1.0);
    (spread > MAX_SPREAD).then(|| format!("the speeds here are {percent:.0}% apart"))
}

/// Sorts `values`.
fn median(values: &mut [f64]) -> Result<f64> {
    ensure!(!values.is_empty(), "no speed was measured");
    values.sort_by(f64::total_cmp);
    Ok(values[values.len() / 2].midpoint(values[(values.len() - 1) / 2]))
}

/// Returns the reason, if the settings are left alone.
fn store(project: &Project, timing: Timing) -> Result<Option<String>> {
    let path = files::within(&project.root, FILE);
    // A new file would make a folder that is not yet set up pass for one that is.
    if !path.exists() {
        return Ok(Some(format!(
            "there is no {FILE} here. After `tester init`, put `time_scale = {}` under its [run].",
            timing.time_scale
        )));
    }
    let tried = try_solver(project, timing);
    interrupt::check()?;
    match tried.map_err(anyhow::Error::downcast::<Unreached>) {
        Ok(()) => {}
        // Every later run would be refused.
        Err(Ok(unreached)) => return Ok(Some(unreached.to_string())),
        Err(Err(error)) => {
            project.events.warn(format!("the solver was not tried at this scale: {error:#}"));
        }
    }
    config::set_time_scale(&path, timing.time_scale)?;
    Ok(None)
}

fn try_solver(project: &Project, timing: Timing) -> Result<()> {
    let in_dir = project.in_dir();
    let solver = project.solver_for_one_case(&SolverChoice::default(), &in_dir)?;
    let problem = project.problem(&in_dir)?;
    let case = &problem.prepare(&[project.config.run.first_seed()])?[0];
    let launch = Launch { timing, ..solver.launch.clone() };
    let supervisor = &Supervisor::start();
    let limits = project.limits();
    watch::within(|| engine::play(&*problem, case, &solver, &launch, limits, supervisor)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_speeds_or_a_busy_machine_give_no_scale() {
        let load = |others| Some(Load { jobs: 2, cores: Some(2), others: Some(others) });
        let steady = [56.0, 57.0, 57.0, 58.0, 59.0];
        assert_eq!(disturbance(&steady, load(0.05)), None);
        assert_eq!(disturbance(&steady, None), None);
        assert_eq!(disturbance(&steady, load(1.5)).unwrap(), "other programs kept 1.5 cores busy");
        let scattered = [25.0, 30.0, 32.0, 40.0, 56.0];
        assert_eq!(disturbance(&scattered, None).unwrap(), "the speeds here are 124% apart");
        let one_stray = [&[30.0][..], &[57.0; 9]].concat();
        assert_eq!(disturbance(&one_stray, load(0.0)), None);
    }
}

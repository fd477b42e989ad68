//! Signs that two runs did not get the same share of the machine.

use super::pairs::Pair;
use crate::model::{CaseResult, Run};

/// Other programs' load matters from this share of the cores, and never below half a core.
const LOAD: f64 = 0.25;
/// How far apart the shares of a core that the solvers got may be.
const CPU_SHARE: f64 = 0.05;
/// Cases that compute for less spend their time starting and waiting, whatever the load.
const MIN_CPU_MS: f64 = 20.0;

/// One difference, with the baseline's figure first.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Drift {
    #[error("cases at once: {0} and {1}")]
    Jobs(usize, usize),
    #[error("cores used by other programs: {0:.1} and {1:.1}")]
    Load(f64, f64),
    #[error("share of a core that each case got: {:.0}% and {:.0}%", .0 * 100.0, .1 * 100.0)]
    CpuShare(f64, f64),
}

/// Whether the two were run side by side.
pub fn are_partners(runs: [&Run; 2]) -> bool {
    let [Some(one), Some(other)] = runs.map(|run| run.stored.as_ref()) else { return false };
    one.info.record.partner.as_ref() == Some(&other.id)
        || other.info.record.partner.as_ref() == Some(&one.id)
}

pub fn between(runs: [&Run; 2], pairs: &[Pair]) -> Vec<Drift> {
    let mut drifts = Vec::new();
    if let [Some(one), Some(other)] = runs.map(|run| run.stored.as_ref()?.info.record.load) {
        if one.jobs != other.jobs {
            drifts.push(Drift::Jobs(one.jobs, other.jobs));
        }
        let cores = one.cores.or(other.cores).unwrap_or(1) as f64;
        if let (Some(one), Some(other)) = (one.others, other.others)
            && (one - other).abs() >= (LOAD * cores).max(0.5)
        {
            drifts.push(Drift::Load(one, other));
        }
    }
    // A file of results shows this much too.
    let baseline = mean_times(pairs.iter().map(|pair| pair.baseline));
    let candidate = mean_times(pairs.iter().map(|pair| pair.candidate));
    if let (Some(one), Some(other)) = (baseline, candidate)
        && one.0.max(other.0) >= MIN_CPU_MS
    {
        // More than a whole core means more threads, and not less load.
        let [one, other] = [one, other].map(|(cpu, wall)| (cpu / wall).min(1.0));
        if (one - other).abs() >= CPU_SHARE * one.max(other) {
            drifts.push(Drift::CpuShare(one, other));
        }
    }
    drifts
}

/// The mean CPU time and wall time of the accepted cases.
fn mean_times<'a>(results: impl Iterator<Item = &'a CaseResult>) -> Option<(f64, f64)> {
    let (mut cpu, mut wall, mut cases) = (0.0, 0.0, 0.0);
    for result in results.filter(|result| result.is_accepted()) {
        cpu += result.cpu_ms?;
        wall += result.time_ms?;
        cases += 1.0;
    }
    (wall > 0.0).then(|| (cpu / cases, wall / cases))
}

//! Finding cliffs: values of one parameter at which the score collapses, whatever the others are.
//!
//! No smooth model fits such a step. It would take the fall for noise, and go back to look again.

use std::ops::RangeInclusive;

use treant_harness::config::tune::Setting;

use super::cube::{Cube, Point};

/// The fall must be this many times the way from its edge up to the good trials.
const STEEPNESS: f64 = 4.0;
/// The fall must also be this many standard errors.
const CLEAR: f64 = 4.0;
/// How many of the nearest trials give the height of the edge.
const NEIGHBOURS: usize = 3;
/// The highest chance, over all the parameters, that the worst trials would lie so by accident.
const ACCIDENT: f64 = 0.1;

/// The values of one parameter at which every trial fell far below the rest.
#[derive(Clone, Debug)]
pub struct Cliff {
    pub parameter: String,
    /// `<=`, `>=` or `=`, and the fallen value that is nearest to the edge.
    sign: &'static str,
    value: String,
    axis: usize,
    /// In the cube's coordinates. On a range it starts half way between the trials on either side
    /// of the edge, so that further trials close in on that.
    span: RangeInclusive<f64>,
    pub trials: usize,
    /// Their mean gain. `None` if they all failed.
    pub gain: Option<f64>,
}

/// A trial as the model sees it.
pub struct Sample<'a> {
    pub setting: &'a Setting,
    pub point: Point,
    /// Minus infinity if it failed.
    pub gain: f64,
    pub seeds: usize,
}

impl Cliff {
    /// The values that were seen to fall: `BEAM>=40`.
    pub fn condition(&self) -> String {
        [&self.parameter, self.sign, &self.value].concat()
    }

    pub fn holds(&self, point: &[f64]) -> bool {
        self.span.contains(&point[self.axis])
    }
}

/// What the trials show.
pub struct Cliffs {
    pub known: Vec<Cliff>,
    /// Parameters, each with a value at which one trial fell. Another may be to blame.
    pub suspects: Vec<(String, String)>,
}

/// Finds the cliffs, and takes their trials out of `samples`. `noise` is the variance of one run.
pub fn take(cube: Cube<'_>, samples: &mut Vec<Sample<'_>>, noise: f64) -> Cliffs {
    let axes = cube.0.len();
    let is_sure = |(chance, cliff): &&(f64, Cliff)| {
        axes == 1 || cliff.trials >= 2 && chance * 2.0 * axes as f64 <= ACCIDENT
    };
    let mut known = Vec::new();
    loop {
        let steps = Vec::from_iter((0..axes).flat_map(|axis| steps(cube, axis, samples, noise)));
        let Some((_, cliff)) = steps.iter().filter(is_sure).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            let lone = lone_fall(samples);
            let is_suspect =
                |step: &Cliff| step.trials == 1 && lone.is_some_and(|it| step.holds(it));
            let steps = steps.into_iter().filter(|(_, step)| is_suspect(step));
            let suspects = steps.map(|(_, step)| (step.parameter, step.value)).collect();
            return Cliffs { known, suspects };
        };
        samples.retain(|sample| !cliff.holds(&sample.point));
        known.push(cliff.clone());
    }
}

/// The point of the worst trial, if all the others lie close together far above it.
fn lone_fall<'a>(samples: &'a [Sample<'_>]) -> Option<&'a [f64]> {
    let mut sorted = Vec::from_iter(samples);
    sorted.sort_by(|a, b| a.gain.total_cmp(&b.gain));
    let [worst, next, .., best] = sorted[..] else { return None };
    (next.gain - worst.gain > STEEPNESS * (best.gain - next.gain)).then_some(&worst.point)
}

/// The steep falls along one parameter, each with the chance that it is an accident.
fn steps(cube: Cube<'_>, axis: usize, samples: &[Sample<'_>], noise: f64) -> Vec<(f64, Cliff)> {
    let Some(name) = cube.0.keys().nth(axis) else { return Vec::new() };
    let at = |sample: &Sample| sample.point[axis];
    let mut found = Vec::new();
    let mut consider = |fallen: &[&Sample], rest: &[&Sample], neighbours, sign, span| {
        if let Some(brink) = brink(fallen, rest, neighbours, noise) {
            let cliff = Cliff {
                parameter: name.clone(),
                sign,
                value: fallen[fallen.len() - 1].setting[name].clone(),
                axis,
                span,
                trials: fallen.len(),
                gain: mean_gain(fallen),
            };
            found.push((accident(fallen, rest, brink), cliff));
        }
    };
    let mut sorted = Vec::from_iter(samples);
    sorted.sort_by(|a, b| at(a).total_cmp(&at(b)));
    if cube.choices()[axis] {
        for fallen in sorted.chunk_by(|a, b| at(a) == at(b)) {
            let value = at(fallen[0]);
            let rest = Vec::from_iter(samples.iter().filter(|sample| at(sample) != value));
            consider(fallen, &rest, rest.len(), "=", value..=value);
        }
        return found;
    }
    let good = quantile(&sorted, 0.75);
    for is_low_end in [true, false] {
        for size in (1..sorted.len()).take_while(|&size| sorted[size - 1].gain < good) {
            let (fallen, rest) = sorted.split_at(size);
            let (inner, outer) = (at(fallen[size - 1]), at(rest[0]));
            let edge = (inner + outer) / 2.0;
            if inner != outer && is_low_end {
                consider(fallen, rest, NEIGHBOURS, "<=", 0.0..=edge);
            } else if inner != outer {
                consider(fallen, rest, NEIGHBOURS, ">=", edge..=1.0);
            }
        }
        sorted.reverse();
    }
    found
}

/// The chance that so many trials, drawn at random, would all lie below `brink`.
fn accident(fallen: &[&Sample], rest: &[&Sample], brink: f64) -> f64 {
    let poor = fallen.len() + rest.iter().filter(|sample| sample.gain <= brink).count();
    let all = fallen.len() + rest.len();
    (0..fallen.len()).map(|drawn| (poor - drawn) as f64 / (all - drawn) as f64).product()
}

/// The gain a little way down from the edge, if the fall is a step and not a slope. The first of
/// `rest` are the `neighbours` of the edge.
fn brink(fallen: &[&Sample], rest: &[&Sample], neighbours: usize, noise: f64) -> Option<f64> {
    let edge = quantile(rest.get(..neighbours.max(NEIGHBOURS))?, 0.5);
    let climb = (quantile(rest, 0.9) - edge).max(0.0);
    let fall = edge - quantile(fallen, 1.0);
    let seeds: usize = fallen.iter().map(|sample| sample.seeds).sum();
    let error = (noise * fallen.len() as f64 / seeds as f64).sqrt();
    let is_steep = edge.is_finite() && fall > STEEPNESS * climb + CLEAR * error;
    is_steep.then_some(edge - fall / STEEPNESS)
}

fn mean_gain(samples: &[&Sample]) -> Option<f64> {
    let gains = Vec::from_iter(samples.iter().map(|it| it.gain).filter(|gain| gain.is_finite()));
    (!gains.is_empty()).then(|| gains.iter().sum::<f64>() / gains.len() as f64)
}

fn quantile(samples: &[&Sample], share: f64) -> f64 {
    let mut gains = Vec::from_iter(samples.iter().map(|sample| sample.gain));
    gains.sort_by(f64::total_cmp);
    let place = (gains.len().saturating_sub(1) as f64 * share).round() as usize;
    gains.get(place).copied().unwrap_or(f64::NEG_INFINITY)
}

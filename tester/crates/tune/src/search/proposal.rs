//! Choosing the next settings: those whose results would best show where the top is.

use std::collections::BTreeSet;

use nalgebra::DMatrix;
use rand::Rng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use treant_harness::config::tune::Setting;

use super::model::Model;

/// Candidates drawn for a round, and how many of the most hopeful are looked at closely.
const DRAWS: usize = 300;
const SHORTLIST: usize = 120;
/// A candidate is as hopeful as its height with this many standard errors added.
const HOPE: f64 = 3.0;
/// The larger, the more weight goes to rivals that are unlikely to beat the top.
const DOUBT: f64 = 2.0;

/// Up to `count` settings that are not in `tried`, each to be run on `seeds` seeds. The first is
/// the model's own best. `leaders` are the best trials, in order, and must not be empty.
pub fn propose(
    model: &Model<'_>,
    leaders: &[&Setting],
    tried: &BTreeSet<&Setting>,
    (count, seeds): (usize, usize),
    rng: &mut Pcg64,
) -> Vec<Setting> {
    let top = climb(model, leaders[0], rng);
    let mut pool = shortlist(model, &top, leaders, rng);
    pool.insert(0, top);
    let pool: Vec<&Setting> = pool.iter().collect();
    let heights = model.heights(&pool);
    let mut covariance = model.covariance(&pool);
    let noise = model.noise / seeds as f64 + 1e-9;

    let mut open: Vec<usize> = (0..pool.len()).filter(|&at| !tried.contains(pool[at])).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let stakes = stakes(&heights, &covariance);
        let worth =
            |at| if at == 0 { f64::INFINITY } else { worth(at, &stakes, &covariance, noise) };
        // Of equals, the last is taken, which in reverse is the most hopeful.
        let best = open.iter().rev().map(|&at| (worth(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, best)) = best else { break };
        open.retain(|&at| at != best);
        chosen.push(pool[best].clone());
        // What its result will settle, the rest of the round need not ask again.
        let column = covariance.column(best).clone_owned();
        covariance.ger(-1.0 / (column[best].max(0.0) + noise), &column, &column, 1.0);
    }
    chosen
}

/// How much is to be gained by learning each candidate's lead over the first. It is the slope of
/// the expected improvement in that lead's variance.
fn stakes(heights: &[f64], covariance: &DMatrix<f64>) -> Vec<f64> {
    let stake = |at: usize| {
        let variance = covariance[(at, at)] + covariance[(0, 0)] - 2.0 * covariance[(at, 0)];
        let variance = variance.max(1e-12);
        let behind = (heights[0] - heights[at]).max(0.0);
        (-behind * behind / (2.0 * DOUBT * variance)).exp() / variance.sqrt()
    };
    (0..heights.len()).map(stake).collect()
}

/// The variance that a result at one candidate takes from each lead, weighted by its stake.
fn worth(at: usize, stakes: &[f64], covariance: &DMatrix<f64>, noise: f64) -> f64 {
    let column = covariance.column(at);
    let settled = column.iter().zip(stakes).map(|(with, stake)| (with - column[0]).powi(2) * stake);
    settled.sum::<f64>() / (column[at].max(0.0) + noise)
}

/// The highest setting that ever shorter random steps lead to.
fn climb(model: &Model<'_>, start: &Setting, rng: &mut Pcg64) -> Setting {
    let mut best = start.clone();
    for reach in [0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03] {
        let point = model.cube.point(&best);
        let mut steps = BTreeSet::from([best.clone()]);
        steps.extend((0..10 + 3 * point.len()).map(|_| model.cube.near(&point, reach, rng)));
        let steps: Vec<&Setting> = steps.iter().filter(|step| model.is_safe(step)).collect();
        let highest =
            model.heights(&steps).into_iter().zip(steps).max_by(|a, b| a.0.total_cmp(&b.0));
        best = highest.map_or(best, |(_, setting)| setting.clone());
    }
    best
}

/// The most hopeful of candidates drawn round the top, round other good trials, and anywhere.
fn shortlist(
    model: &Model<'_>,
    top: &Setting,
    leaders: &[&Setting],
    rng: &mut Pcg64,
) -> Vec<Setting> {
    let cube = model.cube;
    let good = &leaders[..leaders.len().div_ceil(3)];
    let mut drawn = BTreeSet::new();
    for draw in 0..DRAWS {
        let reach = 0.1 * 8f64.powf(rng.r#gen());
        drawn.insert(match draw % 4 {
            0 => cube.random(rng),
            1 => cube.near(&cube.point(good.choose(rng).unwrap_or(&top)), reach, rng),
            _ => cube.near(&cube.point(top), reach, rng),
        });
    }
    drawn.retain(|setting| setting != top && model.is_safe(setting));
    let beliefs = model.beliefs(&Vec::from_iter(&drawn));
    let mut hopes = Vec::from_iter(beliefs.iter().map(|belief| belief.plus(HOPE)).zip(drawn));
    hopes.sort_by(|a, b| b.0.total_cmp(&a.0));
    hopes.into_iter().take(SHORTLIST).map(|(_, setting)| setting).collect()
}

//! Several tries of one solver on each seed: their mean, and what they show of its noise.

use serde::Serialize;

use crate::analysis::compare::Outcome;
use crate::analysis::scale::fraction_of_log;
use crate::analysis::stats::Moments;
use crate::model::{CaseResult, Features, Measure, Run, Score};

/// One result for all the `tries` on a seed, of which there is at least one. If any failed, it fails.
pub fn mean_result(measure: Measure, tries: &[&CaseResult]) -> CaseResult {
    if let Some(&lone) = tries.iter().find(|it| !it.is_accepted() || tries.len() == 1) {
        return lone.clone();
    }
    let mean = |figure: &dyn Fn(&CaseResult) -> Option<f64>| {
        let mut figures = Vec::from_iter(tries.iter().filter_map(|it| figure(it)));
        // The order in which they arrived must not show in the last digit.
        figures.sort_unstable_by(f64::total_cmp);
        Moments::of(figures).mean()
    };
    let first = tries[0];
    let score = if tries.iter().all(|it| it.score == first.score) {
        None
    } else if measure.is_ratio() && tries.iter().all(|it| it.score.value() > 0.0) {
        mean(&|it| Some(it.score.value().ln())).map(f64::exp)
    } else {
        mean(&|it| Some(it.score.value()))
    };
    let mut features = Features::default();
    for (name, value) in first.features.iter() {
        features.set(name, mean(&|it| it.features.get(name)).unwrap_or(value));
    }
    CaseResult {
        score: score.and_then(Score::real).unwrap_or(first.score),
        time_ms: tries.iter().filter_map(|it| it.time_ms).reduce(f64::max),
        cpu_ms: mean(&|it| it.cpu_ms),
        features,
        answer_hash: first
            .answer_hash
            .filter(|&it| tries.iter().all(|own| own.answer_hash == Some(it))),
        ..first.clone()
    }
}

/// The first of `repeats`, with the [`mean_result`] of each seed that they all have.
pub fn mean_run(measure: Measure, repeats: &[Run]) -> Run {
    let results = whole_seeds(repeats).map(|tries| mean_result(measure, &tries)).collect();
    Run { results, ..repeats[0].clone() }
}

fn whole_seeds(repeats: &[Run]) -> impl Iterator<Item = Vec<&CaseResult>> {
    let seeds = repeats[0].results.iter().map(|result| result.seed);
    seeds.filter_map(|seed| repeats.iter().map(|run| run.get(seed)).collect())
}

/// How a solver's score varies on one seed. The figures are fractions of the score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Noise {
    /// Those on which no try failed or scored 0.
    pub seeds: usize,
    /// The standard deviation of one try.
    pub spread: f64,
    /// For 2, 4, 8 and so on, and for all the tries.
    pub best_of: Vec<BestOf>,
}

/// What keeping the best of some tries gains over one try.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BestOf {
    pub tries: usize,
    pub gain: f64,
}

impl Noise {
    /// `None` of one try, or if no seed has a ratio between all its tries.
    pub fn of(repeats: &[Run]) -> Option<Self> {
        let objective = repeats.get(1)?.objective;
        let powers = std::iter::successors(Some(2), |size| Some(size * 2));
        let sizes =
            Vec::from_iter(powers.take_while(|&it| it < repeats.len()).chain([repeats.len()]));
        let mut variance = Moments::default();
        let mut gains = vec![Moments::default(); sizes.len()];
        for tries in whole_seeds(repeats) {
            let log = |it: &&CaseResult| Outcome::of(objective, tries[0], it).gain();
            let Some(mut logs) = tries.iter().map(log).collect::<Option<Vec<f64>>>() else {
                continue;
            };
            logs.sort_unstable_by(|a, b| b.total_cmp(a));
            let moments = Moments::of(logs.iter().copied());
            variance.push(moments.variance());
            for (gain, &size) in gains.iter_mut().zip(&sizes) {
                gain.push(expected_best(&logs, size) - moments.mean()?);
            }
        }
        let spread = fraction_of_log(variance.mean()?.sqrt());
        let best_of = |(tries, gain): (usize, Moments)| BestOf {
            tries,
            gain: fraction_of_log(gain.mean().unwrap_or_default()),
        };
        let best_of = sizes.into_iter().zip(gains).map(best_of).collect();
        Some(Self { seeds: variance.count, spread, best_of })
    }
}

/// The mean, over all ways to choose `size` of the values, of the best one. They come best first.
fn expected_best(values: &[f64], size: usize) -> f64 {
    let mut sum = 0.0;
    // The chance that no better value has been chosen.
    let mut open = 1.0;
    for (place, value) in values.iter().enumerate() {
        let chosen = (size as f64 / (values.len() - place) as f64).min(1.0);
        sum += open * chosen * value;
        open *= 1.0 - chosen;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_some_tries_is_the_mean_over_all_choices() {
        // The six pairs of these have the bests 8, 8, 8, 4, 4 and 2.
        let values = [8.0, 4.0, 2.0, 1.0];
        for (size, best) in [(1, 3.75), (2, 34.0 / 6.0), (4, 8.0)] {
            assert!((expected_best(&values, size) - best).abs() < 1e-12, "{size}");
        }
    }
}

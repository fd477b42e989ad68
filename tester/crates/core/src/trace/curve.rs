//! Series as lines to draw: of one case, or the mean of many.

use std::collections::HashSet;

use super::{CaseSeries, Point, Traces, mean, median, timed};

/// How many points a mean has.
const STEPS: u32 = 100;
/// A silence longer than this share of the solver's time is drawn as a step, and not as a slope.
const LONG_GAP: f64 = 0.04;

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// How many cases it is the mean of.
    pub cases: usize,
    pub points: Vec<Point>,
}

/// Each run's mean of the series `name`. The runs that have it are averaged over the same seeds.
pub fn mean_curves(runs: &[Traces], name: &str) -> Vec<Option<Curve>> {
    let mut sides = Vec::from_iter(runs.iter().map(|run| timed(&run.having(name))));
    let seeds = sides
        .iter()
        .filter(|cases| !cases.is_empty())
        .map(|cases| HashSet::<u64>::from_iter(cases.iter().map(|case| case.result.seed)));
    let shared = seeds.reduce(|one, other| &one & &other).unwrap_or_default();
    for cases in &mut sides {
        cases.retain(|case| shared.contains(&case.result.seed));
    }
    sides.iter().map(|cases| mean_curve(cases)).collect()
}

/// Every case counts at every moment, with its first value before it starts and its last after it
/// ends. A mean over only those that are running would jump as they come and go.
fn mean_curve(cases: &[CaseSeries<'_>]) -> Option<Curve> {
    let end = cases.iter().map(|case| case.seconds).reduce(f64::max)?;
    let mut outlines = Vec::from_iter(cases.iter().map(outline));
    if cases.len() == 1 {
        return Some(Curve { cases: 1, points: outlines.remove(0) });
    }
    let start = median(cases.iter().map(|case| case.series.first()[0]));
    let points = (0..=STEPS).map(|step| {
        let time = end - (end - start) * f64::from(STEPS - step) / f64::from(STEPS);
        [time, mean(outlines.iter().map(|outline| value_at(outline, time)))]
    });
    Some(Curve { cases: cases.len(), points: points.collect() })
}

/// The kept points, with a corner after each long silence, and on to the solver's end.
fn outline(case: &CaseSeries<'_>) -> Vec<Point> {
    let mut outline = Vec::new();
    let mut before = case.series.first();
    for &point in &case.series.points {
        if point[0] - before[0] > LONG_GAP * case.seconds && point[1] != before[1] {
            outline.push([point[0], before[1]]);
        }
        outline.push(point);
        before = point;
    }
    if case.seconds > before[0] {
        outline.push([case.seconds, before[1]]);
    }
    outline
}

fn value_at(outline: &[Point], time: f64) -> f64 {
    match outline.partition_point(|point| point[0] <= time) {
        0 => outline[0][1],
        next if next == outline.len() => outline[next - 1][1],
        next => {
            let [from, to] = [outline[next - 1], outline[next]];
            let share = (time - from[0]) / (to[0] - from[0]);
            from[1] * (1.0 - share) + to[1] * share
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Objective;
    use crate::trace::examples::run;

    #[test]
    fn a_case_that_has_ended_keeps_its_last_value_in_the_mean() {
        let cases: [&[Point]; 2] = [&[[0.0, 0.0], [1.0, 10.0]], &[[0.0, 100.0], [2.0, 200.0]]];
        let curve = mean_curves(&[run(Objective::Max, "a", 0, &cases)], "a").remove(0).unwrap();
        let points = [0, 49, 50, 99, 100].map(|step| curve.points[step][1].round());
        assert_eq!(points, [50.0, 50.0, 55.0, 55.0, 105.0]);
    }

    #[test]
    fn two_runs_are_averaged_over_the_same_seeds() {
        let both = run(Objective::Max, "a", 0, &[&[[0.0, 1.0]], &[[0.0, 1000.0]]]);
        let first = run(Objective::Max, "a", 0, &[&[[0.0, 2.0]]]);
        let curves = mean_curves(&[both.clone(), first], "a");
        let only = |value| Some(Curve { cases: 1, points: vec![[0.0, value]] });
        assert_eq!(curves, [only(1.0), only(2.0)]);
        let curves = mean_curves(&[both, Traces::default()], "a");
        assert_eq!((curves[0].as_ref().unwrap().cases, &curves[1]), (2, &None));
    }
}

//! Series against time, from a solver's lines `[TRACE] name = value`.
//!
//! A case's series are the first line of its standard error, and so are shipped and stored with it.

mod curve;
mod recorder;
mod summary;
mod thinning;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, OrderStatistics};

pub use self::curve::{Curve, mean_curves};
pub use self::recorder::{Recorder, Sample};
pub use self::summary::{Improvement, SeriesSummary, TraceSummary};
use crate::model::{CaseResult, Objective};

/// The most series that are kept of a case, and shown of a run.
pub const MAX_SERIES: usize = 16;
/// What the stored line starts with.
const MARK: &[u8] = b"[TRACES] ";

/// Seconds on the solver's clock, and a value.
pub type Point = [f64; 2];

/// The series of one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// When the solver ended.
    pub seconds: f64,
    /// How many lines had a name beyond the first [`MAX_SERIES`].
    pub lines_left_out: u64,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// How many values were printed.
    pub count: u64,
    /// Whether the solver held its lines back, so that their times are not known.
    pub is_buffered: bool,
    /// Some of the values, in order. The first, the last, and the first of the lowest and of the
    /// highest are always among them.
    points: Vec<Point>,
}

/// The cases of a run that have series.
#[derive(Clone, Debug, Default)]
pub struct Traces {
    pub objective: Objective,
    /// Sorted by seed.
    pub cases: Vec<(CaseResult, Trace)>,
}

impl Trace {
    /// The line that goes before the rest of the standard error.
    pub fn to_line(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("plain data is JSON");
        [MARK, &json, b"\n"].concat()
    }

    /// The series in a stored standard error, and what else the solver wrote.
    pub fn split(stderr: &[u8]) -> (Option<Self>, &[u8]) {
        let read = || {
            let rest = stderr.strip_prefix(MARK)?;
            let (line, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
            let trace: Self = serde_json::from_slice(line).ok()?;
            trace.series.iter().all(Series::is_sound).then_some((Some(trace), rest))
        };
        read().unwrap_or((None, stderr))
    }

    pub fn get(&self, name: &str) -> Option<&Series> {
        self.series.iter().find(|series| series.name == name)
    }
}

/// A stored standard error, less its series.
pub fn without_trace(stderr: &[u8]) -> &[u8] {
    Trace::split(stderr).1
}

impl Series {
    pub fn first(&self) -> Point {
        self.points[0]
    }

    pub fn last(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    /// The best value, at the moment when it was first reached.
    pub fn best(&self, objective: Objective) -> Point {
        let merit = |point: Point| objective.towards_score(point[1]);
        let better = |best, &point| if merit(point) > merit(best) { point } else { best };
        self.points.iter().fold(self.first(), better)
    }

    /// A solver can print the stored line itself.
    fn is_sound(&self) -> bool {
        let is_in_order = self.points.is_sorted_by_key(|point| point[0]);
        is_name(&self.name) && !self.points.is_empty() && is_in_order
    }
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && !name.contains(char::is_control)
}

impl Traces {
    /// The [`MAX_SERIES`] names that the most cases have, in the order first met.
    pub fn names(&self) -> Vec<&str> {
        let mut counts = HashMap::<&str, (usize, usize)>::new();
        for series in self.cases.iter().flat_map(|(_, trace)| &trace.series) {
            let place = counts.len();
            counts.entry(&series.name).or_insert((place, 0)).1 += 1;
        }
        let mut names = Vec::from_iter(counts);
        names.sort_by_key(|&(_, (place, cases))| (Reverse(cases), place));
        names.truncate(MAX_SERIES);
        names.sort_by_key(|&(_, (place, _))| place);
        names.into_iter().map(|(name, _)| name).collect()
    }

    /// The cases that have the series. A failed one was cut short, so it counts only if all failed.
    fn having(&self, name: &str) -> Vec<CaseSeries<'_>> {
        let cases = self.cases.iter().filter_map(|(result, trace)| {
            Some(CaseSeries { result, series: trace.get(name)?, seconds: trace.seconds })
        });
        let (accepted, failed): (Vec<_>, _) = cases.partition(|case| case.result.is_accepted());
        if accepted.is_empty() { failed } else { accepted }
    }
}

/// One series of one case.
#[derive(Clone, Copy)]
struct CaseSeries<'a> {
    result: &'a CaseResult,
    series: &'a Series,
    /// When the solver ended.
    seconds: f64,
}

/// The cases whose times are known. Where most are buffered, the rest printed too little to tell.
fn timed<'a>(cases: &[CaseSeries<'a>]) -> Vec<CaseSeries<'a>> {
    let timed = Vec::from_iter(cases.iter().copied().filter(|case| !case.series.is_buffered));
    if 2 * timed.len() < cases.len() { Vec::new() } else { timed }
}

/// It divides first, so that large values do not overflow.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.map(|value| value / count).sum()
}

/// Of one value or more.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    Data::new(Vec::from_iter(values)).quantile(0.5)
}

#[cfg(test)]
mod examples {
    use super::*;

    /// A run with one series, whose cases all have this score and end at their last point.
    pub fn run(objective: Objective, name: &str, score: u64, cases: &[&[Point]]) -> Traces {
        let cases = cases.iter().zip(0..).map(|(&points, seed)| {
            let count = points.len() as u64;
            let series =
                Series { name: name.into(), count, is_buffered: false, points: points.into() };
            let trace =
                Trace { seconds: series.last()[0], lines_left_out: 0, series: vec![series] };
            (CaseResult { seed, score: score.into(), ..CaseResult::default() }, trace)
        });
        Traces { objective, cases: cases.collect() }
    }
}

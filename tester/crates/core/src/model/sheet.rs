//! A contest's standings, as AtCoder publishes them.

use super::{Features, Measure, Objective};

/// The most scores in one folder: five times those of a large contest.
pub const MAX_SCORES: usize = 20_000_000;
/// What the format holds for a failed case. Any score below 0 is read as one.
pub const FAILED: f64 = -1.0;
/// The most that one case earns, unless the file says otherwise.
pub const USUAL_BASE: f64 = 1e9;

/// The format's names for the ways to rank.
pub const TYPES: [(&str, Measure, Objective); 5] = [
    ("raw", Measure::Sum, Objective::Max),
    ("max", Measure::Relative, Objective::Max),
    ("min", Measure::Relative, Objective::Min),
    ("rank_max", Measure::Rank, Objective::Max),
    ("rank_min", Measure::Rank, Objective::Min),
];

/// The two files of one folder.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub measure: Measure,
    pub objective: Objective,
    pub base: f64,
    pub cases: Vec<SheetCase>,
    pub entrants: Vec<Entrant>,
    /// Of entrants who are named like a row of totals.
    pub odd_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct SheetCase {
    /// A folder that only the viewer reads may leave the seeds out.
    pub seed: Option<u64>,
    pub features: Features,
}

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    /// One for each case: below 0 if it failed, and NaN if it was not run.
    pub scores: Vec<f64>,
}

impl Sheet {
    /// The format's name for its measure and objective. It has no geometric mean and no sum to be
    /// minimised, so those become a relative score.
    pub fn kind(&self) -> &'static str {
        let name = |measure| {
            let found = TYPES.iter().find(|kind| (kind.1, kind.2) == (measure, self.objective));
            found.map(|kind| kind.0)
        };
        name(self.measure).or(name(Measure::Relative)).unwrap_or_default()
    }
}

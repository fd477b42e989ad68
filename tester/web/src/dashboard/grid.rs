//! Several runs at once: every seed's scores, and the map of which run wins where.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use treant_core::analysis::Scale;
use treant_core::analysis::compare::{Ranking, sizeable_ranges};
use treant_core::analysis::winners::{best_of, lead};
use treant_core::model::{CaseResult, Filter, Run, case_features};
use treant_core::text::grouped;
use treant_harness::project::Project;

use super::runs::RunLabel;

/// As many as there are colours to tell apart.
pub const MAX_GRID_RUNS: usize = 10;

page_data! { in "dashboard/types.ts":
    pub struct Grid {
        measure: &'static str,
        runs: Vec<GridRun>,
        /// How many seeds every run has. The runs' figures and the map use only these.
        shared: usize,
        /// Those that vary.
        features: Vec<String>,
        rows: Vec<GridRow>,
        map: Option<WinnersMap>,
        warnings: Vec<String>,
    }

    struct GridRun {
        run: RunLabel,
        figure_text: String,
        /// On how many seeds no run beat it.
        bests: usize,
        failures: usize,
    }

    struct GridRow {
        seed: String,
        features: Vec<Option<f64>>,
        /// One for each run.
        scores: Vec<Option<GridScore>>,
        /// Its place among the map's cells.
        cell: Option<usize>,
    }

    struct GridScore {
        text: String,
        /// Against the best of its row.
        gain: Option<f64>,
        is_best: bool,
        is_failure: bool,
    }

    struct WinnersMap {
        x: MapAxis,
        y: Option<MapAxis>,
        /// Row by row, from the lowest bands.
        cells: Vec<MapCell>,
    }

    #[derive(Clone)]
    struct MapAxis {
        name: String,
        bands: Vec<String>,
        #[serde(skip)]
        ranges: Vec<(f64, f64)>,
    }

    struct MapCell {
        cases: usize,
        /// Places among the runs.
        leader: Option<usize>,
        second: Option<usize>,
        gain: Option<f64>,
        interval: Option<[f64; 2]>,
        is_clear: bool,
    }
}

impl Grid {
    /// `axes` are the features that the map is asked for. One that is unknown is passed over.
    pub fn new(project: &Project, runs: &[Run], axes: [Option<&str>; 2]) -> Result<Self> {
        ensure!(runs.len() > 1, "a grid shows 2 to {MAX_GRID_RUNS} runs");
        let runs = &Vec::from_iter(runs)[..];
        let scale = &project.scale(None, runs)?;
        // This refuses runs that cannot be compared. The grid keeps its own order.
        let ranking = Ranking::new(runs, &Filter::default(), scale, |_, _| Ok(None))?;
        let seeds: BTreeSet<u64> =
            runs.iter().flat_map(|run| &run.results).map(|result| result.seed).collect();
        let shared: Vec<Vec<&CaseResult>> = seeds
            .iter()
            .filter_map(|&seed| runs.iter().map(|run| run.get(seed)).collect())
            .collect();

        let mut features: Vec<MapAxis> = Vec::new();
        for name in case_features(runs) {
            if features.iter().all(|known| known.name != name) {
                features.extend(MapAxis::new(name, &shared));
            }
        }
        let map = WinnersMap::new(&features, axes, &shared, scale);
        let features: Vec<String> = features.into_iter().map(|axis| axis.name).collect();

        let row = |&seed: &u64| {
            let results: Vec<Option<&CaseResult>> = runs.iter().map(|run| run.get(seed)).collect();
            let present: Vec<&CaseResult> = results.iter().flatten().copied().collect();
            let best = best_of(scale, present.iter().copied());
            let is_shared = present.len() == runs.len();
            GridRow {
                seed: seed.to_string(),
                features: features.iter().map(|name| feature(&present, name)).collect(),
                scores: results.iter().map(|&it| Some(GridScore::new(it?, best, scale))).collect(),
                cell: map.as_ref().filter(|_| is_shared).and_then(|map| map.cell_of(&present)),
            }
        };
        let rows = seeds.iter().map(row).collect();
        let standing = |(place, variables): (usize, String)| {
            let mut standing = GridRun::new(runs[place], place, &shared, scale);
            standing.run.variables = variables;
            standing
        };
        Ok(Self {
            measure: scale.measure().title(),
            runs: Run::told_apart(runs).into_iter().enumerate().map(standing).collect(),
            shared: shared.len(),
            features,
            rows,
            map,
            warnings: (ranking.qualifiers.iter().map(|it| format!("Not alike: {it}.")))
                .chain(ranking.warnings.iter().map(ToString::to_string))
                .collect(),
        })
    }
}

/// The first run's value, of those that have one.
fn feature(row: &[&CaseResult], name: &str) -> Option<f64> {
    row.iter().find_map(|result| result.features.get(name))
}

impl GridRun {
    fn new(run: &Run, place: usize, shared: &[Vec<&CaseResult>], scale: &Scale) -> Self {
        let results = || shared.iter().map(|row| row[place]);
        let is_best = |row: &&Vec<&CaseResult>| {
            GridScore::new(row[place], best_of(scale, row.iter().copied()), scale).is_best
        };
        let figure = scale.headline(results());
        Self {
            run: RunLabel::of_run(run),
            figure_text: figure.map(|figure| scale.measure().format(figure)).unwrap_or_default(),
            bests: shared.iter().filter(is_best).count(),
            failures: results().filter(|result| !result.is_accepted()).count(),
        }
    }
}

impl GridScore {
    fn new(result: &CaseResult, best: Option<&CaseResult>, scale: &Scale) -> Self {
        let is_failure = !result.is_accepted();
        let best = best.filter(|_| !is_failure);
        Self {
            text: score_text(result),
            // A fall to 0 has no ratio, and is the whole loss.
            gain: best.map(|best| scale.gain_fraction(best, result).unwrap_or(-1.0)),
            is_best: best.is_some_and(|it| scale.objective().rank(result.score, it.score).is_eq()),
            is_failure,
        }
    }
}

/// An accepted score, or else the verdict.
pub(super) fn score_text(result: &CaseResult) -> String {
    if result.is_accepted() { grouped(result.score) } else { result.verdict.to_string() }
}

impl MapAxis {
    /// The same bands as `compare` has. `None` if there are fewer than two.
    fn new(name: &str, rows: &[Vec<&CaseResult>]) -> Option<Self> {
        let mut values: Vec<f64> = rows.iter().filter_map(|row| feature(row, name)).collect();
        values.sort_unstable_by(f64::total_cmp);
        let ranges = sizeable_ranges(&values);
        let words = |&(from, to): &(f64, f64)| match from == to {
            true => from.to_string(),
            false => format!("{from} – {to}"),
        };
        let bands = ranges.iter().map(words).collect();
        (ranges.len() > 1).then(|| Self { name: name.into(), bands, ranges })
    }

    fn band_of(&self, row: &[&CaseResult]) -> Option<usize> {
        let value = feature(row, &self.name)?;
        self.ranges.iter().position(|&(from, to)| (from..=to).contains(&value))
    }
}

impl WinnersMap {
    fn new(
        features: &[MapAxis],
        [x, y]: [Option<&str>; 2],
        rows: &[Vec<&CaseResult>],
        scale: &Scale,
    ) -> Option<Self> {
        let x = features.iter().find(|axis| Some(&*axis.name) == x).or(features.first())?;
        let others = || features.iter().filter(|axis| axis.name != x.name);
        let y = others().find(|axis| Some(&*axis.name) == y).or(others().next());
        let mut map = Self { x: x.clone(), y: y.cloned(), cells: Vec::new() };
        let mut groups = vec![Vec::new(); x.bands.len() * y.map_or(1, |y| y.bands.len())];
        for row in rows {
            if let Some(cell) = map.cell_of(row) {
                groups[cell].push(row.as_slice());
            }
        }
        for group in &groups {
            let lead = lead(scale, group, groups.len());
            map.cells.push(MapCell {
                cases: group.len(),
                leader: lead.map(|lead| lead.leader),
                second: lead.map(|lead| lead.second),
                gain: lead.and_then(|lead| lead.change.gain),
                interval: lead.and_then(|lead| lead.change.gain_interval),
                is_clear: lead.is_some_and(|lead| lead.is_clear),
            });
        }
        Some(map)
    }

    fn cell_of(&self, row: &[&CaseResult]) -> Option<usize> {
        let up = self.y.as_ref().map_or(Some(0), |y| y.band_of(row))?;
        Some(up * self.x.bands.len() + self.x.band_of(row)?)
    }
}

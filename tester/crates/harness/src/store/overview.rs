//! Figures of every stored run at once, from the index.

use std::collections::HashMap;

use anyhow::Result;
use treant_core::model::{
    Bests, CaseResult, GeometricMean, Measure, Objective, Rivals, Run, Score, failure_score,
};

use super::Store;
use super::bests::Entrants;
use super::history::Family;
use super::index::{Cases, Entry, Index};
use crate::store::history::StoredRun;

/// How many runs are summed side by side, so that a case's entrants stay in the processor's cache.
const BLOCK: usize = 128;

/// A run's figures in every measure.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub cases: usize,
    pub failures: usize,
    /// Over accepted cases.
    pub mean_score: Option<f64>,
    /// The geometric mean of the ratio over accepted cases.
    pub ratio: Option<f64>,
    /// The rest are means over all cases, with failures as the contest counts them.
    pub sum: Option<f64>,
    pub relative: Option<f64>,
    pub rank: Option<f64>,
    pub max_time_ms: Option<f64>,
}

impl Totals {
    pub fn figure(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Geometric => self.ratio,
            Measure::Sum => self.sum,
            Measure::Relative => self.relative,
            Measure::Rank => self.rank,
        }
    }
}

pub struct Overviews {
    /// Oldest first, with those in progress.
    pub stored: Vec<(StoredRun, Totals)>,
    /// In the order given.
    pub named: Vec<Totals>,
    pub bests: Bests,
}

/// A stored run's result on one seed. It lacks the features, the host and the reason.
#[derive(Clone, Debug)]
pub struct SeedResult {
    pub run: String,
    pub result: CaseResult,
}

impl Store {
    /// The totals of every stored run and of `named`. Ranks take time, and so are optional.
    pub fn overviews(
        &self,
        objective: Objective,
        named: &[&Run],
        with_rank: bool,
    ) -> Result<Overviews> {
        let runs = self.history.runs()?;
        let with_rank =
            with_rank || runs.iter().any(|run| run.info.request.measure == Some(Measure::Rank));
        let main = Family { objective, is_projects: true };
        let mut families = vec![main];
        let stored = runs.iter().map(|run| &run.info.record);
        let stored = stored.map(|record| self.history.family(&record.problem, record.objective));
        for family in stored.chain(named.iter().map(|run| self.family_of(run))) {
            if !families.contains(&family) {
                families.push(family);
            }
        }
        let entrants = if with_rank { Entrants::Everywhere } else { Entrants::Nowhere };
        Index::read(&self.history, |index| {
            let mut overviews = Overviews {
                stored: Vec::new(),
                named: vec![Totals::default(); named.len()],
                bests: Bests::default(),
            };
            let mut by_id = HashMap::new();
            for &family in &families {
                let is_member = |run: &&Run| self.family_of(run) == family;
                let members: Vec<&Run> = named.iter().copied().filter(is_member).collect();
                let mut bests = self.gather(index, family, &members, entrants)?;
                bests.sort_entrants();
                let start = Sums { objective: family.objective, with_rank, ..Sums::default() };
                for (run, totals) in
                    named.iter().zip(&mut overviews.named).filter(|(run, _)| is_member(run))
                {
                    *totals = total_of_run(run, &bests, start.clone());
                }
                index.for_each_group(|cases, group| {
                    if index.family(&cases.problem) == family {
                        total_group(index, cases, group, &bests, &start, &mut by_id)?;
                    }
                    Ok(())
                })?;
                if family == main {
                    overviews.bests = bests;
                }
            }
            let with_totals = |run: &StoredRun| Some((run.clone(), by_id.remove(&run.id)?));
            overviews.stored = runs.iter().filter_map(with_totals).collect();
            Ok(overviews)
        })
    }

    /// Every stored result on `seed`, oldest first.
    pub fn results_on(&self, seed: u64) -> Result<Vec<SeedResult>> {
        let mut found = Index::read(&self.history, |index| {
            let mut found = HashMap::new();
            index.for_each_group(|cases, group| {
                let Some(place) = cases.place_of(seed) else { return Ok(()) };
                for &(id, entry) in group {
                    let result = cases.result(
                        place,
                        index.outcomes(entry)?[place],
                        index.times(entry)?[place],
                    );
                    found.insert(id.to_string(), result);
                }
                Ok(())
            })?;
            Ok(found)
        })?;
        let with_result =
            |run: StoredRun| Some(SeedResult { result: found.remove(&run.id)?, run: run.entry.id });
        Ok(self.history.runs()?.into_iter().filter_map(with_result).collect())
    }
}

fn total_of_run(run: &Run, bests: &Bests, mut sums: Sums) -> Totals {
    for result in &run.results {
        let score = result.is_accepted().then_some(result.score);
        sums.add(score, result.target, &bests.rivals_of(result));
    }
    sums.finish(run.results.iter().filter_map(|result| result.time_ms).reduce(f64::max))
}

fn total_group(
    index: &Index,
    cases: &Cases,
    group: &[(&str, &Entry)],
    bests: &Bests,
    start: &Sums,
    by_id: &mut HashMap<String, Totals>,
) -> Result<()> {
    let rivals = cases.rivals(bests);
    for block in group.chunks(BLOCK) {
        let columns: Vec<_> =
            block.iter().map(|(_, entry)| index.outcomes(entry)).collect::<Result<_>>()?;
        let mut sums = vec![start.clone(); block.len()];
        for (place, (case, rivals)) in cases.list.iter().zip(&rivals).enumerate() {
            for (sums, column) in sums.iter_mut().zip(&columns) {
                sums.add(column[place].score(), case.target, rivals);
            }
        }
        for (&(id, entry), sums) in block.iter().zip(sums) {
            by_id.insert(id.into(), sums.finish(entry.max_time_ms));
        }
    }
    Ok(())
}

/// One run's totals in the making.
#[derive(Clone, Default)]
struct Sums {
    objective: Objective,
    with_rank: bool,
    cases: usize,
    accepted: usize,
    scores: f64,
    ratios: GeometricMean,
    shares: f64,
    ranks: f64,
    /// What its failures count for, but for those on cases that no run has solved.
    penalties: f64,
    unsolved: usize,
    own_worst: Option<Score>,
}

impl Sums {
    fn add(&mut self, score: Option<Score>, target: Option<f64>, rivals: &Rivals) {
        let objective = self.objective;
        self.cases += 1;
        let Some(score) = score else {
            match rivals.worst {
                Some(worst) => self.penalties += failure_score(objective, worst.value()),
                None => self.unsolved += 1,
            }
            return;
        };
        let share = objective.share(score.value(), rivals.best.unwrap_or(score).value());
        self.accepted += 1;
        self.scores += score.value();
        self.shares += share;
        self.ratios.push(target.map_or(share, |target| objective.share(score.value(), target)));
        if self.with_rank {
            self.ranks += rivals.place(score).share();
        }
        if self.own_worst.is_none_or(|worst| objective.rank(score, worst).is_lt()) {
            self.own_worst = Some(score);
        }
    }

    fn finish(self, max_time_ms: Option<f64>) -> Totals {
        let mean = |sum: f64, count: usize| (count > 0).then(|| sum / count as f64);
        let penalty = failure_score(self.objective, self.own_worst.unwrap_or_default().value());
        let total = self.scores + self.penalties + penalty * self.unsolved as f64;
        // With no score to go by, a failure would pass for the best of totals when minimising.
        let has_total =
            self.unsolved == 0 || self.own_worst.is_some() || self.objective == Objective::Max;
        Totals {
            cases: self.cases,
            failures: self.cases - self.accepted,
            mean_score: mean(self.scores, self.accepted),
            ratio: self.ratios.mean(),
            sum: mean(total, self.cases).filter(|_| has_total),
            relative: mean(self.shares, self.cases),
            rank: mean(self.ranks, self.cases).filter(|_| self.with_rank),
            max_time_ms,
        }
    }
}

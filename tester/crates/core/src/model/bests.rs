//! The scores seen on each case: the best, the worst, and those that a rank is taken among.

use std::collections::HashMap;
use std::sync::Arc;

use super::{CaseResult, Objective, Score, hashes_agree};

/// What runs have scored. Results meet only if their case and their judge are the same; one that
/// states no hash for either meets any on its seed. None meets a result that had more time.
#[derive(Clone, Debug, Default)]
pub struct Bests {
    pub objective: Objective,
    /// The time limit of a result that states none.
    pub usual_limit: Option<f64>,
    by_seed: HashMap<u64, Vec<usize>>,
    pools: Vec<Pool>,
    is_sorted: bool,
}

/// One case under one judge and one time limit.
#[derive(Clone, Debug, Default)]
struct Pool {
    case_hash: Option<String>,
    judge: Option<Arc<str>>,
    time_limit: Option<f64>,
    /// The best and the worst accepted score.
    extremes: Option<[Score; 2]>,
    /// The entrants' accepted scores.
    scores: Vec<f64>,
    entrants: usize,
}

/// What a score was made on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ground<'a> {
    pub seed: u64,
    pub case_hash: Option<&'a str>,
    pub judge: Option<&'a Arc<str>>,
    pub time_limit: Option<f64>,
}

impl<'a> From<&'a CaseResult> for Ground<'a> {
    fn from(result: &'a CaseResult) -> Self {
        let CaseResult { seed, time_limit, .. } = *result;
        Self {
            seed,
            case_hash: result.case_hash.as_deref(),
            judge: result.judge.as_ref(),
            time_limit,
        }
    }
}

/// Names a case under a judge, in the [`Bests`] that gave it.
#[derive(Clone, Copy, Debug)]
pub struct PoolId(usize);

/// All that one result is measured against.
#[derive(Clone, Debug)]
pub struct Rivals<'a> {
    pub best: Option<Score>,
    pub worst: Option<Score>,
    bests: &'a Bests,
    pools: Vec<&'a Pool>,
}

/// Where a score stands among the entrants on its case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub better: usize,
    /// Its own entry among them, if it has one.
    pub equal: usize,
    /// Those who failed among them.
    pub entrants: usize,
}

impl Place {
    /// What a contest that ranks awards an entrant: 1 for a first place that is not shared.
    pub fn share(self) -> f64 {
        // A score that is not among the entrants joins them.
        let entrants = self.entrants + usize::from(self.equal == 0);
        let ties = self.equal.saturating_sub(1);
        1.0 - (self.better as f64 + ties as f64 / 2.0) / entrants as f64
    }
}

impl Objective {
    /// An accepted score as a share of `reference`, from 0 up.
    pub fn share(self, score: f64, reference: f64) -> f64 {
        let mut ratio = self.ratio(score, reference);
        // Below 0, the better score is the one whose size says otherwise.
        if score < 0.0 && reference < 0.0 {
            ratio = ratio.recip();
        }
        if ratio.is_finite() { ratio.max(0.0) } else { 0.0 }
    }
}

impl Bests {
    pub fn new(objective: Objective) -> Self {
        Self { objective, ..Self::default() }
    }

    /// Takes in one more entrant's results. A failure's 0 is never a best score.
    pub fn add(&mut self, results: &[CaseResult]) {
        for result in results {
            let pool = self.pool(result.into());
            let score = result.is_accepted().then_some(result.score);
            self.enter(pool, score);
            if let Some(score) = score {
                self.widen(pool, score);
            }
        }
    }

    /// Finds or starts the pool of a case.
    pub fn pool(&mut self, Ground { seed, case_hash, judge, time_limit }: Ground<'_>) -> PoolId {
        let places = self.by_seed.entry(seed).or_default();
        let is_it = |pool: &Pool| {
            pool.case_hash.as_deref() == case_hash
                && pool.judge.as_ref() == judge
                && pool.time_limit == time_limit
        };
        if let Some(&place) = places.iter().find(|&&place| is_it(&self.pools[place])) {
            return PoolId(place);
        }
        places.push(self.pools.len());
        let case_hash = case_hash.map(String::from);
        self.pools.push(Pool { case_hash, judge: judge.cloned(), time_limit, ..Pool::default() });
        PoolId(self.pools.len() - 1)
    }

    /// Counts an accepted score toward the best and the worst, but not as an entrant's.
    pub fn widen(&mut self, pool: PoolId, score: Score) {
        let [best, worst] = self.pools[pool.0].extremes.get_or_insert([score; 2]);
        if self.objective.rank(score, *best).is_gt() {
            *best = score;
        } else if self.objective.rank(score, *worst).is_lt() {
            *worst = score;
        }
    }

    /// Counts an entrant, for ranks alone. `None` is a failure.
    pub fn enter(&mut self, pool: PoolId, score: Option<Score>) {
        let pool = &mut self.pools[pool.0];
        pool.scores.extend(score.map(Score::value));
        pool.entrants += 1;
        self.is_sorted = false;
    }

    /// Makes places quicker to find, which pays when every entrant's is wanted.
    pub fn sort_entrants(&mut self) {
        for pool in &mut self.pools {
            pool.scores.sort_unstable_by(f64::total_cmp);
        }
        self.is_sorted = true;
    }

    /// The ground and two extreme scores of each pool with an accepted result.
    pub fn extremes(&self) -> impl Iterator<Item = (Ground<'_>, [Score; 2])> {
        let places = self
            .by_seed
            .iter()
            .flat_map(|(&seed, all)| all.iter().map(move |&place| (seed, place)));
        places.filter_map(|(seed, place)| {
            let pool = &self.pools[place];
            let (case_hash, judge) = (pool.case_hash.as_deref(), pool.judge.as_ref());
            Some((Ground { seed, case_hash, judge, time_limit: pool.time_limit }, pool.extremes?))
        })
    }

    pub fn rivals(&self, Ground { seed, case_hash, judge, time_limit }: Ground<'_>) -> Rivals<'_> {
        let own_limit = time_limit.or(self.usual_limit);
        let places = self.by_seed.get(&seed).into_iter().flatten();
        let mut pools: Vec<&Pool> = places.map(|&place| &self.pools[place]).collect();
        pools.retain(|pool| {
            hashes_agree(pool.case_hash.as_deref(), case_hash)
                && hashes_agree(pool.judge.as_deref(), judge.map(|judge| &**judge))
                && pool.time_limit.zip(own_limit).is_none_or(|(theirs, own)| theirs <= own)
        });
        let scores = pools.iter().filter_map(|pool| pool.extremes).flatten();
        let order = |&a: &Score, &b: &Score| self.objective.rank(a, b);
        Rivals {
            best: scores.clone().max_by(order),
            worst: scores.min_by(order),
            bests: self,
            pools,
        }
    }

    pub fn rivals_of(&self, result: &CaseResult) -> Rivals<'_> {
        self.rivals(result.into())
    }

    /// The best accepted score on this result's case.
    pub fn best(&self, result: &CaseResult) -> Option<Score> {
        self.rivals_of(result).best
    }

    /// The worst accepted score on this result's case.
    pub fn worst(&self, result: &CaseResult) -> Option<Score> {
        self.rivals_of(result).worst
    }

    /// The place of an accepted result.
    pub fn place(&self, result: &CaseResult) -> Place {
        self.rivals_of(result).place(result.score)
    }

    /// What a contest that ranks awards this result: 0 for a failure.
    pub fn rank_share(&self, result: &CaseResult) -> f64 {
        if result.is_accepted() { self.place(result).share() } else { 0.0 }
    }
}

impl Rivals<'_> {
    pub fn place(&self, score: Score) -> Place {
        let score = score.value();
        let mut place = Place::default();
        for Pool { scores, entrants, .. } in &self.pools {
            let [lower, not_higher] = if self.bests.is_sorted {
                [
                    scores.partition_point(|&other| other < score),
                    scores.partition_point(|&other| other <= score),
                ]
            } else {
                [
                    scores.iter().filter(|&&other| other < score).count(),
                    scores.iter().filter(|&&other| other <= score).count(),
                ]
            };
            place.better += match self.bests.objective {
                Objective::Max => scores.len() - not_higher,
                Objective::Min => lower,
            };
            place.equal += not_higher - lower;
            place.entrants += entrants;
        }
        place
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict;

    fn result(score: u64, judge: Option<&str>) -> CaseResult {
        let verdict = if score == 0 { Verdict::WrongAnswer } else { Verdict::Accepted };
        CaseResult {
            score: score.into(),
            verdict,
            judge: judge.map(Arc::from),
            ..Default::default()
        }
    }

    #[test]
    fn another_judges_scores_do_not_count() {
        let mut bests = Bests::new(Objective::Max);
        bests.add(&[result(900, Some("a")), result(5, Some("b")), result(7, None)]);
        assert_eq!(bests.best(&result(1, Some("b"))), Some(7u64.into()));
        assert_eq!(bests.worst(&result(1, Some("a"))), Some(7u64.into()));
        assert_eq!(bests.best(&result(1, None)), Some(900u64.into()));
    }

    #[test]
    fn a_rank_counts_half_the_ties_and_all_who_failed() {
        let mut bests = Bests::new(Objective::Min);
        bests.add(&[30, 0, 20, 10, 20].map(|score| result(score, None)));
        for _ in 0..2 {
            let shares = [10, 20, 30, 0, 25].map(|score| bests.rank_share(&result(score, None)));
            assert_eq!(shares, [1.0, 0.7, 0.4, 0.0, 0.5]);
            bests.sort_entrants();
        }
    }
}

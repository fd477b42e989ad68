//! Matching two runs' results by seed.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use crate::model::{CaseResult, Features, Filter, Role, Run, hashes_agree, same_case};
use crate::text::{counted_seeds, quote, seed_list};

/// One seed's results on both sides.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    pub baseline: &'a CaseResult,
    pub candidate: &'a CaseResult,
}

impl Pair<'_> {
    pub fn seed(&self) -> u64 {
        self.baseline.seed
    }

    /// The baseline's result, then the candidate's.
    pub fn sides(&self) -> [&CaseResult; 2] {
        [self.baseline, self.candidate]
    }

    /// The candidate's score less the baseline's. It is exact for 64-bit scores, which an `f64`
    /// would round before they are subtracted.
    pub fn points(&self) -> f64 {
        let [old, new] = self.sides().map(|result| result.score);
        let exact = old.whole().zip(new.whole()).map(|(old, new)| (new - old) as f64);
        exact.unwrap_or(new.value() - old.value())
    }

    /// The baseline's value of a feature, or else the candidate's.
    pub fn feature(&self, name: &str) -> Option<f64> {
        self.baseline.features.get(name).or_else(|| self.candidate.features.get(name))
    }
}

/// The seeds of two runs that pass a filter, in rising order.
#[derive(Clone, Debug, Default)]
pub struct Paired<'a> {
    pub pairs: Vec<Pair<'a>>,
    pub only_in_baseline: Vec<u64>,
    pub only_in_candidate: Vec<u64>,
}

impl<'a> Paired<'a> {
    /// Refuses runs that share no seed, or in which one seed names two cases.
    pub fn new(baseline: &'a Run, candidate: &'a Run, filter: &Filter) -> Result<Self> {
        check_comparable(&[baseline, candidate], filter)?;
        let only_in = |run: &Run, other: &Run| {
            let alone = run.results.iter().filter(|result| other.get(result.seed).is_none());
            alone.filter(|result| passes(filter, &[result])).map(|result| result.seed).collect()
        };
        let pairs = baseline.results.iter().filter_map(|baseline| {
            let candidate = candidate.get(baseline.seed)?;
            passes(filter, &[baseline, candidate]).then_some(Pair { baseline, candidate })
        });
        let pairs: Vec<Pair> = pairs.collect();
        ensure!(!pairs.is_empty(), no_common_seed(&[baseline, candidate], filter));
        refuse_clashes([baseline, candidate], pairs.iter().map(Pair::sides))?;
        Ok(Self {
            pairs,
            only_in_baseline: only_in(baseline, candidate),
            only_in_candidate: only_in(candidate, baseline),
        })
    }
}

/// Whether one seed's results pass. Each feature comes from the first of them that has it.
pub(super) fn passes(filter: &Filter, results: &[&CaseResult]) -> bool {
    if filter.is_empty() {
        return true;
    }
    let mut features = Features::default();
    for name in filter.features() {
        if let Some(value) = results.iter().find_map(|result| result.features.get(name)) {
            features.set(name, value);
        }
    }
    filter.matches(results[0].seed, &features)
}

pub(super) fn check_comparable(runs: &[&Run], filter: &Filter) -> Result<()> {
    for run in runs {
        ensure!(!run.results.is_empty(), "{} has no results", run.called());
        ensure!(
            run.objective == runs[0].objective,
            "of {} and {}, one maximises the score and the other minimises it",
            runs[0].called(),
            run.called()
        );
    }
    check_same_judge(runs)?;
    if filter.is_empty() { Ok(()) } else { filter.check_features(runs) }
}

/// Whether the two are known to have been scored by different judges.
pub fn have_other_judges(one: &Run, other: &Run) -> bool {
    // A judge reads nothing for a solver that has crashed.
    let differs = |row: &CaseResult| {
        let theirs =
            other.get(row.seed).filter(|theirs| theirs.is_accepted() && same_case(row, theirs));
        theirs.is_some_and(|theirs| !hashes_agree(row.judge.as_deref(), theirs.judge.as_deref()))
    };
    let disparities = one.conditions.disparities(&other.conditions);
    let is_stated = [one, other].iter().all(|run| run.conditions.time_limit.is_some());
    is_stated && disparities.iter().any(|disparity| disparity.role() == Some(Role::Judge))
        || one.accepted().filter(|row| row.judge.is_some()).any(differs)
}

pub fn check_same_judge(runs: &[&Run]) -> Result<()> {
    for (place, later) in runs.iter().enumerate() {
        if let Some(earlier) = runs[..place].iter().find(|it| have_other_judges(it, later)) {
            bail!(
                "{} and {} were scored by different judges, so their scores cannot be set side by \
                 side; `tester run --against {}` plays that one again under today's",
                earlier.called(),
                later.called(),
                quote([earlier.stored.as_ref().map_or(earlier.label.clone(), |it| it.called())])
            );
        }
    }
    Ok(())
}

pub(super) fn no_common_seed(runs: &[&Run], filter: &Filter) -> String {
    if !filter.is_empty() {
        return format!("no seed that the runs share has {filter}");
    }
    let holdings = runs.iter().map(|run| {
        let seeds: Vec<u64> = run.results.iter().map(|result| result.seed).collect();
        format!("{} has {}", run.called(), seed_list(&seeds))
    });
    format!("the runs have no seed in common: {}", holdings.collect::<Vec<_>>().join("; "))
}

/// Fails if one seed names different cases in two of the runs.
pub fn check_same_cases(runs: &[&Run]) -> Result<()> {
    let mut first = HashMap::new();
    for run in runs {
        for result in run.results.iter().filter(|result| result.case_hash.is_some()) {
            let (earlier, known): (&Run, &CaseResult) =
                *first.entry(result.seed).or_insert((*run, result));
            if !same_case(known, result) {
                let pairs = run.results.iter().filter_map(|it| Some([earlier.get(it.seed)?, it]));
                return refuse_clashes([earlier, run], pairs);
            }
        }
    }
    Ok(())
}

/// Fails if the hashes differ in any of the two runs' `pairs`.
pub(super) fn refuse_clashes<'a>(
    runs: [&Run; 2],
    pairs: impl Iterator<Item = [&'a CaseResult; 2]>,
) -> Result<()> {
    let clashes = pairs.filter(|[one, other]| !same_case(one, other));
    let seeds = Vec::from_iter(clashes.map(|[one, _]| one.seed));
    let Some(&seed) = seeds.first() else { return Ok(()) };
    let [first, second] = runs.map(|run| {
        let hash = run.get(seed).and_then(|result| result.case_hash.as_deref());
        format!("{} in {}", hash.unwrap_or_default().escape_debug(), run.called())
    });
    bail!(
        "the runs were made on different cases: case_hash differs on {}; seed {seed} is {first} \
         and {second}",
        counted_seeds(&seeds)
    )
}

//! Whether the best setting differs by a feature: a guess from the search, and its test.

use std::collections::BTreeMap;

use treant_core::analysis::Scale;
use treant_core::analysis::compare::{Comparison, Conclusion, ranges};
use treant_core::model::{CaseResult, Run};
use treant_harness::store::study::Split;

use super::Trial;
use super::model::Model;

/// The fewest seeds in a band.
pub(super) const MIN_SEEDS: usize = 5;
/// Each band's best must lead the other's by this many standard errors to be worth fresh seeds.
const LEAD: f64 = 2.0;

/// The split with most to gain, if the search's own results suggest any.
pub(super) fn find(
    model: &Model<'_>,
    trials: &[Trial],
    features: &BTreeMap<&str, BTreeMap<u64, f64>>,
) -> Option<Split> {
    let mut found = Vec::new();
    for (&feature, values) in features {
        let mut sorted: Vec<f64> = values.values().copied().collect();
        sorted.sort_by(f64::total_cmp);
        for (_, limit) in ranges(&sorted) {
            let lower = sorted.partition_point(|&value| value <= limit);
            let sizes = [lower, sorted.len() - lower];
            if sizes.iter().any(|&size| size < MIN_SEEDS) {
                continue;
            }
            let bands = [true, false].map(|is_lower| {
                within(trials, |seed| {
                    values.get(&seed).is_some_and(|&at| (at <= limit) == is_lower)
                })
            });
            if let Some((trials, leads)) = crossing(model, &bands) {
                // One setting for all cases loses the smaller of these.
                let gain = (leads[0] * sizes[0] as f64).min(leads[1] * sizes[1] as f64);
                found.push((gain, Split { feature: feature.into(), limit, trials }));
            }
        }
    }
    found.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, split)| split)
}

fn within(trials: &[Trial], is_inside: impl Fn(u64) -> bool) -> Vec<Trial> {
    let mut trials = trials.to_vec();
    for trial in &mut trials {
        trial.merits.retain(|&seed, _| is_inside(seed));
    }
    trials
}

/// Each band's best trial and its gain there over the other's, if both gains are clear.
fn crossing(whole: &Model<'_>, bands: &[Vec<Trial>; 2]) -> Option<([usize; 2], [f64; 2])> {
    let fit = |trials: &Vec<Trial>| Model::fit(whole.cube, trials, Some(whole.kernel()));
    let models = [fit(&bands[0])?, fit(&bands[1])?];
    let best = |band: usize| models[band].ranking(&bands[band]).first().copied();
    let bests = [best(0)?, best(1)?];
    let gain = |band: usize| {
        let (model, trials) = (&models[band], &bands[band]);
        let (own, height) = bests[band];
        let rival = bests[1 - band].0;
        if let Some(fall) = model.fall(&trials[rival].setting) {
            return Some(model.gain(height.mean) - fall);
        }
        let lead = model.lead(&trials[own].setting, &[&trials[rival].setting]);
        let gain = model.gain(height.mean) - model.gain(height.mean - lead.mean);
        (own != rival && lead.plus(-LEAD) > 0.0).then_some(gain)
    };
    Some((bests.map(|(place, _)| place), [gain(0)?, gain(1)?]))
}

/// A split's test on fresh seeds.
pub(super) struct SplitTest {
    /// Each case's result from its band's trial.
    pub combined: Run,
    /// Whether each band's trial is better there than the other's. Without that, one of them may
    /// simply be better everywhere.
    pub crosses: bool,
}

/// `runs` are those of the split's trials, and `defaults` gives the cases and their features.
pub(super) fn test(split: &Split, runs: [&Run; 2], defaults: &Run, scale: &Scale) -> SplitTest {
    let mut combined =
        Run { label: "by band".into(), objective: scale.objective(), ..Run::default() };
    let mut pairs: [Vec<(&CaseResult, &CaseResult)>; 2] = Default::default();
    for case in &defaults.results {
        let Some(value) = case.features.get(&split.feature) else { continue };
        let band = usize::from(value > split.limit);
        if let (Some(own), Some(other)) = (runs[band].get(case.seed), runs[1 - band].get(case.seed))
        {
            combined.results.push(own.clone());
            pairs[band].push((other, own));
        }
    }
    let is_better = |pairs: &Vec<_>| Comparison::verdict_of(scale, pairs).0 == Conclusion::Better;
    SplitTest { combined, crosses: pairs.iter().all(is_better) }
}

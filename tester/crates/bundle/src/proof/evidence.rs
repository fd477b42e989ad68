//! Whether scores show that a file is not the tested solver.
//!
//! If the two are one solver, each is as likely as the other to score more on a try, however noisy
//! it is. So ten differences in one direction come by chance once in 512 proofs, and the first one
//! in the other direction ends the matter.

use treant_core::model::Objective;
use treant_core::text::{grouped, percent};

/// The seeds that are played at a time.
pub const ROUND: usize = 3;
/// Fewer than [`ONE_SIDED`], so that some seed is repeated, and shows whether scores vary.
pub const MAX_SEEDS: usize = 9;
const ONE_SIDED: usize = 10;
const MAX_PAIRS: usize = 24;
/// A solver that watches the clock may lose less than this to the judge's flags alone.
const PLAIN_LOSS: f64 = 0.02;
/// One seed is enough if each score of one side is at most this share of each of the other's, in
/// this many tries.
const FAR_SHARE: f64 = 0.5;
const FAR_TRIES: usize = 4;

#[derive(Clone, Copy)]
pub struct Pair {
    pub seed: u64,
    pub file: f64,
    pub solver: f64,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    /// These seeds must be played before anything can be said.
    Play(Vec<u64>),
    Agrees,
    /// It differs as a change of speed would make it, in these words.
    Leans(String),
    Differs(String),
}

/// `seeds` are those that can be played.
pub fn weigh(pairs: &[Pair], seeds: &[u64], objective: Objective) -> Finding {
    let tries_on = |seed: u64| Vec::from_iter(pairs.iter().filter(|it| it.seed == seed).copied());
    let by_seed = Vec::from_iter(seeds.iter().map(|&seed| tries_on(seed)));
    if let Some(tries) = by_seed.iter().find(|tries| are_far_apart(tries)) {
        let Pair { seed, file, solver } = tries[0];
        return match tries.len() < FAR_TRIES {
            true => Finding::Play(vec![seed]),
            false => Finding::Differs(format!(
                "scores {} on seed {seed}, where that scores {}",
                grouped(file),
                grouped(solver)
            )),
        };
    }

    let unequal = Vec::from_iter(pairs.iter().filter(|pair| pair.file != pair.solver));
    let higher = unequal.iter().filter(|pair| pair.file > pair.solver).count();
    if unequal.is_empty() || higher != 0 && higher != unequal.len() {
        return Finding::Agrees;
    }
    if unequal.len() < ONE_SIDED {
        let mut open = seeds.to_vec();
        open.retain(|&seed| tries_on(seed).is_empty() || unequal.iter().any(|it| it.seed == seed));
        open.sort_by_key(|&seed| tries_on(seed).len());
        open.truncate(ROUND.min(ONE_SIDED - unequal.len()));
        let is_over = open.is_empty() || pairs.len() >= MAX_PAIRS;
        return if is_over { Finding::Agrees } else { Finding::Play(open) };
    }

    let mut gaps = Vec::from_iter(unequal.iter().map(|it| (it.file - it.solver) / it.solver.abs()));
    gaps.sort_by(f64::total_cmp);
    let gap = gaps[gaps.len() / 2];
    let side = if higher == 0 { "less" } else { "more" };
    let how = format!("scores {side} in each of {} tries, typically {}", gaps.len(), percent(gap));
    let is_worse = (higher == 0) == (objective == Objective::Max);
    let repeats = |pair: &[Pair]| pair[0].file == pair[1].file && pair[0].solver == pair[1].solver;
    let is_steady = by_seed.iter().all(|tries| tries.windows(2).all(repeats));
    if is_steady || is_worse && gap.abs() >= PLAIN_LOSS {
        Finding::Differs(how)
    } else {
        Finding::Leans(how)
    }
}

fn are_far_apart(tries: &[Pair]) -> bool {
    let is_far_below = |low: f64, high: f64| {
        low < high && high - low >= (1.0 - FAR_SHARE) * low.abs().max(high.abs())
    };
    let crossed =
        || tries.iter().flat_map(|one| tries.iter().map(|other| (one.file, other.solver)));
    !tries.is_empty()
        && (crossed().all(|(file, solver)| is_far_below(file, solver))
            || crossed().all(|(file, solver)| is_far_below(solver, file)))
}

#[cfg(test)]
mod tests {
    use std::hash::{DefaultHasher, Hash, Hasher};

    use super::*;

    /// The end of a proof, and its tries. `scores` gives the file's and the solver's for a seed.
    fn prove(seeds: u64, mut scores: impl FnMut(u64) -> [f64; 2]) -> (Finding, usize) {
        let seeds = Vec::from_iter(0..seeds);
        let mut pairs = Vec::new();
        let mut finding = Finding::Play(seeds.iter().copied().take(ROUND).collect());
        while let Finding::Play(next) = finding {
            for seed in next {
                let [file, solver] = scores(seed);
                pairs.push(Pair { seed, file, solver });
            }
            finding = weigh(&pairs, &seeds, Objective::Max);
        }
        (finding, pairs.len())
    }

    /// How many of 10,000 proofs refuse a file that has this share of the solver's score, when
    /// scores vary evenly by up to `noise` either way.
    fn refusals(seeds: u64, share: f64, noise: f64) -> usize {
        let mut hasher = DefaultHasher::new();
        let mut draw = move || {
            1.hash(&mut hasher);
            1000.0 * (1.0 + noise * (2.0 * hasher.finish() as f64 / u64::MAX as f64 - 1.0))
        };
        let proofs = (0..10_000).map(|_| prove(seeds, |_| [share * draw(), draw()]).0);
        proofs.filter(|finding| matches!(finding, Finding::Differs(_))).count()
    }

    #[test]
    fn an_honest_annealer_passes_and_a_plain_loss_does_not() {
        for seeds in [1, 9] {
            assert_eq!(refusals(seeds, 1.0, 0.01), 0);
            assert!(refusals(seeds, 1.0, 0.2) < 25);
            assert_eq!(refusals(seeds, 0.95, 0.01), 10_000);
        }
    }

    #[test]
    fn any_steady_difference_is_refused() {
        assert_eq!(prove(9, |_| [5.0, 5.0]), (Finding::Agrees, ROUND));
        for scores in [[1.0, 500.0], [499.0, 500.0], [501.0, 500.0], [-1.0, 0.0]] {
            for seeds in [1, 9] {
                assert!(matches!(prove(seeds, |_| scores).0, Finding::Differs(_)), "{scores:?}");
            }
        }
        let on_one_seed = prove(9, |seed| [if seed == 2 { 90.0 } else { 100.0 }, 100.0]);
        assert!(matches!(on_one_seed.0, Finding::Differs(_)));
    }

    #[test]
    fn a_small_change_of_speed_is_only_remarked_on() {
        let mut noise = 0.0;
        let (finding, _) = prove(9, |_| {
            noise += 0.1;
            [995.0 + noise, 1000.0 + noise]
        });
        assert_eq!(
            finding,
            Finding::Leans("scores less in each of 10 tries, typically -0.50%".into())
        );
    }
}

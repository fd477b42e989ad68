//! The interval for a sample whose size was fixed beforehand.

use std::cmp::Ordering;

use rand::{Rng, RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{ALPHA, Interval, Moments, Tests};

/// Five differences share a sign by chance once in 16 trials, so no fewer than six can settle.
pub const MIN_DIFFERING: usize = 6;
const RESAMPLES: usize = 2000;
/// Larger samples are resampled in this many random groups, so that the cost stops growing.
const MAX_GROUPS: usize = 1000;
/// Fixed, so that the same files always give the same interval.
const SEED: u64 = 54;

/// Efron's percentile bootstrap of the mean, widened to hold Student's interval, mean ± t·s/√n.
///
/// The bootstrap follows skew but is too narrow for few values, where Student's is right. Ties say
/// nothing about the size of a difference, so only the other values count as degrees of freedom.
pub fn bootstrap_interval(values: &[f64]) -> Option<Interval> {
    bootstrap_interval_among(values, Tests::ONE)
}

/// As [`bootstrap_interval`], for one of several `tests`. Resampling is too coarse for the far tails,
/// so its ends move out as Student's do.
pub fn bootstrap_interval_among(values: &[f64], tests: Tests) -> Option<Interval> {
    let moments = Moments::of(values.iter().copied());
    let student = students_interval(moments, tests)?;
    let freedom = freedom_of(moments);
    let stretch = t_quantile(freedom, tests) / t_quantile(freedom, Tests::ONE) - 1.0;
    let Interval { low, high } = percentiles(values);
    let [low, high] = [low, high].map(|end| end + stretch * (end - moments.mean));
    Some(student.including(low).including(high))
}

/// The side of 0 on which [`bootstrap_interval`] lies. Resampling can only widen Student's interval,
/// so it is skipped when that holds 0.
pub fn bootstrap_side(values: &[f64], tests: Tests) -> Ordering {
    let student = students_interval(Moments::of(values.iter().copied()), tests);
    let clear = student.filter(|student| student.side().is_ne());
    let interval = clear.and_then(|_| bootstrap_interval_among(values, tests));
    interval.map_or(Ordering::Equal, Interval::side)
}

fn students_interval(moments: Moments, tests: Tests) -> Option<Interval> {
    if moments.count < 2 {
        return None;
    }
    let error = (moments.variance() / moments.count as f64).sqrt();
    Some(Interval::around(moments.mean, t_quantile(freedom_of(moments), tests) * error))
}

fn freedom_of(moments: Moments) -> usize {
    moments.differing.max(2) - 1
}

fn t_quantile(freedom: usize, tests: Tests) -> f64 {
    // Beyond this the quantile moves by under 0.1%.
    let freedom = freedom.min(2000) as f64;
    let student = StudentsT::new(0.0, 1.0, freedom).expect("freedom is positive");
    student.inverse_cdf(1.0 - tests.alpha() / 2.0)
}

fn percentiles(values: &[f64]) -> Interval {
    let mut random = Pcg64Mcg::seed_from_u64(SEED);
    let mut groups = vec![(0.0, 0.0); values.len().min(MAX_GROUPS)];
    for (place, value) in values.iter().enumerate() {
        let place = if place < MAX_GROUPS { place } else { random.gen_range(0..MAX_GROUPS) };
        groups[place] = (groups[place].0 + value, groups[place].1 + 1.0);
    }
    let mut resample = || {
        let (mut sum, mut count) = (0.0, 0.0);
        for _ in 0..groups.len() {
            // The bias of the remainder is below 2⁻⁵⁴.
            let group = groups[(random.next_u64() % groups.len() as u64) as usize];
            (sum, count) = (sum + group.0, count + group.1);
        }
        sum / count
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(|_| resample()).collect();
    let tail = (RESAMPLES as f64 * ALPHA / 2.0) as usize - 1;
    let mut ranked = |rank| *means.select_nth_unstable_by(rank, f64::total_cmp).1;
    Interval { low: ranked(tail), high: ranked(RESAMPLES - 1 - tail) }
}

/// How many values in all would show a mean of the size seen in four trials of five:
/// n = ((z₀.₉₇₅ + z₀.₈)·s / mean)², rounded up to two digits. `None` if no change is seen.
pub fn pairs_to_settle(moments: Moments) -> Option<u64> {
    if moments.count < 2 || moments.mean.abs() < 1e-15 {
        return None;
    }
    let by_power = (1.960 + 0.842_f64).powi(2) * moments.variance() / moments.mean.powi(2);
    let by_count = (MIN_DIFFERING * moments.count) as f64 / moments.differing as f64;
    let needed = by_power.max(by_count).max(moments.count as f64 + 1.0).ceil();
    let unit = 10_f64.powf(needed.log10().floor() - 1.0).max(1.0);
    Some(((needed / unit).ceil() * unit) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_tables() {
        for (freedom, quantile) in [(1, 12.706), (4, 2.776), (29, 2.045), (1_000_000, 1.961)] {
            assert!((t_quantile(freedom, Tests::ONE) - quantile).abs() < 1e-3, "{freedom}");
        }
    }

    #[test]
    fn few_values_get_at_least_students_interval() {
        // Mean 5.5 and s = 3.0277, so Student's interval is 5.5 ± 2.262 × 0.9574.
        let values: Vec<f64> = (1..=10).map(f64::from).collect();
        let Interval { low, high } = bootstrap_interval(&values).unwrap();
        assert!((low - 3.334).abs() < 1e-3 && (high - 7.666).abs() < 1e-3, "{low} {high}");
        assert!(bootstrap_interval(&[1.0; 6]).unwrap().side().is_gt());
        assert_eq!(bootstrap_interval(&[1.0]), None);
        // At 1% it is 5.5 ± 3.250 × 0.9574.
        let strict = bootstrap_interval_among(&values, Tests(5.0)).unwrap();
        assert!((strict.low - 2.389).abs() < 1e-3, "{strict:?}");
    }

    #[test]
    fn resampling_in_groups_gives_the_normal_limit() {
        let values: Vec<f64> = (0..40_000).map(|place| f64::from(place % 2 * 2 - 1)).collect();
        let Interval { low, high } = percentiles(&values);
        let radius = 1.96 / 200.0;
        assert!((high / radius - 1.0).abs() < 0.1 && (low / radius + 1.0).abs() < 0.1);
    }

    #[test]
    fn a_tenth_of_a_deviation_takes_about_790_values() {
        let values: Vec<f64> = (0..200).map(|place| f64::from(place % 2 * 2) - 0.9).collect();
        assert_eq!(pairs_to_settle(Moments::of(values)), Some(790));
        assert_eq!(pairs_to_settle(Moments::of([0.0; 9])), None);
    }
}

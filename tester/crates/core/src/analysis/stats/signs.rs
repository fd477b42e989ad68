//! Sign tests, for changes that have a direction but no ratio, such as a new failure.
//!
//! Each gives the side that is ahead, or `Equal` if chance could explain it. They run beside the
//! test of the scores, so they are stricter than it.

use std::cmp::Ordering;

use statrs::distribution::{Binomial, DiscreteCDF};
use statrs::function::beta::ln_beta;

use super::Tests;

const ALPHA: f64 = 0.02;

/// The exact two-sided test: 2·P(Binomial(ups + downs, ½) ≤ the smaller) ≤ α.
pub fn fixed(ups: usize, downs: usize, tests: Tests) -> Ordering {
    let tosses = Binomial::new(0.5, (ups + downs) as u64).expect("a half is a probability");
    let is_clear = 2.0 * tosses.cdf(ups.min(downs) as u64) <= ALPHA / tests.0;
    if is_clear { ups.cmp(&downs) } else { Ordering::Equal }
}

/// For continuous looking: the likelihood ratio of a coin of uniformly random bias to a fair one,
/// 2ⁿ·B(ups + 1, downs + 1), is a martingale, which reaches 1/α with probability at most α.
pub fn sequential(ups: usize, downs: usize, tests: Tests) -> Ordering {
    let tosses = (ups + downs) as f64;
    let evidence = tosses * 2_f64.ln() + ln_beta(ups as f64 + 1.0, downs as f64 + 1.0);
    if evidence >= (tests.0 / ALPHA).ln() { ups.cmp(&downs) } else { Ordering::Equal }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thresholds_match_sums_of_binomials() {
        let fixed = |ups, downs| fixed(ups, downs, Tests::ONE);
        let sequential = |ups, downs| sequential(ups, downs, Tests::ONE);
        // 2/2⁶ = 0.031, 2/2⁷ = 0.016; for 20 tosses, P(≤ 5) = 0.0207 and P(≤ 4) = 0.0059.
        let sides = [(0, 0), (0, 6), (0, 7), (15, 5), (16, 4)].map(|(a, b)| fixed(a, b) as i8);
        assert_eq!(sides, [0, 0, -1, 0, 1]);
        assert!(fixed(500_100, 499_900).is_eq() && fixed(510_000, 490_000).is_gt());
        // 2⁸/9 = 28 and 2⁹/10 = 51.
        assert_eq!([(0, 0), (0, 8), (0, 9)].map(|(a, b)| sequential(a, b) as i8), [0, 0, -1]);
    }
}

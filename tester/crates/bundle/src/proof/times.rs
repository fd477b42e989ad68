//! Whether times show that a file is not the tested solver, as when it has another timer.

use treant_core::text::grouped;

use super::evidence::{Finding, Pair, ROUND};

/// A program's start, or a busy machine, can make any smaller difference.
const LEAST_GAP_MS: f64 = 50.0;
/// A solver is steady if its times lie within this share of the longest, and `JITTER_MS` more.
const STEADY_SHARE: f64 = 0.15;
const JITTER_MS: f64 = 10.0;
const NOTABLE_RATIO: f64 = 1.25;
const PLAIN_RATIO: f64 = 2.0;

/// `times` are in milliseconds, and are of the same tries as `scores`.
pub fn weigh(times: &[Pair], scores: &[Pair]) -> Finding {
    let file = range(times.iter().map(|pair| pair.file));
    let solver = range(times.iter().map(|pair| pair.solver));
    let is_steady = solver[1] - solver[0] <= STEADY_SHARE * solver[1] + JITTER_MS;
    let (short, long) =
        if file[1] < solver[0] { (file[1], solver[0]) } else { (solver[1], file[0]) };
    if times.len() < 2 || !is_steady || long - short < LEAST_GAP_MS || long < NOTABLE_RATIO * short
    {
        return Finding::Agrees;
    }
    let how = format!("takes {}, where that takes {}", in_words(file), in_words(solver));
    // Other flags change the time of a fixed amount of work, but not its scores.
    let unequal = scores.iter().filter(|pair| pair.file != pair.solver).count();
    if times.len() >= ROUND && long >= PLAIN_RATIO * short && 2 * unequal > scores.len() {
        Finding::Differs(how)
    } else {
        Finding::Leans(how)
    }
}

/// The least and the greatest.
fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, 0.0], |[low, high], value| [low.min(value), high.max(value)])
}

fn in_words(range: [f64; 2]) -> String {
    let [low, high] = range.map(|ms| grouped(ms.round()));
    if low == high { format!("{low} ms") } else { format!("{low} to {high} ms") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(file: [f64; 3], solver: [f64; 3]) -> Vec<Pair> {
        let pair = |(file, solver)| Pair { seed: 0, file, solver };
        file.into_iter().zip(solver).map(pair).collect()
    }

    #[test]
    fn another_timer_is_refused_and_other_flags_are_remarked_on() {
        let unequal = pairs([5.0, 7.0, 5.0], [6.0; 3]);
        let equal = pairs([6.0; 3], [6.0; 3]);
        let shorter = pairs([9.0, 10.0, 9.0], [81.0; 3]);
        let how = "takes 9 to 10 ms, where that takes 81 ms";
        assert_eq!(weigh(&shorter, &unequal), Finding::Differs(how.into()));
        assert_eq!(weigh(&shorter, &equal), Finding::Leans(how.into()));
        let longer = pairs([1900.0; 3], [8.0, 14.0, 9.0]);
        assert!(matches!(weigh(&longer, &unequal), Finding::Differs(_)));
        let somewhat_longer = pairs([1900.0; 3], [1400.0; 3]);
        assert!(matches!(weigh(&somewhat_longer, &unequal), Finding::Leans(_)));
    }

    #[test]
    fn short_unsteady_or_mixed_times_show_nothing() {
        let unequal = pairs([5.0, 7.0, 5.0], [6.0; 3]);
        for (file, solver) in [
            ([2.0; 3], [20.0; 3]),
            ([100.0; 3], [300.0, 900.0, 500.0]),
            ([100.0, 100.0, 1000.0], [1000.0; 3]),
            ([1950.0; 3], [1850.0; 3]),
        ] {
            assert_eq!(weigh(&pairs(file, solver), &unequal), Finding::Agrees, "{file:?}");
        }
        assert_eq!(weigh(&[], &[]), Finding::Agrees);
    }
}

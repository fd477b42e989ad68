//! The permutation that `rand` 0.8's `shuffle` gives, found faster.

use rand::RngCore;

/// Fisher-Yates from the back. `rand` rejects up to half of its draws, on a branch that cannot be
/// predicted; here a rejected draw swaps an item with itself instead.
pub fn shuffle<T>(items: &mut [T], rng: &mut impl RngCore) {
    let mut choices = items.len() as u32;
    while choices > 1 {
        let product = u64::from(rng.next_u32()) * u64::from(choices);
        let is_accepted = (product as u32) < choices << choices.leading_zeros();
        let last = choices as usize - 1;
        items.swap(
            last,
            std::hint::select_unpredictable(is_accepted, (product >> 32) as usize, last),
        );
        choices -= u32::from(is_accepted);
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn matches_rand_and_leaves_the_stream_in_the_same_place() {
        let mut ours = rand_chacha::ChaCha20Rng::seed_from_u64(0);
        let mut theirs = ours.clone();
        for length in 0..1600 {
            let mut expected: Vec<u16> = (0..length).collect();
            let mut items = expected.clone();
            expected.shuffle(&mut theirs);
            shuffle(&mut items, &mut ours);
            assert_eq!(items, expected);
        }
    }
}

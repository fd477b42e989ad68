//! The rules of Tour.

use std::fmt;

pub struct Input {
    side: u64,
    points: Vec<(u64, u64)>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = self.points.len();
        writeln!(f, "{n} {}", self.side)?;
        self.points.iter().try_for_each(|(x, y)| writeln!(f, "{x} {y}"))
    }
}

/// SplitMix64: the next number of the stream, below `bound`.
fn below(state: &mut u64, bound: u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed ^ (mixed >> 31)) % bound
}

pub fn generate(mut seed: u64) -> Input {
    let (n, side) = (10 + below(&mut seed, 40), 100 + below(&mut seed, 900));
    Input {
        side,
        points: (0..n).map(|_| (below(&mut seed, side), below(&mut seed, side))).collect(),
    }
}

pub fn parse_input(text: &str) -> Input {
    let numbers: Vec<u64> = text.split_whitespace().map(|token| token.parse().unwrap()).collect();
    Input { side: numbers[1], points: numbers[2..].chunks(2).map(|xy| (xy[0], xy[1])).collect() }
}

/// The length of the tour, or why it is none.
pub fn score(input: &Input, answer: &str) -> Result<u64, String> {
    let (mut unvisited, mut tour) = (input.points.iter().map(Some).collect::<Vec<_>>(), Vec::new());
    for token in answer.split_whitespace() {
        let point = token.parse().ok().and_then(|index: usize| unvisited.get_mut(index)?.take());
        tour.push(point.ok_or(format!("Not an unvisited point: {token}"))?);
    }
    if tour.len() < input.points.len() {
        return Err("Some point is not visited".into());
    }
    let legs = tour.iter().zip(tour.iter().cycle().skip(1));
    Ok(legs.map(|(from, to)| from.0.abs_diff(to.0) + from.1.abs_diff(to.1)).sum())
}

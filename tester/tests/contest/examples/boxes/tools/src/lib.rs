//! The cases of Boxes.

use std::fmt;

pub struct Input {
    pub n: usize,
    pub turns: u64,
    pub payouts: Vec<u64>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.n, self.turns)?;
        self.payouts.iter().try_for_each(|payout| writeln!(f, "{payout}"))
    }
}

pub fn generate(seed: u64) -> Input {
    let mut state = seed;
    let mut draw = |low: u64, high: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (state >> 33) % (high - low + 1)
    };
    let (n, turns) = (draw(3, 9) as usize, draw(20, 40));
    Input { n, turns, payouts: (0..n).map(|_| draw(1, 1000)).collect() }
}

pub fn parse_input(text: &str) -> Input {
    let numbers: Vec<u64> = text.split_whitespace().map(|token| token.parse().unwrap()).collect();
    Input { n: numbers[0] as usize, turns: numbers[1], payouts: numbers[2..].to_vec() }
}

//! Made-up runs with a known true difference, and the rates at which the tests judge them.

use std::f64::consts::PI;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::live::LiveComparison;
use treant_core::analysis::compare::{Comparison, Conclusion, StopRule};
use treant_core::model::{CaseResult, Measure, Run};

use crate::case;

/// Draws the factor by which chance scales one score; 0 is a failure.
pub type Noise = fn(&mut Pcg64Mcg) -> f64;

/// Draws the factors of a baseline's score and a candidate's.
pub type Draw<'a> = &'a dyn Fn(&mut Pcg64Mcg) -> (f64, f64);

pub const NOISES: [(&str, Noise); 6] = [
    ("normal", |random| (0.3 * normal(random)).exp()),
    ("heavy tails", |random| (0.1 * (PI * random.r#gen::<f64>()).tan()).clamp(-20.0, 20.0).exp()),
    ("collapses", |random| (0.1 * normal(random)).exp() / either(random, 0.05, 30.0, 1.0)),
    ("two values", |random| either(random, 0.5, 2.0, 1.0)),
    ("mostly ties", |random| either(random, 0.05, 2.0, 1.0)),
    ("failures", |random| (0.3 * normal(random)).exp() * either(random, 0.05, 0.0, 1.0)),
];

pub fn either(random: &mut Pcg64Mcg, chance: f64, rare: f64, usual: f64) -> f64 {
    if random.gen_bool(chance) { rare } else { usual }
}

/// By the Box-Muller transform.
pub fn normal(random: &mut Pcg64Mcg) -> f64 {
    (-2.0 * (1.0 - random.r#gen::<f64>()).ln()).sqrt() * (2.0 * PI * random.r#gen::<f64>()).cos()
}

/// A true gain, with log ratios of this standard deviation. Both sides are equally noisy.
pub fn gain_of(gain: f64, deviation: f64) -> impl Fn(&mut Pcg64Mcg) -> (f64, f64) {
    move |random| {
        let mut noise = || (deviation / 2_f64.sqrt() * normal(random)).exp();
        (noise(), (1.0 + gain) * noise())
    }
}

/// Small gains that a loss in one case of twenty cancels exactly.
pub fn skewed(random: &mut Pcg64Mcg) -> (f64, f64) {
    (1.0, either(random, 0.05, -0.95, 0.05).exp())
}

/// The same, in a problem where one case in twenty already falls tenfold below its target.
pub fn skewed_with_known_collapses(random: &mut Pcg64Mcg) -> (f64, f64) {
    let fall = either(random, 0.05, 0.1, 1.0);
    (fall, fall * skewed(random).1)
}

/// One way to judge two runs. The two are the only entrants.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub measure: Measure,
    pub seeds: usize,
    pub stops_early: bool,
    pub tolerance: Option<f64>,
    /// Without targets, the baseline shows nothing of collapses, and the guard is at its weakest.
    pub has_targets: bool,
}

/// What one trial found, and the seeds that it took.
pub struct Found {
    pub verdict: Conclusion,
    pub is_dismissed: bool,
    pub seeds: usize,
}

impl Test {
    pub fn fixed(measure: Measure, seeds: usize) -> Self {
        Self { measure, seeds, stops_early: false, tolerance: None, has_targets: false }
    }

    pub fn stopping(measure: Measure, seeds: usize) -> Self {
        Self { stops_early: true, ..Self::fixed(measure, seeds) }
    }

    /// Of cases whose usual scores differ up to tenfold.
    pub fn rates(self, trials: u32, draw: Draw) -> Rates {
        Rates::of(trials, |random| {
            self.judge((0..self.seeds).map(|seed| {
                let usual = (1 + seed * 7 % 10) as f64;
                let (before, after) = draw(random);
                ([usual * before, usual * after], self.has_targets.then_some(usual))
            }))
        })
    }

    /// Each case has the baseline's score, the candidate's, and perhaps a target. A test that stops
    /// early takes its first answer, as `--stop-early` does.
    pub fn judge(self, cases: impl Iterator<Item = ([f64; 2], Option<f64>)>) -> Found {
        let [mut baseline, mut candidate] = [Run::default(), Run::default()];
        for (seed, ([before, after], target)) in (0..).zip(cases) {
            baseline.results.push(CaseResult { target, ..case(seed, before) });
            candidate.results.push(CaseResult { target, ..case(seed, after) });
        }
        let scale = Scale::default().in_measure(self.measure);
        let pairs: Vec<_> = baseline.results.iter().zip(&candidate.results).collect();
        let undecided =
            Found { verdict: Conclusion::Unclear, is_dismissed: false, seeds: pairs.len() };
        if !self.stops_early {
            return Found { verdict: Comparison::conclusion_of(&scale, &pairs), ..undecided };
        }
        let order: Vec<u64> = candidate.results.iter().map(|result| result.seed).collect();
        let rule = StopRule::new(&scale, &baseline, self.tolerance);
        let mut live = LiveComparison::interleaved(&scale, &order).with_rule(rule);
        let settled = pairs.iter().find_map(|(before, after)| {
            live.push_baseline(before);
            live.push(after);
            live.settled()
        });
        settled.map_or(undecided, |settled| Found {
            verdict: settled.verdict,
            is_dismissed: settled.verdict == Conclusion::Unclear,
            seeds: settled.tally.cases,
        })
    }
}

/// Percentages of trials, and the mean number of seeds.
#[derive(Debug, Default)]
pub struct Rates {
    pub better: f64,
    pub worse: f64,
    /// Ended by the tolerance, with no verdict.
    pub dismissed: f64,
    pub seeds: f64,
}

impl Rates {
    pub fn of(trials: u32, mut trial: impl FnMut(&mut Pcg64Mcg) -> Found) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let mut rates = Self::default();
        let share = |happened: bool| f64::from(happened) * 100.0 / f64::from(trials);
        for found in (0..trials).map(|_| trial(&mut random)) {
            rates.better += share(found.verdict == Conclusion::Better);
            rates.worse += share(found.verdict == Conclusion::Worse);
            rates.dismissed += share(found.is_dismissed);
            rates.seeds += found.seeds as f64 / f64::from(trials);
        }
        rates
    }

    pub fn alarms(&self) -> f64 {
        self.better + self.worse
    }
}

//! How often the verdicts are wrong, by simulation. The ignored tests print the tables of
//! `docs/compare.md`.

use std::f64::consts::PI;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use treant_tester::analysis::compare::live::LiveComparison;
use treant_tester::analysis::compare::{Comparison, Conclusion};
use treant_tester::model::{Objective, Run};
use treant_tester::store::scores;

use crate::{case, real_data, run_of};

/// Draws the factor by which chance scales one score; 0 is a failure.
type Noise = fn(&mut Pcg64Mcg) -> f64;

/// Draws a baseline's score and a candidate's.
type Draw<'a> = &'a dyn Fn(&mut Pcg64Mcg) -> (f64, f64);

const NOISES: [(&str, Noise); 6] = [
    ("normal", |random| (0.3 * normal(random)).exp()),
    ("heavy tails", |random| (0.1 * (PI * random.r#gen::<f64>()).tan()).clamp(-20.0, 20.0).exp()),
    ("collapses", |random| (0.1 * normal(random)).exp() / either(random, 0.05, 30.0, 1.0)),
    ("two values", |random| either(random, 0.5, 2.0, 1.0)),
    ("mostly ties", |random| either(random, 0.05, 2.0, 1.0)),
    ("failures", |random| (0.3 * normal(random)).exp() * either(random, 0.05, 0.0, 1.0)),
];

fn either(random: &mut Pcg64Mcg, chance: f64, rare: f64, usual: f64) -> f64 {
    if random.gen_bool(chance) { rare } else { usual }
}

/// By the Box-Muller transform.
fn normal(random: &mut Pcg64Mcg) -> f64 {
    (-2.0 * (1.0 - random.r#gen::<f64>()).ln()).sqrt() * (2.0 * PI * random.r#gen::<f64>()).cos()
}

/// Small gains that a loss in one case of twenty cancels exactly.
fn skewed(random: &mut Pcg64Mcg) -> (f64, f64) {
    (1.0, either(random, 0.05, -0.95, 0.05).exp())
}

fn fixed(baseline: &Run, candidate: &Run) -> (Conclusion, usize) {
    let (filter, bests) = Default::default();
    let comparison = Comparison::new(baseline, candidate, &filter, &bests).unwrap();
    (comparison.verdict, comparison.pairs)
}

/// The first verdict, as `--stop-early` would take it, and the seeds that it took.
fn stopping(baseline: &Run, candidate: &Run) -> (Conclusion, usize) {
    let order: Vec<u64> = candidate.results.iter().map(|result| result.seed).collect();
    let mut live = LiveComparison::new(baseline, &order);
    let settled = candidate.results.iter().find_map(|result| {
        live.push(result);
        live.settled()
    });
    settled.map_or((Conclusion::Unclear, order.len()), |settled| (settled.verdict, settled.seeds))
}

/// Percentages of trials, and the mean number of seeds.
#[derive(Debug, Default)]
struct Rates {
    better: f64,
    worse: f64,
    seeds: f64,
}

impl Rates {
    fn of(trials: u32, mut trial: impl FnMut(&mut Pcg64Mcg) -> (Conclusion, usize)) -> Self {
        let (mut random, mut rates) = (Pcg64Mcg::seed_from_u64(1), Self::default());
        for (verdict, seeds) in (0..trials).map(|_| trial(&mut random)) {
            rates.better += f64::from(verdict == Conclusion::Better) * 100.0 / f64::from(trials);
            rates.worse += f64::from(verdict == Conclusion::Worse) * 100.0 / f64::from(trials);
            rates.seeds += seeds as f64 / f64::from(trials);
        }
        rates
    }

    fn simulated(
        trials: u32,
        seeds: usize,
        test: fn(&Run, &Run) -> (Conclusion, usize),
        draw: Draw,
    ) -> Self {
        Self::of(trials, |random| {
            let (before, after): (Vec<f64>, Vec<f64>) = (0..seeds).map(|_| draw(random)).unzip();
            test(&run_of(before), &run_of(after))
        })
    }

    fn alarms(&self) -> f64 {
        self.better + self.worse
    }
}

#[test]
fn two_runs_of_one_solver_are_seldom_called_different() {
    for (name, noise) in NOISES {
        let draw: Draw = &|random| (noise(random), noise(random));
        // 7.5% is 2.3 standard errors above 5%, in 400 trials.
        for (seeds, test) in [(10, fixed as fn(&_, &_) -> _), (30, fixed), (300, stopping)] {
            let rates = Rates::simulated(400, seeds, test, draw);
            assert!(rates.alarms() <= 7.5, "{name}, {seeds} seeds: {rates:?}");
        }
    }
}

#[test]
fn rare_losses_that_cancel_small_gains_seldom_stop_a_run() {
    let rates = Rates::simulated(400, 300, stopping, &skewed);
    assert!(rates.alarms() <= 7.5, "{rates:?}");
}

#[test]
fn a_real_gain_is_found_and_saves_seeds() {
    let draw: Draw = &|random| (1.0, (0.1 + 0.3 * normal(random)).exp());
    assert!(Rates::simulated(50, 150, fixed, draw).better > 90.0);
    let rates = Rates::simulated(50, 1000, stopping, draw);
    assert!(rates.better > 99.0 && rates.seeds < 150.0, "{rates:?}");
}

#[test]
#[ignore = "prints a table"]
fn table_of_false_alarms() {
    let row = |name: &str, draw: Draw| {
        let sizes = [5, 10, 30, 100].map(|seeds| Rates::simulated(4000, seeds, fixed, draw));
        let rates = sizes.into_iter().chain([Rates::simulated(4000, 3000, stopping, draw)]);
        let cells: String = rates.map(|rates| format!(" {:.1}% |", rates.alarms())).collect();
        println!("| {name} |{cells}");
    };
    for (name, noise) in NOISES {
        row(name, &|random| (noise(random), noise(random)));
    }
    row("skewed", &skewed);
}

#[test]
#[ignore = "prints a table"]
fn table_of_seeds_saved() {
    for gain in [0.01_f64, 0.02, 0.05, 0.1, 0.5] {
        let draw: Draw = &|random| (1.0, (1.0 + gain) * (0.3 * normal(random)).exp());
        println!("{gain}: {:.1?}", Rates::simulated(1000, 3000, stopping, draw));
    }
}

/// Replays each two of the files in `$SCORES`, in random orders. Swapping each seed's two scores at
/// random leaves the real tails and ties, and no true difference.
#[test]
#[ignore = "prints a table"]
fn table_of_real_scores() {
    let Some(folder) = std::env::var_os("SCORES").map(Into::into).or_else(|| real_data("peers"))
    else {
        return;
    };
    let read = |entry: std::fs::DirEntry| scores::read(&entry.path(), Objective::Max).unwrap();
    let mut runs: Vec<Run> = folder.read_dir().unwrap().flatten().map(read).collect();
    runs.sort_by(|a, b| a.label.cmp(&b.label));
    for (place, baseline) in runs.iter().enumerate() {
        for candidate in &runs[place + 1..] {
            let paired = |one: &treant_tester::model::CaseResult| {
                Some([one.score.value(), candidate.get(one.seed)?.score.value()])
            };
            let mut pairs: Vec<[f64; 2]> = baseline.results.iter().filter_map(paired).collect();
            let mut replay = |swap_chance| {
                Rates::of(1000, |random| {
                    pairs.shuffle(random);
                    let mut sides = [Run::default(), Run::default()];
                    for (seed, pair) in (0..).zip(&pairs) {
                        let first = usize::from(random.gen_bool(swap_chance));
                        sides[first].results.push(case(seed, pair[0]));
                        sides[1 - first].results.push(case(seed, pair[1]));
                    }
                    stopping(&sides[0], &sides[1])
                })
            };
            let (real, swapped) = (replay(0.0), replay(0.5).alarms());
            let (names, whole) = ([&baseline.label, &candidate.label], fixed(baseline, candidate));
            println!("{names:?}: {whole:?}; {real:.1?}; false alarms {swapped:.1}%");
        }
    }
}

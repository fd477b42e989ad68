//! Noisy stand-ins for a solver, whose true loss is known. The best setting of each loses 0.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sha2::{Digest, Sha256};
use treant_harness::config::tune::{Parameter, Setting, Space};

/// The seeds that a study may use.
pub const SEEDS: usize = 50;

pub struct Problem {
    pub name: &'static str,
    /// The first parameters, as in `tester.toml`. The rest are reals from 0 to 1.
    declared: &'static [&'static str],
    pub dimensions: usize,
    /// The standard deviation of one run's log score.
    pub noise: f64,
    /// In log score. It takes each range scaled to 0..1, and each choice as its index.
    loss: fn(&[f64]) -> f64,
}

pub const PROBLEMS: [Problem; 8] = [
    Problem {
        name: "cooling",
        declared: &["real = [1, 10000]\nlog = true", "real = [0.01, 100]\nlog = true"],
        dimensions: 2,
        noise: 0.03,
        loss: cooling,
    },
    Problem { name: "hartmann-3", declared: &[], dimensions: 3, noise: 0.03, loss: hartmann_3 },
    Problem { name: "rosenbrock", declared: &[], dimensions: 4, noise: 0.02, loss: rosenbrock },
    Problem {
        name: "modes",
        declared: &["choice = ['a', 'b', 'c']", "int = [1, 200]\nlog = true"],
        dimensions: 5,
        noise: 0.04,
        loss: modes,
    },
    Problem { name: "hartmann-6", declared: &[], dimensions: 6, noise: 0.02, loss: hartmann_6 },
    Problem { name: "separate", declared: &[], dimensions: 8, noise: 0.05, loss: separate },
    Problem { name: "weights", declared: &[], dimensions: 10, noise: 0.02, loss: weights },
    Problem {
        name: "cliff",
        declared: &["int = [1, 8]"],
        dimensions: 4,
        noise: 0.005,
        loss: cliff,
    },
];

/// One repeat of a problem. Each has its own cases and noise, and moves the best setting a little.
pub struct Instance {
    pub problem: &'static Problem,
    pub space: Space,
    pub repeat: u64,
    shift: Vec<f64>,
}

impl Instance {
    pub fn new(problem: &'static Problem, repeat: u64) -> Self {
        let mut rng = stream(&format!("{} {repeat}", problem.name));
        let mut space = Space::new();
        let mut shift = Vec::new();
        for axis in 0..problem.dimensions {
            let declared = problem.declared.get(axis).unwrap_or(&"real = [0, 1]");
            space.insert(format!("P{axis}"), toml::from_str(declared).expect("a valid parameter"));
            shift.push(if declared.starts_with("real") { rng.gen_range(-0.1..0.1) } else { 0.0 });
        }
        Self { problem, space, repeat, shift }
    }

    /// What the setting loses on average over all possible cases.
    pub fn true_loss(&self, setting: &Setting) -> f64 {
        (self.problem.loss)(&self.point(setting))
    }

    /// One run's log score, less that of the case's size. Each case also leans its own way along
    /// every range, by amounts that cancel over all cases, so that few seeds mislead.
    pub fn run(&self, setting: &Setting, seed: usize) -> f64 {
        let point = self.point(setting);
        let mut case = stream(&format!("{} {} {seed}", self.problem.name, self.repeat));
        let lean: f64 = point.iter().map(|at| (at - 0.5) * normal(&mut case)).sum();
        let mut luck = stream(&format!("{} {seed} {setting:?}", self.repeat));
        // One run in twenty is three times as wild.
        let wildness = if luck.gen_bool(0.05) { 3.0 } else { 1.0 };
        let noise = wildness * normal(&mut luck) / 1.4f64.sqrt();
        self.problem.noise * (noise + 0.5 * lean) - (self.problem.loss)(&point)
    }

    /// With no setting, the defaults: a quarter of the way along each range, and the first choice.
    fn point(&self, setting: &Setting) -> Vec<f64> {
        let mut point = Vec::new();
        for ((name, parameter), shift) in self.space.iter().zip(&self.shift) {
            let position = setting.get(name).and_then(|value| parameter.position_of(value));
            let (start, end) = parameter.span();
            point.push(match parameter {
                Parameter::Choice(_) => position.unwrap_or(0.0),
                _ => position.map_or(0.25, |at| (at - start) / (end - start)) + shift,
            });
        }
        point
    }
}

fn stream(key: &str) -> Pcg64 {
    Pcg64::from_seed(Sha256::digest(key).into())
}

fn normal(rng: &mut Pcg64) -> f64 {
    (-2.0 * (1.0 - rng.r#gen::<f64>()).ln()).sqrt() * (TAU * rng.r#gen::<f64>()).cos()
}

/// Least at 0, gentle below and steep above, as most parameters of a search are.
fn lopsided(miss: f64) -> f64 {
    miss.exp() - 1.0 - miss
}

/// Two temperatures: their mean matters most, and their ratio less.
fn cooling(x: &[f64]) -> f64 {
    let (start, end) = (x[0] - 0.62, x[1] - 0.35);
    (0.04 * lopsided(4.0 * (start + end)) + 0.08 * (start - end).powi(2)).ln_1p()
}

/// Rosenbrock's curved valley on -2..2, on a log scale.
fn rosenbrock(x: &[f64]) -> f64 {
    let z: Vec<f64> = x.iter().map(|at| 4.0 * at - 2.0).collect();
    let link = |z: &[f64]| 100.0 * (z[1] - z[0] * z[0]).powi(2) + (1.0 - z[0]).powi(2);
    0.05 * (z.windows(2).map(link).sum::<f64>() / 20.0).ln_1p()
}

/// A mode, a beam width and three weights, whose best values depend on the mode.
fn modes(x: &[f64]) -> f64 {
    let (floor, width, weight) =
        [(0.02, 0.4, 0.3), (0.0, 0.6, 0.7), (0.01, 0.7, 0.5)][x[0] as usize];
    // 0.6 of the way along is a width of 18.
    let width = x[1] - width + 0.6 - 36f64.ln() / 401f64.ln();
    floor
        + 0.03 * lopsided(4.0 * width)
        + 0.2 * (x[2] - weight).powi(2)
        + 0.3 * (x[3] - x[2] + weight - 0.4).powi(2)
        + 0.05 * (x[4] - 0.8).powi(2)
}

/// Eight parameters that do not interact, each half as important as the last but one.
fn separate(x: &[f64]) -> f64 {
    let best = [0.7, 0.3, 0.55, 0.8, 0.2, 0.45, 0.65, 0.35];
    let term =
        |axis: usize| 0.06 * 0.707f64.powi(axis as i32) * lopsided(3.0 * (x[axis] - best[axis]));
    (0..8).map(term).sum()
}

/// Seven weights of which mostly the differences matter, and three that do nothing.
fn weights(x: &[f64]) -> f64 {
    let best = [0.3, 0.7, 0.6, 0.2, 0.8, 0.4, 0.65];
    let miss: Vec<f64> = x.iter().zip(best).map(|(at, best)| at - best).collect();
    let differences: f64 = miss.windows(2).map(|pair| (pair[0] - pair[1]).powi(2)).sum();
    0.08 * differences + 0.01 * miss.iter().map(|miss| miss * miss).sum::<f64>()
}

/// A count that is the better the higher it is, until its top value loses a quarter of the score.
/// All else makes fractions of a percent.
fn cliff(x: &[f64]) -> f64 {
    let count = (8.0 * x[0]).ceil();
    let own = if count == 8.0 { -0.75f64.ln() } else { 0.0007 * (7.0 - count) };
    own + 0.02 * (x[1] - 0.6).powi(2)
        + 0.015 * (x[2] + x[3] - 0.9).powi(2)
        + 0.005 * (x[3] - 0.3).powi(2)
}

/// Hartmann's four wells, as a share of the deepest point's depth.
fn wells<const N: usize>(x: &[f64], steep: [[f64; N]; 4], at: [[f64; N]; 4], deepest: f64) -> f64 {
    let mut depth = 0.0;
    for (well, size) in [1.0, 1.2, 3.0, 3.2].into_iter().enumerate() {
        let distance: f64 = (0..N).map(|i| steep[well][i] * (x[i] - at[well][i]).powi(2)).sum();
        depth += size * (-distance).exp();
    }
    1.0 - depth / deepest
}

fn hartmann_3(x: &[f64]) -> f64 {
    let steep = [[3.0, 10.0, 30.0], [0.1, 10.0, 35.0], [3.0, 10.0, 30.0], [0.1, 10.0, 35.0]];
    let at = [
        [0.3689, 0.1170, 0.2673],
        [0.4699, 0.4387, 0.7470],
        [0.1091, 0.8732, 0.5547],
        [0.0381, 0.5743, 0.8828],
    ];
    0.1 * wells(x, steep, at, 3.86278)
}

fn hartmann_6(x: &[f64]) -> f64 {
    let steep = [
        [10.0, 3.0, 17.0, 3.5, 1.7, 8.0],
        [0.05, 10.0, 17.0, 0.1, 8.0, 14.0],
        [3.0, 3.5, 1.7, 10.0, 17.0, 8.0],
        [17.0, 8.0, 0.05, 10.0, 0.1, 14.0],
    ];
    let at = [
        [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
        [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
        [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
        [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
    ];
    0.15 * wells(x, steep, at, 3.32237)
}

//! A Gaussian process, from the `friedrich` crate, that estimates the gain of any setting.
//!
//! It works in *heights*: gains scaled to a standard deviation of 1, with the poor ones squeezed
//! together so that a disaster does not hide the small differences near the top.

use std::cmp::Reverse;

use friedrich::gaussian_process::GaussianProcess;
use friedrich::prior::ConstantPrior;
use nalgebra::DMatrix;
use treant_harness::config::tune::Setting;

use super::Trial;
use super::cube::Cube;
use super::effects::Effects;
use super::kernel::Kernel;

/// A fit takes time as the cube of its trials, so only those with the most seeds are used.
const MAX_TRIALS: usize = 400;
/// Each step moves the kernel's numbers by a tenth at most. Few steps keep them from chasing noise.
const FIT_STEPS: usize = 12;
/// The height expected where nothing has been tried.
const UNTRIED: f64 = -1.0;

pub struct Model<'a> {
    pub cube: Cube<'a>,
    process: GaussianProcess<Kernel, ConstantPrior>,
    warp: Warp,
    /// The variance of one run's height.
    pub noise: f64,
    /// The standard error of the defaults' level, which every gain is measured from.
    defaults_error: f64,
}

/// What the model believes of a height, or of a difference of heights.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub mean: f64,
    pub error: f64,
}

impl Belief {
    /// The value `errors` standard errors above the mean.
    pub fn plus(self, errors: f64) -> f64 {
        self.mean + errors * self.error
    }
}

/// A trial as the model sees it.
struct Sample<'a> {
    setting: &'a Setting,
    gain: f64,
    seeds: usize,
}

impl<'a> Model<'a> {
    /// The defaults come first in `trials`. A `kernel` from an earlier model saves fitting one.
    /// `None` if no setting has a result.
    pub fn fit(cube: Cube<'a>, trials: &[Trial], kernel: Option<Kernel>) -> Option<Self> {
        let is_sound = |trial: &&Trial| !trial.has_failed && !trial.merits.is_empty();
        let sound: Vec<&Trial> = trials.iter().filter(is_sound).collect();
        let last = sound.len().checked_sub(1)? as f64;
        let Effects { gains, noise, shared_error: defaults_error } = Effects::of(&sound);
        let mut sorted = gains.clone();
        sorted.sort_by(f64::total_cmp);
        let quantile = |share: f64| sorted[(last * share).round() as usize];
        let width = (2.0 * (quantile(0.9) - quantile(0.5)) + noise.sqrt()).max(1e-9);
        let mut warp = Warp { knee: quantile(0.5), width, centre: 0.0, unit: 1.0 };

        let mut samples = Vec::new();
        for (trial, &gain) in sound.iter().zip(&gains) {
            samples.push(Sample { setting: &trial.setting, gain, seeds: trial.merits.len() });
        }
        for trial in trials.iter().filter(|trial| trial.has_failed) {
            // Poor enough to steer the search away. The best setting often lies at such an edge.
            let gain = quantile(0.25) - width;
            samples.push(Sample { setting: &trial.setting, gain, seeds: 4 });
        }
        samples.retain(|sample| cube.holds(sample.setting));
        samples.reverse();
        samples.sort_by_key(|sample| Reverse(sample.seeds));
        samples.truncate(MAX_TRIALS);
        if samples.is_empty() {
            return None;
        }

        let variance = |sample: &Sample| noise / sample.seeds as f64;
        let mean = |term: &dyn Fn(&Sample) -> f64| {
            samples.iter().map(term).sum::<f64>() / samples.len() as f64
        };
        let centre = mean(&|sample| warp.height(sample.gain));
        let scatter = mean(&|sample| (warp.height(sample.gain) - centre).powi(2));
        let least = mean(&|sample| variance(sample) * warp.slope(sample.gain).powi(2));
        warp = Warp { centre, unit: scatter.max(least).sqrt().max(1e-3 * width), ..warp };

        let (mut rows, mut heights) = (Vec::new(), Vec::new());
        for sample in &samples {
            let height = warp.height(sample.gain);
            let mut row = cube.point(sample.setting);
            row.push(variance(sample).sqrt() * warp.slope(sample.gain));
            row.push((warp.height(quantile(0.75)) - height).max(0.0));
            rows.push(row);
            heights.push(height);
        }
        let is_fitted = kernel.is_some();
        let builder = GaussianProcess::builder(rows, heights)
            .set_prior(ConstantPrior::new(UNTRIED))
            .set_kernel(kernel.unwrap_or_else(|| Kernel::new(cube.choices(), samples.len())))
            .set_noise(0.0)
            .set_cholesky_epsilon(Some(1e-6))
            .set_fit_parameters(FIT_STEPS, 0.01);
        let process = if is_fitted { builder } else { builder.fit_kernel() }.train();
        Some(Self { cube, process, warp, noise: noise / warp.unit.powi(2), defaults_error })
    }

    pub fn kernel(&self) -> Kernel {
        self.process.kernel.clone()
    }

    /// The gain over the defaults that a height stands for.
    pub fn gain(&self, height: f64) -> f64 {
        self.warp.gain(height)
    }

    /// The 95% interval of the gain that a belief stands for.
    pub fn gain_interval(&self, belief: Belief) -> [f64; 2] {
        let middle = self.gain(belief.mean);
        [-1.96, 1.96].map(|errors: f64| {
            let own = self.gain(belief.plus(errors)) - middle;
            middle + errors.signum() * own.hypot(errors * self.defaults_error)
        })
    }

    pub fn heights(&self, settings: &[&Setting]) -> Vec<f64> {
        self.process.predict(&self.rows(settings))
    }

    pub fn beliefs(&self, settings: &[&Setting]) -> Vec<Belief> {
        if settings.is_empty() {
            return Vec::new();
        }
        let (means, variances) = self.process.predict_mean_variance(&self.rows(settings));
        let belief =
            |(mean, variance): (f64, f64)| Belief { mean, error: variance.max(0.0).sqrt() };
        means.into_iter().zip(variances).map(belief).collect()
    }

    pub fn covariance(&self, settings: &[&Setting]) -> DMatrix<f64> {
        self.process.predict_covariance(&self.rows(settings))
    }

    /// How much higher `setting` is than the mean of `others`.
    pub fn lead(&self, setting: &Setting, others: &[&Setting]) -> Belief {
        let settings = [&[setting], others].concat();
        let weight = |place: usize| if place == 0 { 1.0 } else { -1.0 / others.len() as f64 };
        let weights = DMatrix::from_fn(settings.len(), 1, |place, _| weight(place));
        let variance = weights.dot(&(self.covariance(&settings) * &weights));
        let mean = self.heights(&settings).iter().zip(&weights).map(|(at, by)| at * by).sum();
        Belief { mean, error: variance.max(0.0).sqrt() }
    }

    /// The places of the trials that can still win, from the highest down.
    pub fn ranking(&self, trials: &[Trial]) -> Vec<(usize, Belief)> {
        let can_win = |&place: &usize| {
            let trial = &trials[place];
            !trial.has_failed && !trial.merits.is_empty() && self.cube.holds(&trial.setting)
        };
        let places: Vec<usize> = (0..trials.len()).filter(can_win).collect();
        let settings: Vec<&Setting> = places.iter().map(|&place| &trials[place].setting).collect();
        let mut ranking = Vec::from_iter(places.into_iter().zip(self.beliefs(&settings)));
        ranking.sort_by(|(_, one), (_, other)| other.mean.total_cmp(&one.mean));
        ranking
    }

    fn rows(&self, settings: &[&Setting]) -> Vec<Vec<f64>> {
        settings.iter().map(|setting| [self.cube.point(setting), vec![0.0; 2]].concat()).collect()
    }
}

/// From gains to heights: straight above the knee, and logarithmic below it.
#[derive(Clone, Copy)]
struct Warp {
    knee: f64,
    width: f64,
    centre: f64,
    unit: f64,
}

impl Warp {
    fn depth(self, gain: f64) -> f64 {
        (self.knee - gain).max(0.0) / self.width
    }

    fn height(self, gain: f64) -> f64 {
        (gain.max(self.knee) - self.width * self.depth(gain).ln_1p() - self.centre) / self.unit
    }

    fn slope(self, gain: f64) -> f64 {
        1.0 / (1.0 + self.depth(gain)) / self.unit
    }

    fn gain(self, height: f64) -> f64 {
        let squeezed = self.centre + height * self.unit;
        squeezed.max(self.knee) - self.width * self.depth(squeezed).min(500.0).exp_m1()
    }
}

//! Choosing the next trial, by the `tpe` crate's Tree-structured Parzen Estimator.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use tpe::TpeOptimizer;
use tpe_pcg::Pcg64;
use tpe_pcg::rand_core::{Rng, SeedableRng};

use crate::config::tune::{Parameter, Space};

/// Trials drawn at random before the estimator has anything to go on.
const RANDOM_TRIALS: usize = 8;
/// The share of trials that the estimator takes for good. Its default of 0.1 chases noise.
const GOOD_SHARE: f64 = 0.25;
/// Draws before a setting that has been tried is given up on.
const ATTEMPTS: usize = 1000;

/// A value for each parameter.
pub type Setting = BTreeMap<String, String>;

/// A setting that is not among `tried`, or `None` if the space is used up. Each tried one comes with
/// its gain, where more is better. The same history always gives the same proposal.
pub fn propose(space: &Space, tried: &[(&Setting, f64)]) -> Result<Option<Setting>> {
    let mut rng = Pcg64::seed_from_u64(tried.len() as u64);
    let mut optimisers = space
        .iter()
        .map(|(name, parameter)| informed(name, parameter, tried))
        .collect::<Result<Vec<_>>>()?;
    for attempt in 0..ATTEMPTS {
        let mut setting = Setting::new();
        for ((name, parameter), optimiser) in space.iter().zip(&mut optimisers) {
            // In a small space the estimator keeps naming its favourite, so chance takes over.
            let position = if tried.len() < RANDOM_TRIALS || attempt >= RANDOM_TRIALS {
                let (start, end) = parameter.span();
                start + (end - start) * f64::from(rng.next_u32()) / 2f64.powi(32)
            } else {
                optimiser.ask(&mut rng)?
            };
            setting.insert(name.clone(), parameter.value_at(position));
        }
        if tried.iter().all(|&(earlier, _)| *earlier != setting) {
            return Ok(Some(setting));
        }
    }
    Ok(None)
}

fn informed(name: &str, parameter: &Parameter, tried: &[(&Setting, f64)]) -> Result<TpeOptimizer> {
    let estimator = match parameter {
        Parameter::Choice(_) => tpe::histogram_estimator(),
        Parameter::Range { .. } => tpe::parzen_estimator(),
    };
    let (start, end) = parameter.span();
    let mut optimiser = tpe::TpeOptimizerBuilder::new()
        .gamma(GOOD_SHARE)
        .build(estimator, tpe::range(start, end)?)?;
    for (setting, gain) in tried {
        let position = setting.get(name).and_then(|value| parameter.position_of(value));
        optimiser.tell(
            position.with_context(|| format!("a stored trial has no valid {name}"))?,
            -gain,
        )?;
    }
    Ok(optimiser)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(space: &str, trials: usize, gain: impl Fn(&Setting) -> f64) -> Vec<Setting> {
        let (space, mut settings) = (toml::from_str(space).unwrap(), Vec::new());
        for _ in 0..trials {
            let tried: Vec<_> = settings.iter().map(|setting| (setting, gain(setting))).collect();
            let next = propose(&space, &tried).unwrap();
            settings.extend(next);
        }
        settings
    }

    #[test]
    fn later_trials_gather_round_the_best_value() {
        let miss = |setting: &Setting| (setting["X"].parse::<f64>().unwrap() - 70.0).abs();
        let settings = search("X.real = [0, 100]", 60, |setting| -miss(setting));
        // A fifth of random draws would be this near.
        assert!(settings[30..].iter().filter(|setting| miss(setting) < 10.0).count() > 18);
    }

    #[test]
    fn a_small_space_is_tried_once_through() {
        assert_eq!(search("X.int = [1, 5]\nY.choice = ['a', 'b', 'c']", 30, |_| 0.0).len(), 15);
    }
}

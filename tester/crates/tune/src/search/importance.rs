//! Which parameters mattered: what the model expects to lose if one of them is left to chance.

use std::collections::BTreeSet;

use treant_harness::config::tune::{Parameter, Setting};

use super::model::Model;

/// Values tried along a range.
const STEPS: usize = 9;
/// A cliff may take up very little of a range.
const CLIFF_STEPS: usize = 1000;
/// A loss counts once it is this many standard errors. The best setting was picked for its height,
/// so even noise seems to lose a little.
const CLEAR: f64 = 3.0;

/// The mean gain over the values of `name`, with the others as in `best`. `None` unless that is
/// clearly below `best`'s own.
pub(super) fn gain_by_chance(model: &Model<'_>, best: &Setting, name: &str) -> Option<f64> {
    let parameter = &model.cube.0[name];
    let spread = |steps: usize| {
        let steps = if let Parameter::Choice(values) = parameter { values.len() } else { steps };
        (0..steps).map(move |step| {
            let mut other = best.clone();
            other.insert(name.into(), parameter.value_along((step as f64 + 0.5) / steps as f64));
            other
        })
    };
    let others = BTreeSet::from_iter(spread(STEPS).filter(|other| model.is_safe(other)));
    let others = if others.is_empty() { vec![best] } else { Vec::from_iter(&others) };
    let gains = model.heights(&others).into_iter().map(|height| model.gain(height));
    let on_safe_ground = gains.sum::<f64>() / others.len() as f64;
    let falls = Vec::from_iter(spread(CLIFF_STEPS).map(|other| model.fall(&other)));
    if falls.iter().any(Option::is_some) && model.is_safe(best) {
        let total: f64 = falls.iter().map(|fall| fall.unwrap_or(on_safe_ground)).sum();
        return Some(total / falls.len() as f64);
    }
    (model.lead(best, &others).plus(-CLEAR) > 0.0).then_some(on_safe_ground)
}

//! Which parameters mattered: what the model expects to lose if one of them is left to chance.

use std::collections::BTreeSet;

use treant_harness::config::tune::{Parameter, Setting};

use super::model::Model;

/// Values tried along a range.
const STEPS: usize = 9;
/// A loss counts once it is this many standard errors. The best setting was picked for its height,
/// so even noise seems to lose a little.
const CLEAR: f64 = 3.0;

/// The mean gain over the values of `name`, with the others as in `best`. `None` unless that is
/// clearly below `best`'s own.
pub(super) fn gain_by_chance(model: &Model<'_>, best: &Setting, name: &str) -> Option<f64> {
    let parameter = &model.cube.0[name];
    let steps = if let Parameter::Choice(values) = parameter { values.len() } else { STEPS };
    let mut others = BTreeSet::new();
    for step in 0..steps {
        let mut other = best.clone();
        other.insert(name.into(), parameter.value_along((step as f64 + 0.5) / steps as f64));
        others.insert(other);
    }
    let others: Vec<&Setting> = others.iter().collect();
    let gains = model.heights(&others).into_iter().map(|height| model.gain(height));
    let is_clear = model.lead(best, &others).plus(-CLEAR) > 0.0;
    is_clear.then(|| gains.sum::<f64>() / others.len() as f64)
}

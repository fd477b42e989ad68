//! The space as the model sees it: each range from 0 to 1, and each choice as its index.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use treant_harness::config::tune::{Parameter, Setting, Space};

/// A setting's coordinates, in the order of the parameters' names.
pub type Point = Vec<f64>;

#[derive(Clone, Copy)]
pub struct Cube<'a>(pub &'a Space);

impl Cube<'_> {
    pub fn choices(self) -> Vec<bool> {
        self.0.values().map(|parameter| matches!(parameter, Parameter::Choice(_))).collect()
    }

    /// Whether the setting gives every parameter a value that it may take.
    pub fn holds(self, setting: &Setting) -> bool {
        let value = |name| setting.get(name).map(String::as_str);
        self.0.iter().all(|(name, parameter)| value(name).is_some_and(|at| parameter.allows(at)))
    }

    pub fn point(self, setting: &Setting) -> Point {
        let coordinate = |(name, parameter): (&String, &Parameter)| {
            let (start, end) = parameter.span();
            let position = setting.get(name).and_then(|value| parameter.position_of(value));
            let position = position.unwrap_or(start);
            match parameter {
                Parameter::Choice(_) => position,
                Parameter::Range { .. } => (position - start) / (end - start),
            }
        };
        self.0.iter().map(coordinate).collect()
    }

    /// The setting that lies `shares` of the way along each parameter.
    fn at(self, shares: impl IntoIterator<Item = f64>) -> Setting {
        let value = |((name, parameter), share): ((&String, &Parameter), f64)| {
            (name.clone(), parameter.value_along(share))
        };
        self.0.iter().zip(shares).map(value).collect()
    }

    pub fn random(self, rng: &mut Pcg64) -> Setting {
        self.at(std::iter::repeat_with(|| rng.r#gen()))
    }

    /// A Latin hypercube: each parameter's range is covered evenly.
    pub fn spread(self, count: usize, rng: &mut Pcg64) -> Vec<Setting> {
        let mut columns = vec![Vec::from_iter(0..count); self.0.len()];
        for column in &mut columns {
            column.shuffle(rng);
        }
        let mut settings = Vec::new();
        for row in 0..count {
            let share =
                |column: &Vec<usize>| (column[row] as f64 + rng.r#gen::<f64>()) / count as f64;
            settings.push(self.at(columns.iter().map(share)));
        }
        settings
    }

    /// A setting within `reach` of `point` along each range. A longer reach changes more choices.
    pub fn near(self, point: &[f64], reach: f64, rng: &mut Pcg64) -> Setting {
        let share = |(parameter, &at): (&Parameter, &f64)| match parameter {
            Parameter::Choice(_) if rng.gen_bool(reach.min(1.0)) => rng.r#gen(),
            Parameter::Choice(values) => (at + 0.5) / values.len() as f64,
            Parameter::Range { .. } => at + reach * (rng.r#gen::<f64>() - rng.r#gen::<f64>()),
        };
        self.at(self.0.values().zip(point).map(share))
    }
}

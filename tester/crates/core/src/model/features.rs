//! Named numbers that describe a case.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// In column order, with names in lower case. Clones share their names, so that the rows of a large
/// file hold little but numbers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "serde_json::Map<String, serde_json::Value>")]
pub struct Features {
    names: Option<Arc<Vec<String>>>,
    /// NaN where the case lacks one.
    values: SmallVec<[f64; 3]>,
}

impl Features {
    /// One value for each name, which is NaN if the case lacks it.
    pub fn new(names: &Arc<Vec<String>>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { names: Some(names.clone()), values: values.into_iter().collect() }
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|&(known, _)| known == name).map(|(_, value)| value)
    }

    /// Adds a feature, or replaces its value. NaN or an infinity removes it.
    pub fn set(&mut self, name: impl AsRef<str>, value: f64) {
        let value = if value.is_finite() { value } else { f64::NAN };
        let names = self.names.get_or_insert_default();
        match names.iter().position(|known| known == name.as_ref()) {
            Some(place) => self.values[place] = value,
            None if value.is_nan() => {}
            None => {
                Arc::make_mut(names).push(name.as_ref().into());
                self.values.push(value);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        let names = self.names.as_ref().map_or(&[][..], |names| names);
        let all = names.iter().zip(&self.values).map(|(name, &value)| (name.as_str(), value));
        all.filter(|(_, value)| !value.is_nan())
    }
}

impl PartialEq for Features {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Serialize for Features {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A binary format needs the length first.
        serializer.collect_map(Vec::from_iter(self.iter()))
    }
}

impl From<serde_json::Map<String, serde_json::Value>> for Features {
    fn from(map: serde_json::Map<String, serde_json::Value>) -> Self {
        let numbers = map.into_iter().filter_map(|(name, value)| Some((name, value.as_f64()?)));
        let (names, values) = numbers.unzip();
        Self { names: Some(Arc::new(names)), values }
    }
}

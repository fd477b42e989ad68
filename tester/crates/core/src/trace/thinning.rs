//! Keeping a series of any length in a fixed space.

use super::Point;

/// The first point and the two extremes come on top of these.
const MAX_POINTS: usize = 128;

/// A printed value.
#[derive(Clone, Copy)]
struct Entry {
    /// How many came before it.
    place: u64,
    micros: u64,
    value: f64,
}

/// Every value while there are few. After that, the last of each stretch of time; the stretches
/// double whenever there are too many.
pub struct Thinned {
    first: Entry,
    lowest: Entry,
    highest: Entry,
    kept: Vec<Entry>,
    /// A stretch is 2 to this power, in microseconds.
    shift: Option<u32>,
}

impl Thinned {
    pub fn new(seconds: f64, value: f64) -> Self {
        let first = Entry { place: 0, micros: micros(seconds), value };
        Self { first, lowest: first, highest: first, kept: vec![first], shift: None }
    }

    pub fn push(&mut self, seconds: f64, value: f64) {
        let last = self.last();
        // Threads may print out of order.
        let entry =
            Entry { place: last.place + 1, micros: micros(seconds).max(last.micros), value };
        if value < self.lowest.value {
            self.lowest = entry;
        } else if value > self.highest.value {
            self.highest = entry;
        }
        if self.shift.is_some_and(|shift| entry.micros >> shift == last.micros >> shift) {
            self.kept.pop();
        }
        self.kept.push(entry);
        while self.kept.len() > MAX_POINTS {
            let shift = *self.shift.insert(self.shift.map_or(0, |shift| shift + 1));
            let stretches = self.kept.chunk_by(|a, b| a.micros >> shift == b.micros >> shift);
            self.kept = stretches.map(|stretch| stretch[stretch.len() - 1]).collect();
        }
    }

    pub fn count(&self) -> u64 {
        self.last().place + 1
    }

    pub fn into_points(mut self) -> Vec<Point> {
        self.kept.extend([self.first, self.lowest, self.highest]);
        self.kept.sort_by_key(|entry| entry.place);
        self.kept.dedup_by_key(|entry| entry.place);
        self.kept.iter().map(|entry| [entry.micros as f64 / 1e6, entry.value]).collect()
    }

    fn last(&self) -> Entry {
        self.kept[self.kept.len() - 1]
    }
}

fn micros(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_keeps_its_ends_its_extremes_and_its_shape() {
        let value = |step: u32| match step {
            123_457 | 150_000 => 9.0,
            7 => -9.0,
            _ => f64::from(step).sin(),
        };
        let mut thinned = Thinned::new(0.0, value(0));
        (1..200_000).for_each(|step| thinned.push(f64::from(step) / 1e5, value(step)));
        assert_eq!(thinned.count(), 200_000);
        let points = thinned.into_points();
        assert!((MAX_POINTS / 2..=MAX_POINTS + 3).contains(&points.len()));
        assert_eq!(points[..2], [[0.0, 0.0], [0.00007, -9.0]]);
        assert_eq!(points.iter().find(|point| point[1] == 9.0), Some(&[1.23457, 9.0]));
        assert_eq!(points.last(), Some(&[1.99999, value(199_999)]));
        assert!(points.windows(2).all(|pair| pair[1][0] - pair[0][0] < 2.0 / 60.0));
    }

    #[test]
    fn values_of_one_moment_are_bounded_too_and_time_never_goes_back() {
        let mut thinned = Thinned::new(1.0, 0.0);
        (1..1000).for_each(|step| thinned.push(0.5, f64::from(step)));
        assert_eq!(thinned.into_points(), [[1.0, 0.0], [1.0, 999.0]]);
    }
}

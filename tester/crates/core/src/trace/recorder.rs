//! Reading `[TRACE]` lines as they arrive.

use super::thinning::Thinned;
use super::{MAX_SERIES, Series, Trace, is_name};

/// A line `[TRACE] name = value`, which may end in `@ seconds`.
#[derive(Debug, PartialEq)]
pub struct Sample<'a> {
    name: &'a str,
    value: f64,
    seconds: Option<f64>,
}

impl<'a> Sample<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (mark, rest) = line.trim_ascii().split_at_checked(7)?;
        let rest = mark.eq_ignore_ascii_case(b"[TRACE]").then_some(rest)?;
        let (name, rest) = std::str::from_utf8(rest).ok()?.split_once('=')?;
        let (value, seconds) = match rest.split_once('@') {
            Some((value, time)) => {
                let seconds = time.trim().parse().ok().filter(|it| (0.0..1e12).contains(it))?;
                (value, Some(seconds))
            }
            None => (rest, None),
        };
        let name = Some(name.trim()).filter(|name| is_name(name))?;
        Some(Self { name, value: value.trim().parse().ok()?, seconds })
    }
}

/// The series of a solver that is running.
#[derive(Default)]
pub struct Recorder {
    series: Vec<Recording>,
    lines_left_out: u64,
    /// The latest arrival.
    now: f64,
}

struct Recording {
    name: String,
    values: Thinned,
    arrivals: Arrivals,
}

impl Recorder {
    /// `now` is the time of arrival on the solver's clock, in seconds.
    pub fn push(&mut self, Sample { name, value, seconds }: Sample<'_>, now: f64) {
        self.now = self.now.max(now);
        if !value.is_finite() {
            return;
        }
        let time = seconds.unwrap_or(self.now);
        let known = self.series.iter().position(|series| series.name.eq_ignore_ascii_case(name));
        match known {
            Some(place) => self.series[place].values.push(time, value),
            None if self.series.len() < MAX_SERIES => self.series.push(Recording {
                name: name.to_ascii_lowercase(),
                values: Thinned::new(time, value),
                arrivals: Arrivals::default(),
            }),
            None => return self.lines_left_out += 1,
        }
        if seconds.is_none() {
            let place = known.unwrap_or(self.series.len() - 1);
            self.series[place].arrivals.push(time);
        }
    }

    /// `now` is when the solver ended. `None` if it printed no value.
    pub fn finish(self, now: f64) -> Option<Trace> {
        let end = (self.now.max(now) * 1e6).round() / 1e6;
        let series = Vec::from_iter(self.series.into_iter().map(|recording| {
            let count = recording.values.count();
            let is_buffered = recording.arrivals.were_held_back(count, end);
            let points = recording.values.into_points();
            Series { name: recording.name, count, is_buffered, points }
        }));
        let seconds = series.iter().map(|series| series.last()[0]).reduce(f64::max)?.max(end);
        Some(Trace { seconds, lines_left_out: self.lines_left_out, series })
    }
}

/// Notices a buffered stream. Its values come in bursts, each far shorter than the silence before
/// it, and the last at the exit.
#[derive(Default)]
struct Arrivals {
    last: f64,
    burst_start: f64,
    burst_count: u64,
    silence_before: f64,
    /// The values of earlier bursts, and the longest silence before one.
    in_bursts: u64,
    longest_silence: f64,
}

impl Arrivals {
    /// A busy machine may keep us from reading for this long, in seconds.
    const LATENCY: f64 = 0.05;
    const MIN_BURST: u64 = 4;

    fn push(&mut self, now: f64) {
        let silence = now - self.last;
        if silence > self.silence_before / 10.0 {
            self.end_burst();
            self.burst_start = now;
            self.silence_before = silence;
        }
        self.burst_count += 1;
        self.last = now;
    }

    fn end_burst(&mut self) {
        let count = std::mem::take(&mut self.burst_count);
        let length = self.last - self.burst_start;
        if count >= Self::MIN_BURST && self.silence_before > Self::LATENCY.max(10.0 * length) {
            self.in_bursts += count;
            self.longest_silence = self.longest_silence.max(self.silence_before);
        }
    }

    /// Whether the times of `count` values may be out by a tenth of the whole, which is `end`.
    fn were_held_back(mut self, count: u64, end: f64) -> bool {
        self.end_burst();
        let came_at_exit = end - self.last <= Self::LATENCY.max(end / 10.0);
        came_at_exit && 5 * self.in_bursts >= 4 * count && self.longest_silence >= end / 10.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_well_formed_lines_are_samples() {
        let read = |line: &'static str| Sample::parse(line.as_bytes());
        let sample = |name, value, seconds| Some(Sample { name, value, seconds });
        assert_eq!(read("[TRACE] swap rate = 1e-3\r\n"), sample("swap rate", 0.001, None));
        assert_eq!(read(" [trace]T=-2@0.5"), sample("T", -2.0, Some(0.5)));
        for line in ["[TRACE] = 1", "[TRACE] a = b", "[TRACE] a = 1 @ -1", "[TRACE] a = 1 @ nan"] {
            assert_eq!(read(line), None, "{line}");
        }
    }

    #[test]
    fn a_stream_is_buffered_only_if_its_values_wait_until_the_exit() {
        let is_buffered = |line: &str, arrival: &dyn Fn(f64) -> f64| {
            let mut recorder = Recorder::default();
            for step in 1..=1000 {
                let share = f64::from(step) / 1000.0;
                recorder.push(Sample::parse(line.as_bytes()).unwrap(), arrival(share));
            }
            recorder.finish(2.0).unwrap().series[0].is_buffered
        };
        let line = "[TRACE] a = 1";
        assert!(is_buffered(line, &|_| 2.0));
        assert!(is_buffered(line, &|share| 1.98 + share / 100.0));
        assert!(is_buffered(line, &|share| (share * 4.0).ceil() / 2.0));
        assert!(!is_buffered("[TRACE] a = 1 @ 0.5", &|_| 2.0));
        assert!(!is_buffered(line, &|share| 2.0 * share));
        // Small blocks; a slow start; a search that ends at once; a last polish.
        assert!(!is_buffered(line, &|share| (share * 25.0).ceil() / 12.5));
        assert!(!is_buffered(line, &|share| 1.0 + share));
        assert!(!is_buffered(line, &|share| 1.0 + share / 100.0));
        assert!(!is_buffered(line, &|share| if share < 0.99 { share } else { 2.0 }));
    }
}

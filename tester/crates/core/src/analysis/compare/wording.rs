//! The sentences that give a verdict: its size, its reason, and its state while a run goes on.

use std::fmt;

use super::{Change, Comparison, Conclusion, FailedSeed, Method, Overview, Withheld};
use crate::analysis::stats::MIN_DIFFERING;
use crate::model::{Doubt, Measure, Objective};
use crate::text::{count, figure, grouped, listed, percent};

/// Few would run more seeds than this, or than [`MAX_GROWTH`] times those that they have run.
const MANY_SEEDS: u64 = 5000;
/// A wider bound than this leaves room for a change that anyone would mind.
const SMALL: f64 = 0.1;
const MAX_GROWTH: u64 = 4;

impl Change {
    /// The gain: `+1.20%`, or `-`.
    pub fn estimate_text(&self) -> String {
        self.gain.map_or("-".into(), percent)
    }

    /// `-0.30% to +2.72%`, or `-`.
    pub fn interval_text(&self) -> String {
        let text = |[low, high]: [f64; 2]| format!("{} to {}", percent(low), percent(high));
        self.gain_interval.map_or("-".into(), text)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gain_interval {
            Some(_) => write!(f, "{} ({})", self.estimate_text(), self.interval_text()),
            None => f.write_str(&self.estimate_text()),
        }
    }
}

impl Comparison {
    /// What follows the verdict's word: `, with 10× the time limit`.
    pub fn qualified(&self) -> String {
        self.qualifiers.iter().map(|qualifier| format!(", {qualifier}")).collect()
    }

    /// Why the verdict is not what the interval alone says, or what would settle it.
    pub fn explanation(&self) -> Option<String> {
        let new = self.new_failures.len();
        let fixed = self.fixed_failures.len();
        let is_up = self.change.gain.is_some_and(|gain| gain > 0.0);
        let is_clear = self.change.is_clear();
        let differing = self.wins + self.losses;
        let reason = match self.verdict {
            _ if new > 0 || self.withheld.is_some() => None,
            Conclusion::Better if is_clear && is_up => None,
            Conclusion::Better if fixed > 0 => Some(count(fixed, "fixed failure")),
            Conclusion::Worse if is_clear && !is_up => None,
            Conclusion::Better | Conclusion::Worse => Some("by wins and losses".into()),
            _ if self.within_tolerance == Some(true) => self
                .tolerance
                .map(|tolerance| format!("any change is within {}", either_way(tolerance))),
            _ if is_clear && fixed > 0 && !is_up => {
                Some(format!("{} against lower results elsewhere", count(fixed, "fixed failure")))
            }
            _ if is_clear => Some("the cases that have no ratio point the other way".into()),
            _ if fixed > 0 && differing < MIN_DIFFERING => {
                Some(format!("only {}", count(fixed, "fixed failure")))
            }
            _ if differing + self.ties == 0 => Some("no case is accepted on both sides".into()),
            _ if differing == 0 => Some("every score is the same".into()),
            _ if differing < MIN_DIFFERING => {
                Some(format!("it takes at least {MIN_DIFFERING} scores that differ"))
            }
            _ => None,
        };
        let remedy = self.remedy();
        let see = |command| format!("{}: see `{command}`", count(new, "new failure"));
        let failures = self.reproduce.as_ref().map(see);
        let withheld = self.withheld.map(|withheld| match withheld {
            Withheld::PickedSeeds => "these seeds were picked by a run's own results, and stand for no others",
            Withheld::SameSolver => "both sides are the same solver, so any difference is chance or the machine",
            Withheld::Wandering => {
                "this solver's score follows the machine's speed, which wanders by more than this; \
                 `--interleave` settles it"
            }
            Withheld::Speed => {
                "the side that is ahead had more of the processor, which could explain it; `tester run \
                 --against` plays both side by side"
            }
        });
        let not_run = (self.not_run > 0)
            .then(|| format!("stopped early, with {} not run", count(self.not_run, "seed")));
        let reasons =
            [self.void_sides(), failures, withheld.map(String::from), reason, remedy, not_run];
        let reasons = Vec::from_iter(reasons.into_iter().flatten());
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// Which sides a short contest would give nothing.
    fn void_sides(&self) -> Option<String> {
        let sides = match [&self.baseline, &self.candidate].map(|side| side.failures > 0) {
            _ if !self.all_or_nothing => return None,
            [false, false] => return None,
            [true, false] => &self.baseline.name,
            [false, true] => &self.candidate.name,
            [true, true] => "both",
        };
        Some(format!("{sides} would score 0, as one failed case voids a submission"))
    }

    /// The seeds that would settle an open verdict, or if nobody would run so many, the most that
    /// the change can be.
    fn remedy(&self) -> Option<String> {
        let most = MANY_SEEDS.max(MAX_GROWTH * self.pairs as u64);
        if let Some(seeds) = self.seeds_to_settle.filter(|&seeds| seeds <= most) {
            let seeds = grouped(seeds);
            return Some(format!("about {seeds} seeds in all would settle a change of this size"));
        }
        let is_open = self.verdict == Conclusion::Unclear
            && !self.change.is_clear()
            && self.within_tolerance != Some(true)
            && self.withheld.is_none()
            && self.new_failures.is_empty();
        let reach = self.change.reach().filter(|&reach| is_open && reach > 0.0)?;
        // Up to two digits, so that the bound stays true.
        let unit = 10_f64.powf(reach.log10().floor() - 1.0);
        let bound = either_way((reach / unit).ceil() * unit);
        let has_others = !self.fixed_failures.is_empty() || !self.without_ratio.is_empty();
        let rest =
            if has_others && self.measure.is_ratio() { " on the seeds with a ratio" } else { "" };
        let finding = if reach < SMALL { "no difference" } else { "no clear difference" };
        Some(format!("{finding}{rest}, within {bound}"))
    }

    /// What a percentage is called. When minimising, its sign is not that of the score's change.
    pub fn change_word(&self) -> &'static str {
        if self.objective == Objective::Max { "change" } else { "gain" }
    }

    /// The gain and its interval, if they can be had.
    pub fn change_line(&self) -> Option<String> {
        let change = self.change.change?;
        let word = if self.objective == Objective::Max { "Change" } else { "Gain" };
        let mut line =
            format!("{word} in {}: {}", self.measure.noun(), self.change.estimate_text());
        if self.change.interval.is_some() {
            let kind = if self.method == Method::Sequential { " sequential" } else { "" };
            let widened = match self.extensions {
                0 => String::new(),
                times => format!(", allowing for {}", count(times, "extension")),
            };
            line += &format!(" (95%{kind} interval {}{widened})", self.change.interval_text());
        } else if change != 0.0 || self.wins + self.losses > 0 {
            line += " (too few seeds differ for an interval)";
        }
        if self.objective == Objective::Min && !self.measure.is_share() && change != 0.0 {
            let way = if change < 0.0 { "lower" } else { "higher" };
            line += &format!("; scores are {} {way}", &percent(change)[1..]);
        }
        Some(line)
    }

    /// How the tolerance came out, and how scores of 0 or below were taken.
    pub fn notes(&self) -> Vec<String> {
        let tolerance = self.tolerance.and_then(|tolerance| {
            let known = match self.within_tolerance? {
                // The verdict's explanation says so.
                true if self.verdict == Conclusion::Unclear => return None,
                true => "is",
                false => "is not known to be",
            };
            Some(format!("The change {known} within the tolerance of {}", either_way(tolerance)))
        });
        let left_out =
            listed("Left out of the mean for a score of 0 or below", &self.without_ratio);
        let negative =
            listed("Compared by size, as both scores are 0 or below", &self.both_negative);
        [tolerance, left_out, negative].into_iter().flatten().collect()
    }
}

/// `±2%`
fn either_way(fraction: f64) -> String {
    // Fewer digits hide the error of multiplying.
    format!("±{}%", (fraction * 100.0) as f32)
}

impl Overview {
    /// The headings of [`Overview::cells`]. Those that start with `>` are set to the right.
    pub fn headings(measure: Measure) -> Vec<String> {
        ["cases", "failures", "mean score", measure.heading()].map(|it| format!(">{it}")).into()
    }

    /// `measure` is its own, or the one of ratios.
    pub fn cells(&self, measure: Measure) -> Vec<String> {
        let headline = if measure.is_ratio() { self.ratio } else { self.figure };
        vec![
            grouped(self.cases),
            grouped(self.failures),
            self.mean_score.map_or("-".into(), |mean| grouped(figure(mean))),
            headline.map_or("-".into(), |headline| grouped(measure.format(headline))),
        ]
    }
}

/// What follows a figure, to say which way is good where that is not plain.
pub fn direction(objective: Objective) -> &'static str {
    if objective == Objective::Min { "; lower is better" } else { "" }
}

pub fn seeds_of(failures: &[FailedSeed]) -> Vec<u64> {
    failures.iter().map(|failure| failure.seed).collect()
}

/// What a reader should know before trusting a comparison, that is no condition of either run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ComparisonWarning {
    #[error(
        "the candidate is {verdict} by {}. Name the contest's measure with --measure, or with \
         `measure` under [problem] in tester.toml.",
        .gains.iter().map(describe_gain).collect::<Vec<_>>().join(", and by ")
    )]
    OtherMeasures { verdict: Conclusion, gains: Vec<(Measure, Option<f64>)> },
    #[error("{0}.")]
    Assumed(Doubt),
}

fn describe_gain(&(measure, gain): &(Measure, Option<f64>)) -> String {
    let among = if measure.needs_entrants() { " between these two runs" } else { "" };
    let gain = gain.map(|gain| format!(" ({})", percent(gain))).unwrap_or_default();
    format!("`{measure}`{among}{gain}")
}

//! Playing a run's cases, beside its baseline's if that plays too: the race of two.

use anyhow::Result;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::Conclusion;
use treant_core::analysis::progress::Monitor;
use treant_core::model::{Bests, CaseResult};

use super::live_test::LiveTest;
use super::record::{Recorder, Side};
use super::referee::Referee;
use super::ticker::Ticker;
use crate::engine::{Answers, Engine};
use crate::events::{Event, Events};
use crate::problem::CaseInfo;

/// The place of the candidate among the sides. A baseline that plays follows it.
const CANDIDATE: usize = 0;

pub fn play(
    recorder: &Recorder<'_>,
    engine: &mut dyn Engine,
    sides: &mut [Side<'_>],
    cases: &[CaseInfo],
    answers: Answers,
    test: Option<LiveTest>,
) -> Result<()> {
    let Recorder { project, options, .. } = *recorder;
    let candidate = &sides[CANDIDATE].stored.clone();
    let request = &candidate.info.request;
    let (scale, live, risky) = match test {
        Some(test) => (test.scale, Some(test.live), test.risky),
        None if options.wants_headline => {
            let scale = project.scale(request.measure, &[&candidate.without_results()])?;
            let seconds = request.timing.real_seconds(request.time_limit);
            (scale.with_time_limit(seconds), None, vec![])
        }
        None => (Scale::new(project.objective(), None, Bests::default()), None, vec![]),
    };
    let ids = Vec::from_iter(sides.iter().map(|side| side.stored.id.clone()));
    let start = |sides: &[Side<'_>]| {
        let log = live.is_some().then(|| candidate.progress_log()).transpose()?;
        let monitor = Monitor::new(cases.len(), scale, live);
        let mut ticker = Ticker::new(&project.events, &candidate.id, monitor, log);
        // The baseline's first, so that each of the candidate's is paired as it comes.
        for (place, side) in sides.iter().enumerate().rev() {
            for result in side.stored.follow().poll()? {
                ticker.recall(&result, place != CANDIDATE);
            }
        }
        ticker.start(request.against.as_deref());
        Ok(Duel { ticker, events: &project.events, ids, stops_early: request.stop_early })
    };
    recorder.play(engine, sides, [cases, &risky], Some(answers), start, |_, _, _| {})
}

/// The referee of a candidate and its baseline, which stop together.
struct Duel<'a> {
    ticker: Ticker<'a>,
    events: &'a Events,
    ids: Vec<String>,
    stops_early: bool,
}

impl Duel<'_> {
    fn settled(&self) -> Option<Conclusion> {
        Some(self.ticker.live()?.settled()?.verdict)
    }
}

impl Referee for Duel<'_> {
    fn hear(&mut self, place: usize, result: &CaseResult) {
        let is_baseline = place != CANDIDATE;
        self.events.emit(Event::Case { run: &self.ids[place], is_baseline, result });
        self.ticker.push(result, is_baseline);
    }

    fn may_stop(&self, _: usize) -> bool {
        self.stops_early && self.settled().is_some()
    }

    fn finalists(&self) -> Vec<usize> {
        let is_claimed = self.settled() != Some(Conclusion::Worse);
        (0..self.ids.len()).filter(|_| is_claimed).collect()
    }

    fn has_collapsed_on(&self, seeds: &[u64]) -> bool {
        self.ticker.live().is_some_and(|live| live.has_collapsed_on(seeds))
    }

    fn play_to_the_end(&mut self) {
        self.stops_early = false;
    }
}

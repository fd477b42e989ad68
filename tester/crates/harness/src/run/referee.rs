//! The one loop in which solvers meet: each seed goes to all who are still in, until it is settled.

use anyhow::Result;
use treant_core::model::CaseResult;
use treant_process::interrupt;

use crate::engine::{self, BatchReport, Engine, Pairing, Session};
use crate::problem::CaseInfo;

/// Hears every result, and says who need play no more. Sessions are known by their places.
pub trait Referee {
    fn hear(&mut self, place: usize, result: &CaseResult);

    fn may_stop(&self, _place: usize) -> bool {
        false
    }

    /// Who must play the risky seeds before all may stop. None need if no win is claimed.
    fn finalists(&self) -> Vec<usize> {
        Vec::new()
    }

    /// Whether the winner has failed or collapsed on one of `seeds`.
    fn has_collapsed_on(&self, _seeds: &[u64]) -> bool {
        false
    }

    /// From now on, none may stop.
    fn play_to_the_end(&mut self) {}
}

/// A referee that only listens.
impl<F: FnMut(usize, &CaseResult)> Referee for F {
    fn hear(&mut self, place: usize, result: &CaseResult) {
        self(place, result);
    }
}

/// Plays `cases` in their order. Before an early win stands, the finalists meet the `risky` ones, on
/// which earlier solvers came to grief.
pub fn play_race<'a>(
    engine: &mut dyn Engine,
    sessions: &mut [Session<'a>],
    [cases, risky]: [&'a [CaseInfo]; 2],
    referee: &mut dyn Referee,
) -> Result<Vec<BatchReport>> {
    let places = 0..sessions.len();
    let playing = |referee: &dyn Referee| {
        Vec::from_iter(places.clone().filter(|&place| !referee.may_stop(place)))
    };
    let mut reports = Vec::new();
    // The batch ends when the field changes, which asks nothing new of an engine.
    let mut play = |referee: &mut dyn Referee, field: &[usize], cases: &'a [CaseInfo]| {
        for (place, session) in sessions.iter_mut().enumerate() {
            session.cases = if field.contains(&place) { cases } else { &[] };
        }
        let before = playing(referee);
        let report = engine::run_sessions(engine, sessions, Pairing::SameHost, |place, result| {
            referee.hear(place, result);
            before.iter().any(|&place| referee.may_stop(place))
        });
        report.map(|report| reports.push(report))
    };
    let mut field = Vec::new();
    while field != playing(referee) && !interrupt::requested() {
        field = playing(referee);
        play(referee, &field, cases)?;
    }

    let finalists = referee.finalists();
    if playing(referee).is_empty() && !finalists.is_empty() && !risky.is_empty() {
        if !interrupt::requested() {
            play(referee, &finalists, risky)?;
        }
        let seeds = Vec::from_iter(risky.iter().map(|case| case.seed));
        let is_withdrawn = !playing(referee).is_empty() || referee.has_collapsed_on(&seeds);
        if is_withdrawn || interrupt::requested() {
            referee.play_to_the_end();
        }
        if is_withdrawn && !interrupt::requested() {
            play(referee, &Vec::from_iter(places.clone()), cases)?;
        }
    }
    Ok(reports)
}
